"""zellij on a private socket: the real 0.43 with one client attached, and a stand-in for later versions."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import termios
import threading
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from tests.stages.base import SHELL, Stage, accepts, eventually, is_running
from tests.standins import zellij as standin
from tests.standins.ptyhost import call, install, python_named

CONFIG = """\
default_shell "{shell}"
session_serialization false
show_release_notes false
show_startup_tips false
"""
LAYOUT = "layout { pane; pane; pane focus=true; }\n"
CACHED_TITLE = re.compile(r'\bid (\d+)\s+is_plugin false\s.*?title ("[^\n]*")\n', re.DOTALL)


def discard_output(master):
    with suppress(OSError), open(master, "rb", buffering=0) as screen:
        while screen.read(65536):
            pass


class ZellijStage(Stage):
    """Its actions reach only the focused pane, so the stage moves the focus to a pane and back."""

    terminal = "zellij"
    pane_variable = "ZELLIJ_PANE_ID"
    unmet_condition = "from 0.44"  # of the driver's capabilities

    def __init__(self, home, name="main"):
        super().__init__(home, name)
        self.server = name
        if sys.platform == "darwin":
            pytest.skip("this stage tells panes by their shells' variables, which macOS hides")
        self._running = ExitStack()
        # On the home, so that a command run in no pane finds these sessions and no others.
        home.env["ZELLIJ_SOCKET_DIR"] = str(home.path / "zellij")
        self._log_folder = {"TMPDIR": str(home.path)}
        self.version = home.run("zellij", "--version", **self._log_folder).out.split()[-1]

    @property
    def socket(self):
        return self.home.path / "zellij" / self.version / self.server

    @property
    def metadata(self):
        """The file in which the server describes its panes, once a second."""
        sessions = self.home.path / ".cache/zellij" / self.version / "session_info"
        return sessions / self.server / "session-metadata.kdl"

    def zellij(self, *args):
        outcome = self.home.run("zellij", "-s", self.server, *args, **self._log_folder)
        assert outcome.code == 0, outcome.err
        return outcome.out

    def start(self):
        self._configure()
        self._attach_client()
        self._process = eventually(self._find_server, "zellij to start")
        self._running.callback(self._end_server)
        eventually(lambda: len(self._cached_titles()) == 3, "three zellij panes")
        self.panes = self.live_panes()

    def _configure(self):
        folder = self.home.path / ".config/zellij"
        if folder.exists():
            return
        (folder / "layouts").mkdir(parents=True)
        (folder / "layouts/default.kdl").write_text(LAYOUT)
        shell = folder / "shell"  # default_shell takes no arguments
        shell.write_text(f"#!/bin/sh\nexec {shlex.join(SHELL)}\n")
        shell.chmod(0o755)
        (folder / "config.kdl").write_text(CONFIG.format(shell=shell))

    def _attach_client(self):
        master, slave = os.openpty()
        termios.tcsetwinsize(master, (120, 240))
        client = subprocess.Popen(
            ["zellij", "-s", self.server],
            env=self.home.env | self._log_folder,
            cwd=self.home.path,
            preexec_fn=lambda: os.login_tty(slave),
        )
        os.close(slave)
        threading.Thread(target=discard_output, args=[master], daemon=True).start()
        self._running.callback(client.wait)
        self._running.callback(client.kill)
        self._client = client

    def detach(self):
        self._client.kill()
        eventually(lambda: "terminal_" not in self.zellij("action", "list-clients"), "the client to go")

    def _find_server(self):
        # It forks to the background, and only the last process of that chain has shells.
        for process in psutil.process_iter(["cmdline"]):
            with suppress(psutil.Error):
                serves = (process.info["cmdline"] or [])[1:3] == ["--server", str(self.socket)]
                if serves and len(process.children()) == 3:
                    return process
        return None

    def stop(self):
        self._running.close()

    def _end_server(self):
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        eventually(lambda: not is_running(self._process.pid), "zellij to end")
        self.socket.unlink(missing_ok=True)
        shutil.rmtree(self.metadata.parent, ignore_errors=True)

    def server_pid(self):
        return self._process.pid

    def _roots(self):
        roots = {}
        for child in self._process.children():
            with suppress(psutil.Error, KeyError):
                # Between fork and exec a child still has the server's environment.
                roots[int(child.environ()[self.pane_variable])] = child
        return {f"terminal_{number}": roots[number] for number in sorted(roots)}

    def _cached_titles(self):
        with suppress(FileNotFoundError):
            found = CACHED_TITLE.findall(self.metadata.read_text())
            return {f"terminal_{number}": json.loads(title) for number, title in found}
        return {}

    def focused(self):
        def ask():
            return re.search(r"\b(terminal|plugin)_\d+", self.zellij("action", "list-clients"))

        return eventually(ask, "zellij's client")[0]

    def _focus(self, pane):
        def step():
            if (current := self.focused()) != pane:
                self.zellij("action", "focus-next-pane")
                eventually(lambda: self.focused() != current, "the focus to move")
            return current == pane

        eventually(step, f"the focus to reach {pane}")

    @contextmanager
    def _visiting(self, pane):
        resting = self.focused()
        self._focus(pane)
        yield
        self._focus(resting)

    def add_pane(self):
        before = set(self.live_panes())
        with self._visiting(self.focused()):
            self.zellij("action", "new-pane")
            (pane,) = eventually(lambda: self._cached_titles().keys() - before, "the new pane")
        return pane

    def rename_session(self, name):
        self.zellij("action", "rename-session", name)
        self.server = name
        eventually(self._cached_titles, "the session's new name")

    def type(self, pane, line):
        # The shell is held, so that the line runs only when the focus is elsewhere again.
        root = self._roots()[pane]
        root.suspend()
        try:
            with self._visiting(pane):
                self.zellij("action", "write-chars", "--", f"{line}\r")
        finally:
            with suppress(psutil.NoSuchProcess):
                root.resume()

    def screen(self, pane):
        dump = self.home.path / f"{self.name}.screen"
        dump.unlink(missing_ok=True)
        with self._visiting(pane):
            self.zellij("action", "dump-screen", dump)
        eventually(dump.exists, "the screen")
        return dump.read_text()

    def close(self, pane):
        resting = self.focused()
        self._focus(pane)
        self.zellij("action", "close-pane")
        eventually(lambda: pane not in self._roots() | self._cached_titles(), "the pane to close")
        if resting != pane:
            self._focus(resting)

    def live_panes(self):
        return list(self._roots())

    def label(self, pane, text):
        with self._visiting(pane):
            self.zellij("action", "rename-pane", "--", text)
        eventually(lambda: self.label_of(pane) == text, "the name to reach the cache")

    def label_of(self, pane):
        title = eventually(lambda: self._cached_titles().get(pane), f"{pane} in the cache")
        return "" if re.fullmatch(r"Pane #\d+", title) else title


class LaterZellijStage(Stage):
    terminal = "zellij"
    pane_variable = "ZELLIJ_PANE_ID"

    def __init__(self, home, name="main", has_no_focus=False):
        super().__init__(home, name)
        self.server = name
        home.env["ZELLIJ_SOCKET_DIR"] = str(home.path / "zellij")
        self.socket = home.path / "zellij" / standin.CONTRACT / name
        self.socket.parent.mkdir(parents=True, exist_ok=True)
        self._options = ["--no-focus"] if has_no_focus else []
        self._process = None
        install(home.path / "bin/zellij", standin.cli)

    def _ask(self, *argv):
        reply = call(self.socket, argv)
        assert reply["code"] == 0, reply["out"]
        return reply["out"]

    def _rows(self):
        rows = json.loads(self._ask("action", "list-panes", "--json"))
        return {f"terminal_{row['id']}": row for row in rows if not row["is_plugin"]}

    def start(self):
        programs = self.home.path / "opt/zellij"
        entry = install(programs / "serve", standin.server)
        self._process = subprocess.Popen(
            [python_named(programs / "zellij"), "-IS", entry, "--server", self.socket, *self._options],
            env=self.home.env,
            cwd=self.home.path,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        eventually(lambda: accepts(self.socket), "zellij to start")
        self.panes = [self.add_pane() for _ in range(3)]

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self.socket.unlink(missing_ok=True)

    def server_pid(self):
        return self._process.pid

    def focused(self):
        return next(pane for pane, row in self._rows().items() if row["is_focused"])

    def add_pane(self):
        return self._ask("run", "--", *SHELL)

    def type(self, pane, line):
        self._ask("action", "write-chars", f"--pane-id={pane}", "--", f"{line}\r")

    def screen(self, pane):
        return self._ask("action", "dump-screen", f"--pane-id={pane}")

    def close(self, pane):
        self._ask("action", "close-pane", f"--pane-id={pane}")

    def live_panes(self):
        return list(self._rows())

    def label(self, pane, text):
        self._ask("action", "rename-pane", f"--pane-id={pane}", "--", text)

    def label_of(self, pane):
        title = self._rows()[pane]["title"]
        return "" if re.fullmatch(r"Pane #\d+", title) else title
