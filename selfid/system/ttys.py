"""A process's tty, and that tty's foreground job."""

import os
import subprocess
from functools import cached_property
from typing import NamedTuple

import psutil

from selfid.observed import HIDDEN, Hidden
from selfid.system.handles import told

_PTY_MAJOR = 136  # Linux's device number for /dev/pts


class Job(NamedTuple):
    tty: str | None
    in_foreground: bool


class Jobs:
    """Each process's tty and job at one moment: from /proc on Linux, else from at most one run of `ps`."""

    def tty_of(self, process: psutil.Process) -> str | Hidden | None:
        """A process that has just ended has none."""
        try:
            return _tty_from_proc(process) if psutil.LINUX else self._tty_without_proc(process)
        except (psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            return None
        except (psutil.Error, OSError, ValueError):
            return HIDDEN

    def in_foreground(self, pid: int) -> bool | Hidden:
        # tcgetpgrp answers only for the caller's own tty.
        if psutil.LINUX:
            return told(lambda: in_foreground_from_proc(pid))
        return HIDDEN if self._listed is HIDDEN or pid not in self._listed else self._listed[pid].in_foreground

    def _tty_without_proc(self, process: psutil.Process) -> str | Hidden | None:
        # psutil lists the ttys once, so it also gives None for a process on a PTY that was opened since.
        tty = told(process.terminal)
        if tty is not HIDDEN and (tty or process.create_time() <= psutil.Process().create_time()):
            return tty
        job = None if self._listed is HIDDEN else self._listed.get(process.pid)
        return job.tty if job else tty if process.is_running() else None

    @cached_property
    def _listed(self) -> dict[int, Job] | Hidden:
        try:
            return jobs_from_ps()
        except (OSError, ValueError, subprocess.SubprocessError):
            return HIDDEN


def jobs_from_ps() -> dict[int, Job]:
    argv = ["/bin/ps", "-A", "-o", "pid=", "-o", "pgid=", "-o", "tpgid=", "-o", "tty="]
    listed = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=5, check=True)
    return {
        int(pid): Job(None if "?" in tty else f"/dev/{tty}", in_foreground=group == foreground)
        for pid, group, foreground, tty in map(str.split, listed.stdout.splitlines())
    }


def in_foreground_from_proc(pid: int) -> bool:
    _state, _parent, group, _leader, _tty, foreground, *_ = _stat(pid)
    return group == foreground


def _tty_from_proc(process: psutil.Process) -> str | None:
    _state, _parent, _group, _leader, number, *_ = _stat(process.pid)
    device = int(number) & 0xFFFFFFFF
    if os.major(device) == _PTY_MAJOR:
        return f"/dev/pts/{os.minor(device)}"
    return process.terminal() if device else None


def _stat(pid: int) -> list[bytes]:
    with open(f"/proc/{pid}/stat", "rb") as stat:
        return stat.read().rpartition(b")")[2].split()
