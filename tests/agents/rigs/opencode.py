"""The real OpenCode, 2 and 1, in a stage's panes."""

import re

from tests.agents.rigs.chat_model import ChatModel
from tests.agents.rigs.isolation import PORTS
from tests.agents.rigs.others import OtherRig

PASSWORD = "only-the-server-may-see-this"
BOX = re.compile(r"((?:^ *┃.*\n)+) *╹", re.M)


class OpencodeRig(OtherRig):
    """
    mode: "default", or another key of `options`.
    title: the name that the model gives every session; by default each gets its own.
    """

    program = package = "opencode"
    ready_sign = "Mock Model"
    busy_sign = "esc interrupt"
    approval_sign = "Allow once"
    quit_command = "/exit"
    new_command = "/new"
    subagent_field = "agent"
    options = (("default", ""), ("standalone", "--standalone"), ("server", "--server {url}"))

    def __init__(self, stage, mode="default", asks=False, title=None):
        super().__init__(stage, ChatModel({self.subagent_field: "general"}, title), asks)
        self.mode = mode
        self.headless = "opencode run --standalone {}" if mode == "standalone" else "opencode run {}"
        self._url = self._port = None
        passwords = {} if mode in ("default", "standalone") else self._passwords()
        self._install_launcher(
            MOCK_KEY="not-a-key",
            OPENCODE_DISABLE_AUTOUPDATE="1",
            OPENCODE_DISABLE_MODELS_FETCH="1",
            npm_config_offline="true",  # with any plugin there, OpenCode 1 first waits for an install from npm
            **passwords,
        )
        self.write_json(".config/opencode/opencode.json", {"model": "mock/mock-model", **self._config()})
        self.write_json(".config/opencode/service.json", {"port": next(PORTS)})  # by default all HOMEs want the same

    def command(self, args=""):
        if self.mode == "port":
            self._pick_address()
        options = dict(self.options)[self.mode].format(url=self._url, port=self._port)
        return super().command(f"{options} {args}".strip())

    def serve(self, pane):
        """Start `opencode serve` in the foreground of a pane, for the modes that name a server."""
        self._pick_address()
        self.stage.type(pane, f"cd {self.workspace}; opencode serve --port {self._port}")
        self.wait(pane, lambda: self._url in self.stage.screen(pane), "the server")

    def composer(self, pane):
        boxes = BOX.findall(self.stage.screen(pane))
        return boxes[-1] if boxes else ""

    def title(self, pane):
        return self.stage.tmux("display", "-p", "-t", pane, "#{pane_title}")

    def glance(self, pane, title):
        """Go along the row of tabs, which all clients in a folder share, to the one with this title."""

        def step():
            before = self.title(pane)
            self.stage.tmux("send-keys", "-t", pane, "M-Down")
            self.wait(pane, lambda: self.title(pane) != before, "the next tab")
            return self.title(pane) == title

        self.wait(pane, step, f"the tab {title}")

    def _pick_address(self):
        self._port = next(PORTS)
        self._url = f"http://127.0.0.1:{self._port}"

    def _passwords(self):
        return {"OPENCODE_PASSWORD": PASSWORD}

    def _config(self):
        provider = {
            "env": ["MOCK_KEY"],
            "models": {"mock-model": {"name": self.ready_sign}},
            "package": "@opencode/ai/providers/openai-compatible",
            "settings": {"baseURL": f"{self.model.url}/v1"},
        }
        rule = {"action": "shell", "resource": "*", "effect": "ask" if self.asks else "allow"}
        return {"providers": {"mock": provider}, "permissions": [rule]}


class Opencode1Rig(OpencodeRig):
    package = "opencode1"
    subagent_field = "subagent_type"
    options = (("default", ""), ("port", "--port {port}"), ("server", "attach {url}"))

    def attach(self, pane, args=""):
        """Attach a client to the last one that was started with --port."""
        self.mode = "server"
        self.start(pane, args)

    def _passwords(self):
        return {"OPENCODE_SERVER_PASSWORD": PASSWORD}

    def _config(self):
        provider = {
            "models": {"mock-model": {"name": self.ready_sign}},
            "npm": "@ai-sdk/openai-compatible",
            "options": {"apiKey": "not-a-key", "baseURL": f"{self.model.url}/v1"},
        }
        return {"provider": {"mock": provider}, "permission": {"*": "allow", "bash": "ask" if self.asks else "allow"}}
