"""What the stages of terminals with no driver of their own share. A pane is a tty, and has no label."""

import os
import shlex
import signal
from abc import abstractmethod
from contextlib import suppress

import psutil

from tests.stages.base import SHELL, Stage, eventually, is_running


class PlainStage(Stage):
    terminal = "plain"
    pane_variable = None
    window_variable: str  # by which the terminal itself names a window

    def __init__(self, home, name="main", launch=None):
        """`launch` gets each shell line that starts the terminal, to type it into another terminal's pane."""
        super().__init__(home, name)
        self._launch = launch or (lambda line: home.run("sh", "-c", line))
        self._shells = {}  # their pids, by tty
        self._windows = {}  # by tty
        self._reserved = []  # descriptors

    @abstractmethod
    def write(self, pane, text):
        """Type text, with no Enter."""

    @abstractmethod
    def _open(self, argv):
        """Open a window that runs this command."""

    def start(self):
        self.panes = [self._add_pane() for _ in range(3)]

    def stop(self):
        for pane in self.live_panes():
            self.close(pane)
        while self._reserved:
            os.close(self._reserved.pop())

    def _add_pane(self):
        report, outcome = self.home.job(f"echo $ROOT; tty; echo ${self.window_variable}")
        self._open(["sh", "-c", f"env ROOT=$$ {report}; exec {shlex.join(SHELL)}"])
        pid, tty, self._windows[tty] = outcome().out.split()
        self._shells[tty] = int(pid)
        return tty

    def server_pid(self):
        return psutil.Process(self._shells[self.live_panes()[0]]).ppid()

    def type(self, pane, line):
        self.write(pane, line + "\r")

    def close(self, pane):
        pid = self._shells[pane]
        # While it is open, no parallel test's terminal is given this tty, and so this pane's name.
        self._reserved.append(os.open(pane, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK))
        eventually(lambda: _hung_up(pid), "the window to close")

    def live_panes(self):
        return [tty for tty, pid in self._shells.items() if is_running(pid)]

    def label(self, pane, text):
        """All that such a terminal takes is a title."""
        self._show(pane, f"\x1b]2;{text}\x07")

    def label_of(self, pane):
        return ""

    def _show(self, pane, text):
        with open(os.open(pane, os.O_WRONLY | os.O_NOCTTY), "w") as tty:
            tty.write(text)


def _hung_up(pid):
    """Signal each time: bash sleeps through a hangup that comes just as it starts to wait at its prompt."""
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGHUP)
    return not is_running(pid)
