"""Names the place in which a recorded pid means something."""

import os


def pid_space() -> str:
    """Names the PID namespace, on a system that has them."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
