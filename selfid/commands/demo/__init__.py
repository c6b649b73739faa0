"""The fault and its cure in miniature: three seats under one daemon, on a private tmux server."""

import os
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from selfid.errors import SelfidError

SEATS = ("demo:alice", "demo:bob", "demo:carol")
WAIT_SECONDS = 60
UNDER_A_SHELL = ("/bin/sh", "-c", '"$@"; :', "sh")  # as in a user's pane


class Outcome(NamedTuple):
    seat: str
    environment: str
    selfid: str
    truth: str


def demo(wait_seconds: float = WAIT_SECONDS) -> list[Outcome]:
    if shutil.which("tmux") is None:
        raise SelfidError("the demo needs tmux; install it, or put it on PATH")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that it still cleans up
    # Under /tmp, since TMPDIR can be too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="selfid-demo-", dir="/tmp") as folder:
        try:
            return [_seat(seat, Path(folder), wait_seconds) for seat in SEATS]
        finally:
            _tmux(Path(folder), "kill-server", check=False)


def _seat(seat: str, folder: Path, wait_seconds: float) -> Outcome:
    opening = "new-session" if seat == SEATS[0] else "new-window"
    actor = [sys.executable, "-P", "-m", "selfid.commands.demo.cast", "seat", seat, str(folder)]
    truth = _tmux(folder, opening, "-d", "-P", "-F", "#{pane_id}", *UNDER_A_SHELL, *actor)
    answer, give_up = folder / seat, time.monotonic() + wait_seconds
    while not answer.exists():
        if time.monotonic() > give_up:
            raise SelfidError(f"{seat} gave no answer; run `selfid doctor`")
        time.sleep(0.02)
    return Outcome._make((seat, *answer.read_text().splitlines(), truth))


def _tmux(folder: Path, *words: str, check: bool = True) -> str:
    kept = {name: value for name, value in os.environ.items() if name.startswith(("PATH", "PYTHON", "LD_"))}
    env = kept | {"HOME": str(folder), "TMUX_TMPDIR": str(folder), "PYTHONUSERBASE": site.getuserbase()}
    argv = ["tmux", "-S", str(folder / "tmux"), "-f", os.devnull, *words]
    done = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=WAIT_SECONDS)
    if check and done.returncode:
        raise SelfidError(f"tmux failed: {done.stderr.strip()}; check that it starts by itself")
    return done.stdout.strip()
