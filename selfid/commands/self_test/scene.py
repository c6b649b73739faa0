"""A pane in miniature, on a private PTY, whose every fact is known."""

import os
import select
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from selfid.commands.self_test import specimen
from selfid.observed import ProcessId
from selfid.system.processes import ProcessTable

VARIABLE = "SELFID_SELF_TEST"
WAIT_SECONDS = 10


class Scene(NamedTuple):
    folder: str
    tty: str
    started_at: float  # in Unix seconds
    first_id: ProcessId | None  # the shell's, before its exec
    shell: int
    listener: int  # the shell's child, in the foreground
    job: int  # the listener's child, in the background
    path: str
    port: int
    connection: socket.socket  # from this process to the listener's path; another goes to its port


@contextmanager
def staged() -> Iterator[Scene]:
    with ExitStack() as stack:
        # Under /tmp, since TMPDIR can be too long for a socket's path.
        folder = os.path.realpath(stack.enter_context(tempfile.TemporaryDirectory(prefix="selfid-", dir="/tmp")))
        path, started_at = os.path.join(folder, "a socket"), time.time()
        (master, pty), (reports, report) = os.openpty(), os.pipe()
        for descriptor in (pty, reports, report):
            stack.callback(os.close, descriptor)
        argv = [sys.executable, "-IS", specimen.__file__, "root", str(report), path]
        env = {name: value for name, value in os.environ.items() if name.startswith("LD_")} | {VARIABLE: "1"}
        shell = subprocess.Popen(argv, stdin=pty, pass_fds=[report], cwd=folder, env=env)
        stack.callback(shell.wait)
        stack.callback(shell.kill)
        stack.callback(os.close, master)

        before_exec = ProcessTable().get(shell.pid)
        os.write(master, b"\n")
        if not select.select([reports], [], [], WAIT_SECONDS)[0]:
            raise TimeoutError
        listener, job, port = map(int, os.read(reports, 99).split())
        connection = stack.enter_context(socket.socket(socket.AF_UNIX))
        connection.settimeout(WAIT_SECONDS)
        connection.connect(path)
        stack.enter_context(socket.create_connection(("127.0.0.1", port), WAIT_SECONDS))
        connection.recv(1)  # both have been accepted
        yield Scene(
            folder=folder,
            tty=os.ttyname(pty),
            started_at=started_at,
            first_id=before_exec.id if before_exec else None,
            shell=shell.pid,
            listener=listener,
            job=job,
            path=path,
            port=port,
            connection=connection,
        )
