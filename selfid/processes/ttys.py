"""What psutil does not tell about a tty: its foreground job, its mode and its size."""

import os
import subprocess
import termios

_LOCAL_MODES = 3  # the place of c_lflag in what tcgetattr returns


def in_foreground(pid: int) -> bool | None:
    # tcgetpgrp answers only for the caller's own tty; ps answers for any, on Linux and macOS alike.
    try:
        argv = ["ps", "-o", "pgid=", "-o", "tpgid=", "-p", str(pid)]
        listed = subprocess.run(
            argv,
            env={"PATH": f"{os.defpath}:{os.environ.get('PATH', '')}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=5,
        )
        group, foreground = listed.stdout.split()
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return group == foreground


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
