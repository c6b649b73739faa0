"""Queues a message for a thread with `codex queue`, run by the recipient's own program, home and server."""

import os
import subprocess
import time

from selfid.agents.base import Letter, NoInbox
from selfid.agents.codex.launch import home_folder, option_of
from selfid.errors import Undelivered
from selfid.observed import HIDDEN
from selfid.system.processes import Process

USAGE_ERROR = 2  # what a version without `queue` exits with
QUEUE_IS_FULL = "queue cannot contain more than"
RETRY_SECONDS = 0.2


def post(letter: Letter, client: Process) -> None:
    """`client` is the native program, where npm's launcher has started one."""
    give_up = time.monotonic() + letter.seconds
    while (done := _queue(letter, client)).returncode > 0 and QUEUE_IS_FULL in done.stderr:
        if time.monotonic() > give_up:
            cause = "nothing was sent: Codex's queue for that conversation is full"
            raise Undelivered("declined", f"{cause}; let it take up some messages, then send again")
        time.sleep(RETRY_SECONDS)
    if done.returncode == USAGE_ERROR:
        raise NoInbox
    if done.returncode > 0:  # one that a signal ended may have queued it first
        complaint = done.stderr.strip().rpartition("\n")[2][:200]
        raise Undelivered("declined", f"`codex queue` failed ({complaint}); restart that Codex, or try --paste")
    if not any(line.startswith("Queued") and letter.session in line for line in done.stdout.splitlines()):
        cause = "`codex queue` did not say that it queued the message"
        raise Undelivered("unconfirmed", f"{cause}; look before sending again, and see if selfid has an update")


def _queue(letter: Letter, client: Process) -> subprocess.CompletedProcess[str]:
    if client.env is HIDDEN:
        raise NoInbox
    home = client.absolute(home_folder(client.env))
    if client.argv is HIDDEN or client.arguments is HIDDEN or client.image is HIDDEN or home is HIDDEN:
        raise NoInbox
    program = client.argv[: len(client.argv) - len(client.arguments)]  # with its script, if it is an interpreter
    try:
        return subprocess.run(
            [*program, "queue", *_server_options(client), f"--thread={letter.session}", f"--message={letter.text}"],
            executable=client.image,
            # Nothing is taken from a workspace: neither a project's settings, nor a program on its PATH.
            cwd="/",
            env={**client.env, "CODEX_HOME": home, "PATH": os.defpath},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=letter.seconds,
        )
    except subprocess.TimeoutExpired:
        cause = f"`codex queue` did not answer in {letter.seconds:g} s"
        raise Undelivered("unconfirmed", f"{cause}; the message may yet arrive, so look before sending again") from None
    except OSError as error:
        raise Undelivered("no_inbox", f"`codex queue` cannot be run: {error.strerror}; try --paste") from None


def _server_options(client: Process) -> list[str]:
    server, token = option_of(client, "--remote"), option_of(client, "--remote-auth-token-env")
    if server and server.startswith("unix://") and (path := server.removeprefix("unix://")):
        server = f"unix://{client.absolute(path)}"
    options = {"--remote": server, "--remote-auth-token-env": token}
    return [f"{name}={value}" for name, value in options.items() if value]
