"""A process on a PTY, and what runs in its foreground."""

import asyncio
import itertools
import os
import signal
import subprocess
import termios
import time
from contextlib import suppress

import psutil

from .screen import Screen

AGENTS = ("codex", "claude")
INTERPRETERS = ("node", "python", "sh", "bash")
serials = itertools.count(1)


def pids_by(key):
    """Every process, grouped by `os.getpgid` or `os.getsid`."""
    groups = {}
    for pid in psutil.pids():
        with suppress(OSError):
            groups.setdefault(key(pid), []).append(pid)
    return groups


class Terminal:
    def __init__(self, pid, master):
        self.id = f"term_{time.time_ns() // 1000:x}{next(serials):x}"
        self.pid, self.master = pid, master
        rows, columns = termios.tcgetwinsize(master)
        self.screen = Screen(columns, rows, self.write)
        self._unwritten = b""
        self._loop = asyncio.get_running_loop()
        os.set_blocking(master, False)
        self._loop.add_reader(master, self._read)

    @classmethod
    def spawn(cls, shell, cwd, env, size):
        master, slave = os.openpty()
        termios.tcsetwinsize(master, size)
        child = subprocess.Popen([shell], cwd=cwd, env=env, preexec_fn=lambda: os.login_tty(slave))
        os.close(slave)
        return cls(child.pid, master)

    @classmethod
    def adopt(cls, pid, master, text, title, bracketed_paste):
        terminal = cls(pid, master)
        terminal.screen.feed(text.rstrip().replace("\n", "\r\n").encode())
        terminal.screen.title, terminal.screen.bracketed_paste = title, bracketed_paste
        return terminal

    def export(self):
        """The arguments of `adopt`, for the next server."""
        return [self.pid, self.master, self.screen.text(), self.screen.title, self.screen.bracketed_paste]

    def _read(self):
        try:
            data = os.read(self.master, 65536)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self.screen.feed(data)
        else:
            self._loop.remove_reader(self.master)

    def write(self, text):
        self._unwritten += text.encode()
        self._loop.add_writer(self.master, self._flush)

    def _flush(self):
        try:
            self._unwritten = self._unwritten[os.write(self.master, self._unwritten) :]
        except BlockingIOError:
            return
        except OSError:
            self._unwritten = b""
        if not self._unwritten:
            self._loop.remove_writer(self.master)

    def has_ended(self):
        with suppress(psutil.Error):
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        return True

    def close(self):
        """Hang up on the pane's whole session. What has left it, as a daemon has, lives on."""
        self._loop.remove_reader(self.master)
        self._loop.remove_writer(self.master)
        os.close(self.master)
        for pid in pids_by(os.getsid).get(self.pid, []):
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        with suppress(ChildProcessError):  # after a handoff the root is not our child
            os.waitpid(self.pid, 0)

    def cwd(self):
        with suppress(psutil.Error):
            return psutil.Process(self.pid).cwd()
        return None

    def foreground_group(self):
        with suppress(OSError):
            return os.tcgetpgrp(self.master) or None
        return None

    def foreground(self, groups):
        processes = []
        for pid in groups.get(self.foreground_group() or -1, []):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                name, argv, cwd = process.name(), process.cmdline(), process.cwd()
                processes.append({"pid": pid, "name": name, "argv": argv, "cmdline": " ".join(argv), "cwd": cwd})
        return processes

    def foreground_agent(self, groups):
        for process in self.foreground(groups):
            words = [os.path.basename(word).partition(".")[0] for word in process["argv"][:2]]
            scripted = words and words[0].rstrip("3") in INTERPRETERS
            for name in [process["name"], *(words if scripted else words[:1])]:
                if name in AGENTS:
                    return name
        return None
