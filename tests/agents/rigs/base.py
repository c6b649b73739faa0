"""What the rigs share: prompting an agent's TUI in a pane, and getting a tool call's outcome back."""

import re
import shlex
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor

from tests.agents.rigs.isolation import AGENTS, obstacle
from tests.stages.base import Outcome, eventually

# A sandbox may forbid every write, so all three parts of the outcome travel in the tool's output.
REPORTING_SCRIPT = """echo '[out]'
{{ err=$({{ {line}
}} 2>&1 >&3 3>&-); code=$?; }} 3>&1
printf '[err]%s[code]%s[end]\\n' "$err" "$code"
"""
REPORT = re.compile(r"\[out\](.*)\[err\](.*)\[code\](\d+)\[end\]", re.S)
RULE = re.compile(r"^─{20,}.*$", re.M)


def happens(probe, seconds):
    """Whether `probe` comes true in time."""
    try:
        return bool(eventually(probe, "", seconds))
    except TimeoutError:
        return False


class Rig(ABC):
    """A real agent on a mock model. All its set-up is in the stage's HOME, so any pane can start it."""

    program: str

    def __init__(self, stage, model):
        assert not obstacle(), obstacle()
        self.stage = stage
        self.home = stage.home
        self.model = model
        self.seats = []  # the panes whose TUI is up
        # Not HOME itself, which a sandbox would then leave writable.
        self.workspace = self.home.path / "work"
        self.workspace.mkdir(exist_ok=True)
        # Tool calls run in login shells, and /etc/profile may reset PATH.
        (self.home.path / ".bash_profile").write_text(f"PATH={shlex.quote(self.home.env['PATH'])}\n")
        self._exits = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.model.close()

    @abstractmethod
    def command(self, args=""):
        """The shell line that starts the TUI."""

    @abstractmethod
    def is_ready(self, pane):
        """Whether the TUI waits for a prompt."""

    def is_busy(self, pane):
        return "esc to interrupt" in self.stage.screen(pane)

    def composer(self, pane):
        """What the TUI's input box shows, prompt sign and placeholder included."""
        parts = RULE.split(self.stage.screen(pane))
        return parts[-2].strip() if len(parts) > 2 else ""

    def start(self, pane, args=""):
        self._launch(pane, args)
        self.wait_ready(pane)

    def start_all(self, args=""):
        """Fill every pane. The first is up before the others start, so what they share is its child."""
        first, *others = self.stage.panes
        self.start(first, args)
        for pane in others:
            self._launch(pane, args)
        for pane in others:
            self.wait_ready(pane)

    def wait_ready(self, pane):
        """Wait for a TUI, whoever started it, and count its pane among the seats."""
        self.wait(pane, lambda: self.is_ready(pane), f"{self.program} to be ready")
        if pane not in self.seats:
            self.seats.append(pane)

    def quit(self, pane):
        """Leave the TUI. If `start` started it, the pane is back at its shell on return."""
        self.seats.remove(pane)
        exited = self._exits.pop(pane, None)
        self.enter(pane, "/exit")
        if exited:
            self.wait(pane, exited.exists, f"{self.program} to end")

    def run(self, pane, line):
        """Run a shell line as a tool call of the pane's session."""
        return self.run_each({pane: line})[pane]

    def run_all(self, line):
        """Run a line in every seat at once; return the outcomes by pane."""
        return self.run_each(dict.fromkeys(self.seats, line))

    def run_each(self, lines):
        """Run each pane's own line, all at once; return the outcomes by pane."""
        errands = {pane: self.errand(line) for pane, line in lines.items()}
        self._converse(errands)
        return {pane: self.outcome(pane, errand) for pane, errand in errands.items()}

    def start_and_run(self, pane, line):
        """Start a TUI with its first prompt, which needs no look at its screen."""
        errand = self.errand(line)
        self._launch(pane, errand.prompt)
        return self.outcome(pane, errand)

    def run_in_subagent(self, pane, line):
        errand = self.errand(line)
        self._converse({pane: self.model.errand(delegate=errand)})
        outcome = self.outcome(pane, errand)
        self.wait(pane, lambda: not self.is_busy(pane), "the turn to end")
        return outcome

    def run_as_user(self, pane, line):
        """Run a line as the user does with `!`."""
        command, outcome = self.home.job(line)
        self.enter(pane, f"!{command}")
        result = outcome()
        self.wait(pane, lambda: not self.is_busy(pane), "the turn to end")
        return result

    def session(self, pane):
        """The id of the session that the pane shows, as the model is told it. Costs a turn."""
        errand = self.errand(":")
        self._converse({pane: errand})
        return errand.session

    def slash(self, pane, command):
        """Give a command such as /new, after which the TUI takes prompts again."""
        self.enter(pane, command)
        self.wait_ready(pane)

    def enter(self, pane, text):
        """Submit one short line to the TUI."""

        def is_held():
            return text.removeprefix("!") in self.composer(pane)

        # Enter waits for the echo, or a pop-up that is still at "/ex" would take it.
        self._write(pane, text)
        self.wait(pane, is_held, "the line to arrive")
        self._press_enter_until(pane, lambda: not is_held())

    def errand(self, line):
        """Prepare a tool call. Whichever session is given the errand's prompt makes it."""
        script = self.home.path / f"{self.program}-{self.model.unique('call')}.sh"
        script.write_text(REPORTING_SCRIPT.format(line=line))
        return self.model.errand(command=f"sh {script}")

    def outcome(self, pane, errand):
        self.wait(pane, lambda: errand.output is not None, "the tool's result")
        report = REPORT.search(errand.output)
        assert report, f"the tool call did not run to its end: {errand.output}"
        out, err, code = report.groups()
        return Outcome(int(code), out.strip(), err.strip())

    def wait(self, pane, probe, what):
        try:
            return eventually(probe, f"{what} in pane {pane}", seconds=60)
        except TimeoutError as timeout:
            timeout.add_note(self.stage.screen(pane))
            raise

    def _install_launcher(self, **env):
        launcher = self.home.path / "bin" / self.program
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in env.items())
        launcher.write_text(f'#!/bin/sh\n{exports}exec {shlex.quote(str(AGENTS / self.program))} "$@"\n')
        launcher.chmod(0o755)

    def _launch(self, pane, args):
        exited = self._exits[pane] = self.home.path / f"{self.program}-{self.model.unique('exit')}"
        self.stage.type(pane, f"clear; cd {self.workspace}; {self.command(args)}; : >{exited}")

    def _run_from_shell(self, pane, launcher, line):
        errand = self.errand(line)
        launch = self.stage.ask(pane, f"cd {self.workspace}; {launcher.format(errand.prompt)}")
        assert launch.code == 0, launch
        return self.outcome(pane, errand)

    def _converse(self, errands):
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.enter, errands, (errand.prompt for errand in errands.values())))
        for pane, errand in errands.items():
            self._wait_for_farewell(pane, errand)

    def _write(self, pane, text):
        if self.stage.terminal == "herdr":
            self.stage.request("pane.send_input", pane_id=pane, text=text)
        elif self.stage.terminal == "plain":
            self.stage.write(pane, text)
        else:
            self.stage.tmux("send-keys", "-t", pane, "-l", "--", text)

    def _press_enter_until(self, pane, done, only_while=lambda: True):
        """An Enter that comes on the heels of text is taken as part of a paste."""

        def press():
            if only_while():
                self.stage.type(pane, "")
            return happens(done, 0.5)

        self.wait(pane, press, "Enter to submit")

    def _wait_for_farewell(self, pane, errand):
        self.wait(pane, lambda: errand.farewell in self.stage.screen(pane), "the model's last words")
        self.wait(pane, lambda: not self.is_busy(pane), "the turn to end")
