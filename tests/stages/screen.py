"""Real GNU screen, with a private socket folder."""

import shlex
from contextlib import ExitStack

from tests.stages.base import Home, eventually
from tests.stages.plain import PlainStage
from tests.stages.tmux import TmuxStage


class ScreenStage(PlainStage):
    """screen's own dump drops all but ASCII, so each window is attached in a tmux of another HOME, and read there."""

    server = "screen"
    window_variable = "WINDOW"

    def start(self):
        self._running = ExitStack()
        self._displays = self._running.enter_context(TmuxStage(self._running.enter_context(Home())))
        self._screen = ["env", f"SCREENDIR={self._displays.home.path / 'sockets'}", "screen", "-U", "-c", "/dev/null"]
        super().start()
        self._shown_in = dict(zip(self.panes, self._displays.panes, strict=True))
        for pane, display in self._shown_in.items():
            attach = [*self._screen, "-x", "-p", self._windows[pane]]
            self._displays.type(display, f"clear; exec {shlex.join(attach)}")
            eventually(lambda pane=pane: self.screen(pane).endswith(("$", "#")), "the window to be shown")

    def stop(self):
        super().stop()
        self._running.close()

    def write(self, pane, text):
        self._displays.tmux("send-keys", "-t", self._shown_in[pane], "-l", "--", text)

    def screen(self, pane):
        return self._displays.screen(self._shown_in[pane])

    def _open(self, argv):
        script = self.home.path / f"{self.name}-window.sh"  # screen would expand the variables in its arguments
        script.write_text(f"exec {shlex.join(argv)}\n")
        if self.live_panes():
            self.home.run(*self._screen, "-X", "screen", "sh", script)
        else:
            self._launch(shlex.join([*self._screen, "-dm", "sh", str(script)]))
