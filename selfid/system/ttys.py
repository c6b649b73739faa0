"""What psutil does not tell about a tty: its foreground job, its mode and its size."""

import os
import subprocess
import sys
import termios

_LOCAL_MODES = 3  # the place of c_lflag in what tcgetattr returns


def in_foreground(pid: int) -> bool | None:
    # tcgetpgrp answers only for the caller's own tty.
    try:
        group, foreground = groups_from_proc(pid) if sys.platform == "linux" else groups_from_ps(pid)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return group == foreground


def groups_from_proc(pid: int) -> list[bytes]:
    """Linux's ps would read every process to answer for one."""
    with open(f"/proc/{pid}/stat", "rb") as stat:
        _state, _parent, group, _session, _tty, foreground, *_ = stat.read().rpartition(b")")[2].split()
    return [group, foreground]


def groups_from_ps(pid: int) -> list[bytes]:
    argv = ["/bin/ps", "-o", "pgid=", "-o", "tpgid=", "-p", str(pid)]
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=5).stdout.split()


def mirrors(outer: str, inner: str) -> bool | None:
    """Whether the outer tty is raw and as large as the inner one, as a relay such as `script` leaves it."""
    try:
        outer_signals, outer_size = _settings(outer)
        _, inner_size = _settings(inner)
    except (OSError, termios.error):
        return None
    return not outer_signals and outer_size == inner_size


def _settings(tty: str) -> tuple[bool, tuple[int, int]]:
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        signals = termios.tcgetattr(descriptor)[_LOCAL_MODES] & termios.ISIG
        return bool(signals), termios.tcgetwinsize(descriptor)
    finally:
        os.close(descriptor)
