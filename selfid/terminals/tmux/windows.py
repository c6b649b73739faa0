"""Opens, measures, focuses and closes tmux's panes."""

import os
import re
from collections.abc import Sequence

from selfid.model import Env
from selfid.observed import Direction, Pane, Tile
from selfid.terminals import TERMINALS, calls
from selfid.terminals.tmux.client import TmuxClient, literal

START_SECONDS = 20  # a new server first runs the user's configuration, with its plugins


class TmuxWindows(TmuxClient):
    """No id of a new pane is returned, since the user's hooks can print anything in its place."""

    can_be_started = True

    def tiles(self, near: Pane) -> list[Tile]:
        fields = "#{pane_id} #{window_id} #{pane_width} #{pane_height} #{window_zoomed_flag}"
        listed = self._run(["list-panes", "-s", "-t", _session_of(near), "-F", fields])
        rows = re.findall(r"^(%\d+) (@\d+) (\d+) (\d+) ([01])$", listed, re.MULTILINE)
        return [Tile(pane, window, int(x), int(y), border=1, zoomed=zoom == "1") for pane, window, x, y, zoom in rows]

    def open_pane(self, beside: Pane, argv: Sequence[str], direction: Direction | None = None) -> None:
        self._run(["split-window", "-d", "-h" if direction == "right" else "-v", "-t", beside.ref.id, "--", *argv])

    def open_window(self, beside: Pane, argv: Sequence[str], name: str) -> None:
        after_the_last = ["-a", "-t", f"{_session_of(beside)}:{{end}}"]
        self._run(["new-window", "-d", *after_the_last, "-n", _unexpanded(name), "--", *argv])

    def open_first_pane(self, argv: Sequence[str], session: str, window: str, server_env: Env) -> None:
        import shutil  # it imports the compression libraries

        # As large as the terminal that will probably attach, so that its panes keep their size.
        columns, rows = shutil.get_terminal_size()
        size = ["-x", str(max(columns, 80)), "-y", str(max(rows - 1, 24))]
        names = ["-s", _unexpanded(session.replace(".", "_") or "seats"), "-n", _unexpanded(window)]
        socket, variables = self._socket_option()
        env = {name: value for name, value in server_env.items() if name not in TERMINALS[self.name].variables}
        words = map(literal, ["new-session", "-d", *names, *size, "--", *argv])
        self._output(calls.run(self.server, ["tmux", "-u", *socket, *words], START_SECONDS, env=env | variables))

    def _socket_option(self) -> tuple[list[str], dict[str, str]]:
        """A reboot removes tmux's folder of sockets. Given -L, tmux makes it again, and checks whose it is."""
        folder, name = os.path.split(self.address)
        if os.path.basename(folder) != f"tmux-{os.getuid()}" or not os.path.isdir(os.path.dirname(folder)):
            return ["-S", self.address], {}
        return ["-L", name], {} if folder == _usual_folder() else {"TMUX_TMPDIR": os.path.dirname(folder)}

    def move_to_window(self, pane: Pane, name: str) -> None:
        move = ["break-pane", "-d", "-s", pane.ref.id, "-t", f"{_session_of(pane)}:"]
        self._run(move, ["rename-window", "-t", pane.ref.id, "--", _unexpanded(name)])

    def rename_window(self, pane: Pane, old: str, new: str) -> None:
        if self._describe(pane, "window_name") == old:
            self._run(["rename-window", "-t", pane.ref.id, "--", _unexpanded(new)])

    def focus(self, pane: Pane) -> bool:
        done = self._call(*([verb, "-t", pane.ref.id] for verb in ("select-window", "select-pane", "switch-client")))
        if "no current client" in done.stderr:
            return False
        self._output(done)
        return True

    def attach_hint(self, pane: Pane | None) -> str | None:
        import shlex

        if pane is None:  # the server starts with its first pane, which gives the hint
            return None
        socket = [] if self.address == os.path.join(_usual_folder(), "default") else ["-S", self.address]
        return f"to see it, run `{shlex.join(['tmux', *socket, 'attach', '-t', self._describe(pane, 'session_name')])}`"

    def close_pane(self, pane: Pane) -> None:
        self._run(["kill-pane", "-t", pane.ref.id])


def _session_of(pane: Pane) -> str:
    return "$" + pane.variables["TMUX"].rpartition(",")[2]


def _usual_folder() -> str:
    ((folder, _),) = TERMINALS["tmux"].places()
    return os.path.realpath(folder)


def _unexpanded(name: str) -> str:
    """tmux takes a name for a format, in which `#(…)` runs a command."""
    return name.replace("#", "##")
