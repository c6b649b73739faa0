"""Lookalike agents on a stage, for tests that must run where the real ones cannot."""

import json
import os
import shlex
import sys
import uuid
from pathlib import Path

import psutil

from tests.stages.base import ACTORS, eventually, is_running


class Lookalike:
    """A client in a pane. `run` runs a line as that session's tool call."""

    name: str
    file_name = None  # where it is not the agent's name

    def __init__(self, stage, pane, session=None):
        self.stage, self.home, self.pane = stage, stage.home, pane
        self.session = session or str(uuid.uuid4())
        self.program = self.home.path / "lookalikes" / (self.file_name or self.name)
        if not self.program.exists():
            self.program.parent.mkdir(exist_ok=True)
            source = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); import lookalike"
            self.program.write_text(f"#!{sys.executable} -S\n{source}; lookalike.main({self.name!r})\n")
            self.program.chmod(0o755)

    def _start(self, *arguments):
        self._record = self.home.path / f"{self.session}.input"
        self._record.unlink(missing_ok=True)
        self.stage.type(self.pane, shlex.join([str(self.program), self.session, *map(str, arguments)]))
        eventually(self._record.exists, f"{self.name} in {self.pane}")
        self.pid = int(self._record.with_suffix(".pid").read_text())

    @property
    def typed(self):
        return self._record.read_bytes()

    def kill(self):
        psutil.Process(self.pid).kill()
        eventually(lambda: not is_running(self.pid), f"{self.name} to end")

    def hook(self, event="PreToolUse", command="selfid hook {agent}", **fields):
        payload = self.home.path / f"{uuid.uuid4()}.json"
        payload.write_text(json.dumps({"session_id": self.session, "hook_event_name": event, **fields}))
        return self._run_hook(f"{command.format(agent=self.name)} <{payload}")


class Codex(Lookalike):
    """The first client's pane also starts the daemon, and so lends it its variables."""

    name = "codex"

    def __init__(self, stage, pane, session=None):
        super().__init__(stage, pane, session)
        self.socket = self.home.path / "codex.sock"
        if not self.socket.exists():
            stage.type(pane, f"{self.program} app-server {self.socket} &")
            eventually(self.socket.exists, "the daemon")
        self._start()

    def run(self, line, thread=None):
        return self._run_hook(
            f"export CODEX_SESSION_ID={self.session} CODEX_THREAD_ID={thread or self.session}; {line}"
        )

    def _run_hook(self, line):
        command, outcome = self.home.job(line)
        self.home.run("sh", "-c", f"{ACTORS} client {self.socket} {command}")
        return outcome()


class Claude(Lookalike):
    name = "claude"

    def __init__(self, stage, pane, session=None):
        super().__init__(stage, pane, session)
        self._fifo = self.home.path / f"{uuid.uuid4()}.fifo"
        os.mkfifo(self._fifo)
        self._start(self._fifo)

    def run(self, line):
        command, outcome = self.home.job(line)
        self._fifo.write_text(command + "\n")
        return outcome()

    _run_hook = run
