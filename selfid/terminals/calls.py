"""The two ways to reach a server, its program and its socket, each under a deadline."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from selfid.errors import TerminalError
from selfid.log import debug
from selfid.model import Env, Server
from selfid.reasons import ServerFault
from selfid.system.children import Child
from selfid.system.sockets import connect

MAX_REPLY_BYTES = 64_000_000


def failure(server: Server, reason: ServerFault, detail: str = "") -> TerminalError:
    who = f"{server.terminal} at {server.address}"
    message = {
        "server_gone": f"{who} is not running; start it, or run `selfid repair` to forget its panes",
        "no_socket": f"{who} has no socket that this process can see; run this where the server runs",
        "denied": f"access to {who} is denied; allow that socket in the sandbox, or run as its owner",
        "foreign": f"{who} belongs to another user; run selfid as that user",
        "timeout": f"{who} did not answer in time; see if it is stopped, or raise `deadline` in the config",
        "no_program": f"{detail} cannot be run; install it, or put it on PATH",
        "bad_reply": f"{who} gave a reply that makes no sense; run `selfid doctor` to check its version",
    }.get(reason, f"{who} failed: {detail}; run `selfid doctor`")
    return TerminalError(reason, message)


def run(
    server: Server, argv: Sequence[str], deadline: float, stdin: str | None = None, env: Env | None = None
) -> subprocess.CompletedProcess[str]:
    try:
        child = Child(argv, stdin, env)
    except OSError:
        raise failure(server, "no_program", argv[0]) from None
    return finish(server, child, deadline)


def finish(server: Server, child: Child, deadline: float) -> subprocess.CompletedProcess[str]:
    debug("running %s for %s at %s", child.argv[0], *server)
    try:
        return child.finish(deadline)
    except subprocess.TimeoutExpired:
        raise failure(server, "timeout") from None


@contextmanager
def connected(server: Server, path: str, deadline: float) -> Iterator[socket.socket]:
    debug("connecting to %s at %s", server.terminal, path)
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(deadline)
            connect(connection, path, server.terminal)
            yield connection
    except (TimeoutError, BlockingIOError):
        raise failure(server, "timeout") from None
    except ConnectionRefusedError:
        raise failure(server, "server_gone") from None
    except FileNotFoundError:
        raise failure(server, "no_socket") from None
    except PermissionError:
        raise failure(server, "denied") from None
    except OSError as error:
        raise failure(server, "unreachable", error.strerror or str(error)) from None


def read_until(connection: socket.socket, end: bytes, deadline: float) -> bytes:
    """Read one reply. The deadline covers all of it, however slowly it drips."""
    reply, give_up = bytearray(), time.monotonic() + deadline
    while not reply.endswith(end) and len(reply) < MAX_REPLY_BYTES:
        connection.settimeout(max(give_up - time.monotonic(), 0))
        if not (chunk := connection.recv(1 << 16)):
            break
        reply += chunk
    return bytes(reply)


@contextmanager
def understood(server: Server) -> Iterator[None]:
    """Turn a reply of the wrong shape, wherever its parsing trips, into one clear failure."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise failure(server, "bad_reply") from None


def text_of(value: object) -> str:
    """A reply's text field, which may be absent."""
    if not isinstance(value, str | None):
        raise TypeError(value)
    return value or ""


def exportable(variables: Env) -> Env:
    """Variables made from a reply, once it is sure that a process can be given them."""
    if any(b"\0" in os.fsencode(value) for value in variables.values()):
        raise ValueError(variables)
    return variables


def environment_with(**changes: str | None) -> Env:
    return {name: value for name, value in (os.environ | changes).items() if value is not None}
