"""The real Claude Code in a stage's panes."""

import json

from tests.agents.rigs.base import Rig
from tests.agents.rigs.claude_model import ClaudeModel
from tests.stages.base import ACTORS

API_KEY = "not-a-key-only-the-mock-model-sees-it"
PROMPT_SIGN = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"


class ClaudeRig(Rig):
    """
    sandbox: whether Bash tool calls run in Claude Code's sandbox.
    settings: more top-level keys for settings.json.
    """

    program = "claude"

    def __init__(self, stage, sandbox=False, settings=None):
        super().__init__(stage, ClaudeModel())
        self.folder = self.home.path / ".claude"
        self._install_launcher(
            ANTHROPIC_API_KEY=API_KEY,
            ANTHROPIC_BASE_URL=self.model.url,
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_AUTOUPDATER="1",
        )
        self._configure(sandbox, settings or {})

    def command(self, args=""):
        return f"claude {args}".strip()

    def is_ready(self, pane):
        return self.composer(pane).startswith(PROMPT_SIGN) and not self.is_busy(pane)

    def run_in_background(self, pane, line):
        """Dispatch a job from the pane's shell. The first pane to do so starts the daemon."""
        return self._run_from_shell(pane, "claude --bg {}", line)

    def run_headless(self, pane, line):
        return self._run_from_shell(pane, "claude -p {}", line)

    def run_hidden(self, pane, line):
        """Run a line in a TUI on a PTY that nobody sees. That TUI stays, as a job of the pane's shell."""
        return self._run_from_shell(pane, f"{ACTORS} hide claude {{}} &", line)

    def run_nested(self, pane, line):
        """Run a line in a `claude -p` that a tool call of the pane's session starts."""
        errand = self.errand(line)
        launch = self.run(pane, f"claude -p {errand.prompt} </dev/null")
        assert launch.code == 0, launch
        return self.outcome(pane, errand)

    def _configure(self, sandbox, extra):
        trusted = {"hasTrustDialogAccepted": True}
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [API_KEY[-20:]], "rejected": []},
            "projects": {str(self.workspace): trusted, str(self.home.path): trusted},
        }
        # Without disableAutoMode a dialog may offer that mode, with Yes preselected.
        settings = {"permissions": {"defaultMode": "default", "disableAutoMode": "disable", "allow": ["Bash"]}}
        if sandbox:
            settings["sandbox"] = {
                "enabled": True,
                "failIfUnavailable": True,
                "allowUnsandboxedCommands": False,
            }
        self.folder.mkdir(exist_ok=True)
        (self.home.path / ".claude.json").write_text(json.dumps(state))
        (self.folder / "settings.json").write_text(json.dumps(settings | extra, indent=2))
