"""The real Codex CLI in a stage's panes."""

import json
import socket

import tomlkit

from tests.agents.rigs.base import Rig, happens
from tests.agents.rigs.codex_model import CODE_MODE_MODEL, PLAIN_MODEL, CodexModel
from tests.agents.rigs.isolation import PORTS

PROMPT_SIGN = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
TRUST_ALL_HOOKS = "2"


class CodexRig(Rig):
    """
    host: "daemon" (Codex's default), "ws" (one explicit server, started in the first seat's pane)
        or "embedded" (--no-daemon).
    sandbox: "danger-full-access", "workspace-write" or "read-only".
    title: the name that the model gives every thread; by default each gets its own.
    config: more TOML for config.toml.
    """

    program = "codex"

    def __init__(self, stage, host="daemon", sandbox="danger-full-access", code_mode=False, title=None, config=""):
        super().__init__(stage, CodexModel(title))
        self.host = host
        self.url = None  # of the ws server, once it runs
        self.folder = self.home.path / ".codex"
        self._model_name = CODE_MODE_MODEL if code_mode else PLAIN_MODEL
        self._install_launcher()
        self._configure(sandbox, config)

    def command(self, args=""):
        flags = {"daemon": "", "ws": f"--remote {self.url}", "embedded": "--no-daemon"}[self.host]
        return " ".join(filter(None, ["codex", flags, args]))

    def start(self, pane, args=""):
        if self.host == "ws" and not self.url:
            self.serve(pane)
        super().start(pane, args)

    def serve(self, pane):
        """Start the ws server as a background job of the pane's shell."""
        address = "127.0.0.1", next(PORTS)
        self.url = f"ws://127.0.0.1:{address[1]}"
        log = self.home.path / "app-server.log"
        server = f"codex app-server --listen {self.url} >{log} 2>&1 </dev/null"
        self.stage.type(pane, f"cd {self.workspace}; {server} &")
        self.wait(pane, lambda: _is_listening(address), "the ws server")

    def wait_ready(self, pane):
        """Also accepts the review of the hooks in this HOME."""

        def is_reviewing():
            return "Hooks need review" in self.stage.screen(pane)

        def accept():  # the menu drops keys that come just as it opens
            self._choose(pane, TRUST_ALL_HOOKS)
            return happens(lambda: not is_reviewing(), seconds=5)

        self.wait(pane, lambda: is_reviewing() or self.is_ready(pane), "codex to start")
        if is_reviewing():
            self.wait(pane, accept, "the hook review to close")
        super().wait_ready(pane)

    def is_ready(self, pane):
        # The composer is drawn while the thread still loads; the model's name comes with the thread.
        screen = self.stage.screen(pane)
        has_thread = f"\n  {self._model_name} " in screen.lower() and "? for shortcuts" in screen
        return has_thread and "Forking conversation" not in screen and self.composer(pane).startswith(PROMPT_SIGN)

    def wait_named(self):
        """A thread is named by a model request of its own, some time after its first turn has begun."""
        for pane in self.seats:
            self.wait(pane, lambda pane=pane: (self.model.title or "Topic_") in self.stage.screen(pane), "a name")

    def restart_daemon(self):
        """Restart the daemon from outside every pane, and wait until the seats are connected again."""
        restart = self.home.run("codex", "app-server", "daemon", "restart")
        assert restart.code == 0, restart
        # The TUIs may not have noticed yet.
        happens(lambda: not any(map(self.is_ready, self.seats)), seconds=1)
        for pane in self.seats:
            self.wait_ready(pane)

    def run_exec(self, pane, line):
        """Run a line under `codex exec`, started from the pane's shell."""
        return self._run_from_shell(pane, "codex exec --skip-git-repo-check {} </dev/null", line)

    def _choose(self, pane, digit):
        if self.stage.terminal == "herdr":  # its `type` pastes, and a menu ignores a paste
            self.stage.request("pane.send_input", pane_id=pane, text="", keys=[digit, "Enter"])
        else:
            self.stage.type(pane, digit)

    def _configure(self, sandbox, extra):
        provider = {"name": "mock", "base_url": f"{self.model.url}/v1", "wire_api": "responses"}
        trusted = {"trust_level": "trusted"}
        config = {
            "model": self._model_name,
            "model_provider": "mock",
            "approval_policy": "never",
            "sandbox_mode": sandbox,
            "check_for_update_on_startup": False,
            "model_providers": {"mock": provider},
            "analytics": {"enabled": False},
            "feedback": {"enabled": False},
            "features": {"apps": False, "daemon_updates": False, "plugins": False},
            "projects": {str(self.workspace): trusted, str(self.home.path): trusted},
        }
        daemon_folder = self.folder / "app-server-daemon"
        daemon_folder.mkdir(mode=0o700, parents=True)
        (daemon_folder / "settings.json").write_text(json.dumps({"updater": {"autoUpdateEnabled": False}}))
        (self.folder / "config.toml").write_text(tomlkit.dumps(merged(config, tomlkit.loads(extra).unwrap())))


def merged(base, extra):
    both = {key for key in base.keys() & extra.keys() if isinstance(base[key], dict)}
    return base | extra | {key: merged(base[key], extra[key]) for key in both}


def _is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0
