"""Runs one command on a host: never a prompt, never past the deadline, never more output than the limit."""

import math
import os
import selectors
import signal
import subprocess
import time
from contextlib import suppress
from typing import Literal, NamedTuple

from selfid.config import Host
from selfid.remote.protocol import COMMAND, MAX_REPLY_BYTES

SSH_FAILED = 255
# Host-key checking is left as the user has it.
OPTIONS = (
    "BatchMode=yes",
    "LogLevel=ERROR",  # health is read from the errors: QUIET would hide them, and INFO adds the server's banner
    *("ClearAllForwardings=yes", "RemoteCommand=none", "PermitLocalCommand=no"),  # those are meant for logging in
)

_running: "set[subprocess.Popen[bytes]]" = set()


class Exchange(NamedTuple):
    code: int | None
    out: bytes
    err: str
    cut_off: Literal["size", "deadline"] | None = None


def exchange(host: Host, request: bytes) -> Exchange:
    options = (f"-o{option}" for option in (*OPTIONS, f"ConnectTimeout={math.ceil(host.deadline)}"))
    argv = ["ssh", "-T", *options, "--", host.ssh, f"{host.command} {COMMAND}"]
    # A jump host's ssh does not inherit BatchMode; with no tty and no askpass it cannot ask either.
    env = os.environ | {"SSH_ASKPASS_REQUIRE": "never"}
    pipe = subprocess.PIPE
    try:
        ssh = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, env=env, bufsize=0, start_new_session=True)
    except OSError as error:
        return Exchange(SSH_FAILED, b"", f"OpenSSH's client cannot be run here: {error.strerror}")
    _running.add(ssh)
    with ssh:
        try:
            return _converse(ssh, request, time.monotonic() + host.deadline)
        finally:
            _running.remove(ssh)
            _end(ssh)


def hang_up() -> None:
    """End every ssh that is still out. They have no tty, so Ctrl-C does not reach them."""
    for ssh in list(_running):
        _end(ssh)


def hang_up_when_ended() -> None:
    """Otherwise they would outlive this process, which keeps their deadlines."""

    def end(number: int, _: object) -> None:
        hang_up()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in (signal.SIGHUP, signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, end)


def _end(ssh: "subprocess.Popen[bytes]") -> None:
    if ssh.poll() is None:
        with suppress(OSError):
            os.killpg(ssh.pid, signal.SIGKILL)


def _converse(ssh: "subprocess.Popen[bytes]", request: bytes, give_up: float) -> Exchange:
    assert ssh.stdin and ssh.stdout and ssh.stderr
    out, err = bytearray(), bytearray()
    os.set_blocking(ssh.stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(ssh.stdin, selectors.EVENT_WRITE)
        selector.register(ssh.stdout, selectors.EVENT_READ, out)
        selector.register(ssh.stderr, selectors.EVENT_READ, err)
        while time.monotonic() < give_up and len(out) + len(err) <= MAX_REPLY_BYTES:
            # Its exit, not the pipes' end: a multiplexing master can keep them open.
            code = ssh.poll()
            ready = selector.select(0 if code is not None else 0.05 if selector.get_map() else 0.001)
            if code is not None and not ready:
                return Exchange(code, bytes(out), err.decode(errors="replace"))
            for key, _ in ready:
                if key.data is None:
                    request = _write_some(key.fd, request)
                    if not request:
                        selector.unregister(ssh.stdin)
                        ssh.stdin.close()
                elif chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
    return Exchange(None, bytes(out), "", "size" if len(out) + len(err) > MAX_REPLY_BYTES else "deadline")


def _write_some(descriptor: int, data: bytes) -> bytes:
    with suppress(BrokenPipeError):
        return data[os.write(descriptor, data) :]
    return b""
