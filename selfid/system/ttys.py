"""A process's tty, and that tty's foreground job, mode and size."""

import os
import subprocess
import termios

import psutil

from selfid.observed import HIDDEN, Hidden

_LOCAL_MODES = 3  # the place of c_lflag in what tcgetattr returns
_PTY_MAJOR = 136  # Linux's device number for /dev/pts


def tty_of(process: psutil.Process) -> str | None:
    # psutil lists the ttys once, so it never sees a PTY that was opened later.
    if psutil.LINUX:
        _state, _parent, _group, _leader, number, *_ = _stat(process.pid)
        device = int(number) & 0xFFFFFFFF
        if device == 0 or os.major(device) == _PTY_MAJOR:
            return f"/dev/pts/{os.minor(device)}" if device else None
    return process.terminal()


def in_foreground(pid: int) -> bool | Hidden:
    # tcgetpgrp answers only for the caller's own tty.
    try:
        group, foreground = groups_from_proc(pid) if psutil.LINUX else groups_from_ps(pid)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return HIDDEN
    return group == foreground


def groups_from_proc(pid: int) -> list[bytes]:
    """Linux's ps would read every process to answer for one."""
    _state, _parent, group, _leader, _tty, foreground, *_ = _stat(pid)
    return [group, foreground]


def _stat(pid: int) -> list[bytes]:
    with open(f"/proc/{pid}/stat", "rb") as stat:
        return stat.read().rpartition(b")")[2].split()


def groups_from_ps(pid: int) -> list[bytes]:
    argv = ["/bin/ps", "-o", "pgid=", "-o", "tpgid=", "-p", str(pid)]
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=5).stdout.split()


def mirrors(outer: str, inner: str) -> bool | Hidden:
    """Whether the outer tty is raw and as large as the inner one, as a relay such as `script` leaves it."""
    try:
        outer_signals, outer_size = _settings(outer)
        _, inner_size = _settings(inner)
    except (OSError, termios.error):
        return HIDDEN
    return not outer_signals and outer_size == inner_size


def _settings(tty: str) -> tuple[bool, tuple[int, int]]:
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        signals = termios.tcgetattr(descriptor)[_LOCAL_MODES] & termios.ISIG
        return bool(signals), termios.tcgetwinsize(descriptor)
    finally:
        os.close(descriptor)
