"""Real xterms on a private display. Each pane has an xterm of its own."""

import shlex
from contextlib import ExitStack

from tests.stages.base import eventually
from tests.stages.kitty import private_display
from tests.stages.plain import PlainStage

PRINT_SCREEN = "\x1b[i"


class XtermStage(PlainStage):
    server = "xterm"
    window_variable = "WINDOWID"

    def start(self):
        self._running = ExitStack()
        self._display = self._running.enter_context(private_display(self.home))
        self._printed = self.home.path / f"{self.name}.printed"
        super().start()

    def stop(self):
        super().stop()
        self._running.close()

    def write(self, pane, text):
        typed = self.home.run(
            "xdotool", "type", "--delay", 0, "--window", self._windows[pane], "--", text, DISPLAY=self._display
        )
        assert typed.code == 0, typed

    def screen(self, pane):
        self._printed.unlink(missing_ok=True)
        self._show(pane, PRINT_SCREEN)
        eventually(self._printed.exists, "xterm to print its screen")
        return self._printed.read_text()

    def _open(self, argv):
        printer = f"cat >{self._printed}.new && mv {self._printed}.new {self._printed}"
        resources = [
            "allowSendEvents: true",
            "printAttributes: 0",
            "printerAutoClose: true",
            f"printerCommand: {printer}",
        ]
        options = [word for resource in resources for word in ("-xrm", f"XTerm*{resource}")]
        line = shlex.join(["xterm", "-display", self._display, "-geometry", "160x45", *options, "-e", *argv])
        self._launch(f"{line} </dev/null >/dev/null 2>&1 &")
