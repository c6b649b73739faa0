"""herdr in a scratch HOME: the program that SELFID_TEST_HERDR names, else the stand-in."""

import json
import os
import shlex
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.stages.base import PROJECT, SHELL, Stage, eventually, is_running

REAL_HERDR = os.environ.get("SELFID_TEST_HERDR")

CONFIG = """\
onboarding = false

[update]
version_check = false
manifest_check = false

[terminal]
default_shell = "{shell}"
shell_mode = "non_login"

[server]
headless_cols = 160
headless_rows = 45

[session]
resume_agents_on_restore = false

[ui.sound]
enabled = false
"""

# -S halves the start-up, so the folder that holds psutil is named here.
STANDIN = f"""\
#!{sys.executable} -IS
import sys
sys.path += {[str(PROJECT / "tests/standins"), str(Path(psutil.__file__).parents[1])]!r}
from herdr.cli import main
sys.exit(main(sys.argv[1:]))
"""

PEER_PID = (0, 2) if sys.platform == "darwin" else (socket.SOL_SOCKET, socket.SO_PEERCRED)


class HerdrError(Exception):
    def __init__(self, code, message):
        super().__init__(f"{code}: {message}")
        self.code = code


def write_program(path, text):
    path.write_text(text)
    path.chmod(0o755)


class HerdrStage(Stage):
    terminal = "herdr"
    pane_variable = "HERDR_PANE_ID"

    def __init__(self, home, name="main"):
        super().__init__(home, name)
        self.binary = home.path / "bin/herdr"
        self._config = home.path / ".config/herdr"
        self._session = [] if name == "main" else ["--session", name]
        folder = self._config / "sessions" / name if self._session else self._config
        self.server = str(folder / "herdr.sock")
        self._child = None
        self._install()

    def _install(self):
        if (self._config / "config.toml").exists():
            return
        self._config.mkdir(parents=True, exist_ok=True)
        shell = self._config / "shell"  # herdr gives its shell no arguments
        write_program(shell, f"#!/bin/sh\nexec {shlex.join(SHELL)}\n")
        (self._config / "config.toml").write_text(CONFIG.format(shell=shell))
        if REAL_HERDR:
            # A copy, so that HERDR_BIN_PATH names a file that a test may remove or replace.
            shutil.copy(REAL_HERDR, self.binary)
        else:
            write_program(self.binary, STANDIN)

    @property
    def attach_command(self):
        """The shell line that runs a client. It starts the server too, if none is running."""
        return shlex.join([str(self.binary), *self._session])

    def start(self):
        self._child = subprocess.Popen(
            [self.binary, *self._session, "server"],
            env=self.home.env,
            cwd=self.home.path,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        eventually(self._answers, "herdr to start")
        if not self.live_panes():
            self.request("workspace.create", cwd=str(self.home.path), focus=True)
        self._furnish()

    def start_inside(self, outer, pane):
        """Start as a person does, by running the client in a pane of another stage."""
        outer.type(pane, self.attach_command)
        eventually(lambda: self._answers() and self.live_panes(), "herdr's first pane")
        self._furnish()

    def _furnish(self):
        for _ in range(3 - len(self.live_panes())):
            self.add_pane()
        self.panes = self.live_panes()
        self.request("pane.focus", pane_id=self.panes[-1])
        for pane in self.panes:
            eventually(lambda pane=pane: self.screen(pane).strip(), f"a prompt in {pane}")

    def _answers(self):
        with suppress(OSError, ValueError, HerdrError):
            return self.request("pane.list")
        return None

    def _listens(self):
        with socket.socket(socket.AF_UNIX) as connection:
            return connection.connect_ex(self.server) == 0

    def stop(self):
        with suppress(FileNotFoundError, ConnectionRefusedError):
            pid = self.server_pid()
            with suppress(ConnectionError, ValueError, HerdrError):  # it may go before it replies
                self.request("server.stop")
            try:
                eventually(lambda: not is_running(pid), "herdr to end", seconds=5)
            except TimeoutError:
                # It saves first. After a handoff it then waits for init to reap each pane in turn.
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                # It shows as a zombie while its other threads still hold the socket.
                eventually(lambda: not is_running(pid) and not self._listens(), "herdr to die")
        if self._child:
            self._child.poll()

    def handoff(self):
        """Replace the server by a new process that keeps the panes' processes."""
        old = self.server_pid()
        self.request("server.live_handoff")
        eventually(lambda: not is_running(old) and self._answers(), "the new herdr server")

    def _connect(self):
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(self.server)
        except OSError:
            connection.close()
            raise
        connection.settimeout(30)
        return connection

    def server_pid(self):
        with self._connect() as connection:
            return struct.unpack("i", connection.getsockopt(*PEER_PID, 4))[0]

    def exchange(self, data):
        """Send bytes on one connection, and return all that comes back before it closes."""
        with self._connect() as connection, connection.makefile("rb") as replies:
            connection.sendall(data)
            received = b""
            with suppress(ConnectionResetError):  # how a close with input left unread arrives
                for line in replies:
                    received += line
            return received

    def reply(self, method, **params):
        line = json.dumps({"id": "stage", "method": method, "params": params}) + "\n"
        return json.loads(self.exchange(line.encode()))

    def request(self, method, **params):
        reply = self.reply(method, **params)
        if "error" in reply:
            raise HerdrError(**reply["error"])
        return reply["result"]

    def herdr(self, *args, **env):
        """Run the CLI against this server; return its Outcome, whatever the exit code."""
        return self.home.run(self.binary, *args, **{"HERDR_SOCKET_PATH": self.server} | env)

    def record(self, pane):
        return self.request("pane.get", pane_id=pane)["pane"]

    def root_pid(self, pane):
        return self.request("pane.process_info", pane_id=pane)["process_info"]["shell_pid"]

    def add_pane(self):
        # A tab, not a split, so that every pane has the full width.
        return self.request("tab.create", cwd=str(self.home.path))["root_pane"]["pane_id"]

    def move_to_new_workspace(self, pane):
        moved = self.request("pane.move", pane_id=pane, destination={"type": "new_workspace"})
        return moved["move_result"]["pane"]["pane_id"]

    def type(self, pane, line):
        self.request("pane.send_input", pane_id=pane, text=line, keys=["Enter"])

    def screen(self, pane):
        return self.request("pane.read", pane_id=pane, source="visible")["read"]["text"]

    def close(self, pane):
        self.request("pane.close", pane_id=pane)

    def live_panes(self):
        return [pane["pane_id"] for pane in self.request("pane.list")["panes"]]

    def label(self, pane, text):
        self.request("pane.rename", pane_id=pane, label=text)

    def label_of(self, pane):
        return self.record(pane).get("label", "")

    def session_of(self, pane):
        return self.record(pane).get("agent_session", {}).get("value", "")

    def report(self, pane, agent, session_id, start_source="startup"):
        """Send what herdr's own SessionStart hook sends."""
        self.request(
            "pane.report_agent_session",
            pane_id=pane,
            source=f"herdr:{agent}",
            agent=agent,
            agent_session_id=session_id,
            session_start_source=start_source,
            seq=time.time_ns(),
        )

    def run_agent(self, pane, agent):
        """Put an idle program with an agent's name in the foreground, and wait until herdr sees it."""
        program = self.home.path / "idle" / agent
        if not program.exists():
            program.parent.mkdir(exist_ok=True)
            write_program(program, "#!/bin/sh\nwhile read -r line; do :; done\n")
        self.type(pane, str(program))
        eventually(lambda: self.record(pane).get("agent") == agent, f"herdr to detect {agent}")

    def end_agent(self, pane):
        """End what `run_agent` started, and wait until herdr sees that."""
        self.request("pane.send_text", pane_id=pane, text="\x04")
        eventually(lambda: "agent" not in self.record(pane), "herdr to see the agent exit")
