"""The table of terminals. A row holds what is needed to notice a terminal without importing its driver."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from selfid.model import Env, PaneRef
from selfid.observed import HIDDEN
from selfid.system.files import application_data, xdg_folder

if TYPE_CHECKING:
    from selfid.system.processes import Process
    from selfid.terminals.base import Terminal


Places = list[tuple[str, str]]  # each a folder and a glob


class TerminalRow(NamedTuple):
    programs: tuple[str, ...] = ()  # its server's process is one of these
    pane_variable: str = ""
    other_variables: tuple[str, ...] = ()  # the rest of what ties a process to a pane
    places: Callable[[], Places] = list  # of what a running server leaves on disk

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.pane_variable, *self.other_variables) if self.pane_variable else ()


def _folder(variable: str, default: str) -> str:
    return os.environ.get(variable) or default


def _runtime(name: str, otherwise: str) -> str:
    return f"{os.environ['XDG_RUNTIME_DIR']}/{name}" if os.environ.get("XDG_RUNTIME_DIR") else otherwise


def _tmux_places() -> Places:
    return [(f"{_folder('TMUX_TMPDIR', '/tmp')}/tmux-{os.getuid()}", "*")]


def _herdr_places() -> Places:
    folder = xdg_folder("XDG_CONFIG_HOME", "~/.config") + "/herdr"
    return [(folder, "herdr.sock"), (folder, "sessions/*/herdr.sock")]


def _orca_places() -> Places:
    return [(_folder("ORCA_USER_DATA_PATH", f"{application_data()}/orca"), "orca-runtime.json")]


def _zellij_places() -> Places:
    default = _runtime("zellij", f"{_folder('TMPDIR', '/tmp')}/zellij-{os.getuid()}")
    return [(_folder("ZELLIJ_SOCKET_DIR", default), "*/*")]


def _wezterm_places() -> Places:
    return [(_runtime("wezterm", os.path.expanduser("~/.local/share/wezterm")), "*sock*")]


TERMINALS = {
    "tmux": TerminalRow(programs=("tmux",), pane_variable="TMUX_PANE", other_variables=("TMUX",), places=_tmux_places),
    "herdr": TerminalRow(
        programs=("herdr",),
        pane_variable="HERDR_PANE_ID",
        other_variables=("HERDR_ENV", "HERDR_SOCKET_PATH", "HERDR_SESSION", "HERDR_TAB_ID", "HERDR_WORKSPACE_ID"),
        places=_herdr_places,
    ),
    "orca": TerminalRow(
        programs=("orca-ide", "Orca"),
        pane_variable="ORCA_PANE_KEY",
        other_variables=("ORCA_TAB_ID", "ORCA_TERMINAL_HANDLE", "ORCA_WORKTREE_ID", "ORCA_AGENT_LAUNCH_TOKEN"),
        places=_orca_places,
    ),
    "kitty": TerminalRow(
        programs=("kitty",), pane_variable="KITTY_WINDOW_ID", other_variables=("KITTY_LISTEN_ON", "KITTY_PID")
    ),
    "zellij": TerminalRow(
        programs=("zellij",),
        pane_variable="ZELLIJ_PANE_ID",
        other_variables=("ZELLIJ", "ZELLIJ_SESSION_NAME"),
        places=_zellij_places,
    ),
    "wezterm": TerminalRow(
        programs=("wezterm-gui", "wezterm-mux-server"),
        pane_variable="WEZTERM_PANE",
        other_variables=("WEZTERM_UNIX_SOCKET",),
        places=_wezterm_places,
    ),
    "plain": TerminalRow(),  # any other terminal: see `is_plain_terminal`
}

PLAIN_PROGRAMS = {
    *("Terminal", "iTerm2", "ghostty", "cmux", "alacritty", "foot", "konsole", "xterm", "gnome-terminal-server"),
    *("code", "Code", "SCREEN", "screen", "tmate"),
}
# A terminal tells its programs that they run in it. A program that only hides a PTY passes these on as it got them.
PLAIN_VARIABLES = ("TERM_PROGRAM", "TERM_SESSION_ID", "WINDOWID", "VTE_VERSION", "KONSOLE_DBUS_SESSION", "STY")


def is_plain_terminal(parent: "Process", root: "Process") -> bool:
    """Whether the parent of a Unix session's leader, if it has no driver, shows that session's tty to a person."""
    if not root.tty:
        return False
    if parent.program in PLAIN_PROGRAMS or parent.program.startswith("iTermServer") or root.name == "login":
        return True
    # What runs in front of a pane, and sets such a variable, is more likely an agent that runs a command.
    if root.env is HIDDEN or parent.env is HIDDEN or parent.in_foreground is not False:
        return False
    inherited = parent.env
    return any(root.env.get(name) not in (None, inherited.get(name)) for name in PLAIN_VARIABLES)


def driver(name: str) -> "type[Terminal]":
    found: type[Terminal] = getattr(import_module(f"{__name__}.{name}"), name.capitalize())
    return found


def named_panes(env: Env) -> list[PaneRef]:
    """What the variables say, terminal by terminal. None of it is checked."""
    present = (name for name, row in TERMINALS.items() if any(map(env.get, row.variables)))
    return [pane for name in present if (pane := driver(name).named_by(env))]
