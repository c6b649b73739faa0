"""What selfid assumes of the system, each as a reading of the scene and the value that it must have."""

import os
import signal
import socket
import time
from collections.abc import Callable
from typing import NamedTuple

from selfid.commands.self_test.scene import VARIABLE, WAIT_SECONDS, Scene
from selfid.observed import HIDDEN
from selfid.system import display, machine, sockets
from selfid.system.files import only_writer
from selfid.system.processes import Process, ProcessTable


class Fact(NamedTuple):
    topic: str
    read: Callable[[], object]
    expected: object
    may_be_hidden: bool = False
    needs: str | None = None  # a program


def facts(scene: Scene) -> list[Fact]:
    table, everyone = ProcessTable(), {scene.shell, scene.listener, scene.job}

    def shell() -> Process:
        return _seen(table, scene.shell)

    def listener() -> Process:
        return _seen(table, scene.listener)

    return [
        Fact("this process", lambda: table.this is not None, True),
        Fact("a process's parent", lambda: table.parent_of(listener()) is shell(), True),
        Fact("a process's name", lambda: _seen(table, scene.job).name, "cat"),
        Fact("a process's arguments", lambda: _seen(table, scene.job).argv, ["/bin/cat"]),
        Fact("a start time is the clock's", lambda: abs(shell().created - scene.started_at) < WAIT_SECONDS, True),
        Fact("a start time survives exec", lambda: shell().id == scene.first_id, True),
        Fact("a process's working directory", lambda: shell().cwd, scene.folder),
        Fact("a program's variables", lambda: _variable(listener()), "1"),
        Fact("the system shell's variables", lambda: _variable(shell()), "1", may_be_hidden=True),
        Fact("a stopped process", lambda: _is_seen_to_stop(scene.job), True),
        Fact("a Unix session's members", lambda: {each.pid for each in table.led_by(scene.shell)}, everyone),
        Fact("a process's tty", lambda: shell().tty, scene.tty),
        Fact("a tty's mode and size", lambda: display.mirrors(scene.tty, scene.tty), False),
        Fact("the foreground job", lambda: listener().in_foreground, True),
        Fact("a background job", lambda: _seen(table, scene.job).in_foreground, False),
        Fact("a process that does not listen", lambda: shell().listens, False),
        Fact("a listener's Unix socket", lambda: listener().socket_paths, [scene.path]),
        Fact("a listener's port", lambda: listener().ports, {scene.port}),
        Fact("a listener's clients", lambda: listener().client_pids, {os.getpid()}, needs=sockets.CLIENTS_PROGRAM),
        Fact("a socket's peer", lambda: sockets.peer_pid(scene.connection), scene.listener),
        Fact("a socket that was left behind", lambda: _refuses(_stale_socket(scene.folder)), True),
        Fact("a file that is no socket", lambda: _refuses(_plain_file(scene.folder)), True),
        Fact("a folder's lock", lambda: _locks(scene.folder), True),
        Fact("the machine's identity", lambda: bool(machine.machine().strip()), True),
    ]


def _seen(table: ProcessTable, pid: int) -> Process:
    if (process := table.get(pid)) is None:
        raise ProcessLookupError
    return process


def _variable(process: Process) -> object:
    return HIDDEN if process.env is HIDDEN else process.env.get(VARIABLE)


def _is_seen_to_stop(pid: int) -> bool:
    os.kill(pid, signal.SIGSTOP)
    try:
        give_up = time.monotonic() + WAIT_SECONDS
        while not (stopped := _seen(ProcessTable(), pid).stopped) and time.monotonic() < give_up:
            time.sleep(0.01)
        return stopped
    finally:
        os.kill(pid, signal.SIGCONT)


def _stale_socket(folder: str) -> str:
    socket.create_server(path := os.path.join(folder, "stale"), family=socket.AF_UNIX).close()
    return path


def _plain_file(folder: str) -> str:
    open(path := os.path.join(folder, "plain"), "x").close()
    return path


def _refuses(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            sockets.connect(connection, path, "selfid")
        except ConnectionRefusedError:
            return True
    return False


def _locks(folder: str) -> bool:
    try:
        with only_writer(folder, WAIT_SECONDS), only_writer(folder, 0.1):
            return False
    except TimeoutError:
        return True
