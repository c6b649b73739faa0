"""The Orca stand-in, in a private user-data directory."""

import json
import subprocess
import sys
import uuid

import psutil
import pytest

from tests.stages.base import AS_ON_MACOS, SHELL, Stage, accepts, eventually
from tests.standins import orca as standin
from tests.standins.ptyhost import install, python_named


class OrcaStage(Stage):
    """Each of the three panes has a tab and a worktree of its own.

    After `stop` and `start` the panes have their old keys, as restored tabs do, but new shells and handles.
    """

    terminal = "orca"
    pane_variable = "ORCA_PANE_KEY"

    def __init__(self, home, name="main"):
        super().__init__(home, name)
        # The first is where the command line looks when no variable names a directory.
        applications = home.path / ("Library/Application Support" if AS_ON_MACOS else ".config")
        self.user_data = applications / ("orca" if name == "main" else f"orca-{name}")
        self.server = str(self.user_data)
        self.panes = [str(uuid.uuid4()) for _ in range(3)]
        self._first_tabs = {pane: str(uuid.uuid4()) for pane in self.panes}
        self._programs = home.path / "opt/Orca"
        self._app = self._daemon = None
        self._extra_rows, self._errors = [], {}
        for folder in "daemon", "agent-hooks":
            (self.user_data / folder).mkdir(parents=True, exist_ok=True)
        install(home.path / "bin/orca-ide", standin.cli)

    def run_cli(self, *args, **env):
        return self.home.run("orca-ide", *args, "--json", ORCA_USER_DATA_PATH=self.server, **env)

    def _ask(self, method, **params):
        reply = standin.ask_daemon(self.server, method, **params)
        assert reply["ok"], reply["error"]
        return reply["result"]

    def _run_as_orca(self, entry, function, *args):
        return subprocess.Popen(
            [python_named(self._programs / "orca-ide"), install(self._programs / entry, function), *args],
            env=self.home.env | {"ORCA_USER_DATA_PATH": self.server},
            cwd=self.user_data,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )

    def start(self):
        socket, token, record = (self.user_data / f"{standin.DAEMON_FILES}.{kind}" for kind in ("sock", "token", "pid"))
        socket.unlink(missing_ok=True)
        options = ["--socket", socket, "--token", token, "--pid-record", record]
        self._daemon = self._run_as_orca("daemon-entry.js", standin.daemon, *options)
        eventually(lambda: accepts(socket), "Orca's daemon")
        self.start_app()
        self._ask("stage.set", shell=SHELL, extra_rows=self._extra_rows, errors=self._errors)
        for number, (pane, tab) in enumerate(self._first_tabs.items()):
            folder = self.home.path / f"{self.name}-worktree{number}"
            folder.mkdir(exist_ok=True)
            self._ask("stage.open", tab=tab, leaf=pane, worktree=f"repo::{folder}")

    def start_app(self):
        self._app = self._run_as_orca("main.js", standin.app)
        eventually(lambda: any(map(accepts, self.user_data.glob(f"o-{self._app.pid}-*.sock"))), "Orca's app")

    def stop_app(self):
        """The shells live on. As after a crash, orca-runtime.json stays."""
        if self._app:
            self._app.kill()
            self._app.wait()

    def restart_app(self):
        """The runtime id, the tokens and the hook's port change, and diagnostics forget the pane keys."""
        self.stop_app()
        self.start_app()

    def stop(self):
        self.stop_app()
        if self._daemon:
            self._daemon.kill()
            self._daemon.wait()

    def server_pid(self):
        """The app, which answers the command line. The shells are children of `daemon_pid`."""
        return self._app.pid

    def daemon_pid(self):
        return self._daemon.pid

    def _rows(self):
        return {row["leafId"]: row for row in self._ask("stage.rows")}

    def handle_of(self, pane):
        return self._rows()[pane]["handle"]

    def tab_of(self, pane):
        return self._rows()[pane]["tabId"]

    def key_of(self, pane):
        return f"{self.tab_of(pane)}:{pane}"

    def worktree_of(self, pane):
        return self._rows()[pane]["worktreeId"]

    def add_pane(self):
        self._ask("terminal.create")
        return self.live_panes()[-1]

    def split(self, pane):
        """Add a pane to the tab of `pane`."""
        self._ask("terminal.split", terminal=self.handle_of(pane))
        return self.live_panes()[-1]

    def detach(self, pane):
        """Move a pane into a new tab. Its shell keeps the old key."""
        self._ask("stage.detach", terminal=self.handle_of(pane))

    def type(self, pane, line):
        self._ask("terminal.send", terminal=self.handle_of(pane), text=line, enter=True)

    def screen(self, pane):
        return "\n".join(self._ask("terminal.read", terminal=self.handle_of(pane))["terminal"]["tail"])

    def close(self, pane):
        self._ask("terminal.close", terminal=self.handle_of(pane))

    def live_panes(self):
        return list(self._rows())

    def label(self, pane, text):
        self._ask("terminal.rename", terminal=self.handle_of(pane), title=text)

    def label_of(self, pane):
        return self._rows()[pane]["label"]

    def truncate_listing(self, rows):
        """List at most this many rows whatever the limit; None lifts that."""
        self._ask("stage.set", cap=rows)

    def omit_hosts(self, hosts):
        """Name hosts that were not asked; None leaves `hostScope` out, as older builds do."""
        self._ask("stage.set", omitted_hosts=hosts)

    def add_remote_row(self, title="remote", host="ssh:build", **fields):
        """List a pane that has no process here, and return its id. A host of None leaves that field out."""
        row = self._rows()[self.live_panes()[0]] | {
            "handle": f"term_{uuid.uuid4()}",
            "ptyId": f"{host}@@{uuid.uuid4().hex[:8]}",
            "worktreeId": "remote::/srv/app",
            "worktreePath": "/srv/app",
            "tabId": str(uuid.uuid4()),
            "leafId": str(uuid.uuid4()),
            "title": title,
            "executionHostId": host,
            "label": None,
        }
        self._extra_rows.append({name: value for name, value in (row | fields).items() if value is not None})
        self._ask("stage.set", extra_rows=self._extra_rows)
        return self._extra_rows[-1]["leafId"]

    def fail(self, method, code="runtime_unavailable"):
        """Answer a method such as `terminal.list` with ok:false and exit 0; a code of None heals it."""
        (self.user_data / "failures-exit-zero").touch()
        self._errors[method] = code
        self._ask("stage.set", errors=self._errors)

    def hook_script(self, agent):
        """The script for "claude" or "codex", where Orca installs it."""
        script = self.home.path / f".orca/agent-hooks/{agent}-hook.sh"
        if not script.exists():
            script.parent.mkdir(parents=True, exist_ok=True)
            script.write_text(f"#!/bin/sh\nexec {install(self._programs / 'hook', standin.hook)} {agent}\n")
            script.chmod(0o755)
        return script

    def posts(self):
        """Each post's form fields, with `agent`, and `landedOn`: a pane key, or None if it was dropped."""
        return self._ask("stage.posts")

    def secrets(self):
        """The tokens of the app, of its hook endpoint and of each pane."""
        if sys.platform == "darwin":
            pytest.skip("macOS hides the variables of a pane's shell")
        endpoint = (self.user_data / "agent-hooks/endpoint.env").read_text()
        return [
            json.loads((self.user_data / "orca-runtime.json").read_text())["authToken"],
            dict(line.split("=") for line in endpoint.split())["ORCA_AGENT_HOOK_TOKEN"],
            *(shell.environ()["ORCA_AGENT_LAUNCH_TOKEN"] for shell in psutil.Process(self.daemon_pid()).children()),
        ]
