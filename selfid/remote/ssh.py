"""Runs one command on a host: never a prompt, never past the deadline, never more output than the limit."""

import math
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from selfid.config import Host
from selfid.remote.protocol import COMMAND, MAX_REPLY_BYTES
from selfid.remote.sharing import route_to

SSH_FAILED = 255
# Host-key checking is left as the user has it.
OPTIONS = (
    "BatchMode=yes",
    "LogLevel=ERROR",  # health is read from the errors: QUIET would hide them, and INFO adds the server's banner
    *("ClearAllForwardings=yes", "RemoteCommand=none", "PermitLocalCommand=no"),  # those are meant for logging in
)

_running: "dict[subprocess.Popen[bytes], Sequence[str]]" = {}  # each with its route's proxied masters


class Exchange(NamedTuple):
    code: int | None
    out: bytes
    err: str
    cut_off: Literal["size", "deadline"] | None = None


def exchange(host: Host, request: bytes) -> Exchange:
    give_up = time.monotonic() + host.deadline

    def settings_for(arguments: list[str]) -> dict[str, str]:
        lines = os.fsdecode(_run(["-G", *arguments], b"", give_up).out).splitlines()
        return dict(line.split(" ", 1) for line in lines if " " in line)

    route = route_to(host.ssh, settings_for)
    options = (f"-o{option}" for option in (*OPTIONS, f"ConnectTimeout={math.ceil(host.deadline)}"))
    arguments = ["-T", *options, *route.options, "--", host.ssh, f"{host.command} {COMMAND}"]
    return _run(arguments, request, give_up, route.proxied_masters)


def _run(arguments: list[str], request: bytes, give_up: float, proxied_masters: Sequence[str] = ()) -> Exchange:
    # A jump host's ssh does not inherit BatchMode; with no tty and no askpass it cannot ask either.
    env = os.environ | {"SSH_ASKPASS_REQUIRE": "never"}
    argv, pipe = ["ssh", *arguments], subprocess.PIPE
    try:
        ssh = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, env=env, bufsize=0, start_new_session=True)
    except OSError as error:
        return Exchange(SSH_FAILED, b"", f"OpenSSH's client cannot be run here: {error.strerror}")
    _running[ssh] = proxied_masters
    with ssh:
        try:
            return _converse(ssh, request, give_up)
        finally:
            _end(ssh, _running.pop(ssh))


def hang_up() -> None:
    """End every ssh that is still out. They have no tty, so Ctrl-C does not reach them."""
    for ssh, proxied_masters in list(_running.items()):
        _end(ssh, proxied_masters)


def hang_up_when_ended() -> None:
    """Otherwise they would outlive this process, which keeps their deadlines."""

    def end(number: int, _: object) -> None:
        hang_up()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in (signal.SIGHUP, signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, end)


def _end(ssh: "subprocess.Popen[bytes]", proxied_masters: Sequence[str]) -> None:
    """Its proxies are ended with it, unless they carry a master's connection."""
    if ssh.poll() is None:
        with suppress(OSError):
            kill = os.kill if any(map(os.path.exists, proxied_masters)) else os.killpg
            kill(ssh.pid, signal.SIGKILL)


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
