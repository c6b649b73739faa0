"""Names the machine, the boot and the PID namespace: the place in which a recorded pid means something."""

import os
import sys
import time
from functools import cache


def pid_space(pid: int | None = None) -> str:
    """Names this or another process's PID namespace, on a system that has them."""
    try:
        return os.readlink(f"/proc/{pid or 'self'}/ns/pid")
    except OSError:
        return ""


@cache
def boot() -> str:
    """Empty on macOS, where a process's start time is a date, which no later boot can repeat."""
    return _first_line("/proc/sys/kernel/random/boot_id")


def booted_at() -> float:
    """In Unix seconds; 0 where `boot` is empty."""
    return time.time() - float(_first_line("/proc/uptime").split()[0]) if boot() else 0.0


def machine() -> str:
    """The same after a reboot, and different for two machines that share a home."""
    if sys.platform == "darwin" and (uuid := _hardware_uuid()):
        return uuid  # a Mac's name changes with its network
    # Neither is enough alone: cloned machines share an id, and unrelated ones can share a name.
    return f"{os.uname().nodename} {_first_line('/etc/machine-id')}"


@cache
def _hardware_uuid() -> str:
    import ctypes

    uuid, no_time_limit = ctypes.create_string_buffer(16), ctypes.create_string_buffer(16)
    read = getattr(ctypes.CDLL(None), "gethostuuid", None)
    return uuid.raw.hex() if read and read(uuid, no_time_limit) == 0 else ""


def _first_line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.readline().strip()
    except OSError:
        return ""
