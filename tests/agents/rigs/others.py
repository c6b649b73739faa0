"""What the rigs of the agents from scripts/install-other-agents share."""

import json
import shlex
import time
from contextlib import contextmanager

from tests.agents.rigs.base import Rig, happens
from tests.stages.base import TOOLS

NODE = TOOLS / "nodejs-24/bin"

SETTLING_SECONDS = 0.1
ERASE_LINE = "\x15"  # Ctrl-U


class OtherRig(Rig):
    """asks: whether the agent wants an approval before it runs a command."""

    package: str  # its folder in .tools
    ready_sign: str  # on the screen once it takes prompts
    busy_sign: str
    approval_sign: str
    allow_all = ""  # the option that turns approvals off
    quit_command = "/quit"
    new_command = "/clear"
    leaves_shell_mode = "Escape"
    new_session_sign = ""  # what is typed before this shows is lost
    headless: str  # the command line of a run with no screen, with {} for the prompt

    def __init__(self, stage, model, asks=False):
        super().__init__(stage, model)
        self.asks = asks

    def command(self, args=""):
        return " ".join(filter(None, [self.program, "" if self.asks else self.allow_all, args]))

    def is_ready(self, pane):
        screen = self.stage.screen(pane)
        return self.ready_sign in screen and self.busy_sign not in screen

    def is_busy(self, pane):
        return self.busy_sign in self.stage.screen(pane)

    def enter(self, pane, text):
        """These agents drop what is typed while a session begins, so it is typed again."""

        def is_held():
            return text in self.composer(pane)

        def write():
            self._write(pane, text)
            if happens(is_held, seconds=8):
                return True
            self._write(pane, ERASE_LINE)
            return False

        self.wait(pane, write, "the line to arrive")
        time.sleep(SETTLING_SECONDS)  # Gemini takes an Enter that comes sooner for a new line
        errand = self.model.errand_in(text)

        def is_taken():
            # A screen that is half drawn shows no box, so where the model can tell, it is asked.
            return errand.session is not None if errand else text not in self.settled_composer(pane)

        self._press_enter_until(pane, is_taken, only_while=is_held)

    def slash(self, pane, command):
        super().slash(pane, command)
        self.wait(pane, lambda: self.new_session_sign in self.stage.screen(pane), "the new session")

    def quit(self, pane):
        self.seats.remove(pane)
        exited = self._exits.pop(pane)
        self._write(pane, self.quit_command)
        self.wait(pane, lambda: self.quit_command in self.composer(pane), "the command to arrive")
        self._press_enter_until(pane, exited.exists)

    def run_nested(self, pane, line):
        """Run a line in a headless agent that a tool call of the pane's session starts."""
        errand = self.errand(line)
        launch = self.run(pane, self.headless.format(errand.prompt) + " </dev/null")
        assert launch.code == 0, launch
        return self.outcome(pane, errand)

    def begin(self, pane, line):
        """Prompt a tool call, and return its errand without waiting for it."""
        errand = self.errand(line)
        self.enter(pane, errand.prompt)
        return errand

    @contextmanager
    def drafting(self, pane, text):
        """Leave text in the box, and erase it afterwards. `!` alone is no text in most agents, but a mode."""
        empty = self.settled_composer(pane)
        self._write(pane, text)
        self.wait(
            pane, lambda: (shown := self.settled_composer(pane)) != empty and text.strip("!") in shown, "the draft"
        )
        drafted = self.settled_composer(pane)
        yield
        assert self.settled_composer(pane) == drafted
        self.stage.tmux("send-keys", "-t", pane, self.leaves_shell_mode if text == "!" else "C-u")
        # A key that comes before an Escape has been taken is read as one with Alt.
        self.wait(pane, lambda: self.settled_composer(pane) == empty, "the draft to go")

    def settled_composer(self, pane):
        """The same twice over, since a screen that is half drawn shows no box, or a part of it."""

        def look():
            first = self.composer(pane)
            time.sleep(SETTLING_SECONDS)
            return [first] if first == self.composer(pane) else None

        return self.wait(pane, look, "the box to settle")[0]

    def write_json(self, path, content):
        file = self.home.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(content, indent=2))

    def _install_launcher(self, **env):
        program = TOOLS / self.package / "node_modules/.bin" / self.program
        assert program.exists(), "run scripts/install-other-agents"
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in env.items())
        launcher = self.home.path / "bin" / self.program
        launcher.write_text(f'#!/bin/sh\n{exports}exec {shlex.quote(str(program))} "$@"\n')
        launcher.chmod(0o755)
        node = self.home.path / "bin/node"
        if not node.exists():
            node.symlink_to(NODE / "node")
