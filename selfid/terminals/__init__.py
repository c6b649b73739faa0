"""The table of terminals. A row holds what is needed to notice a terminal without importing its driver."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from selfid.system.files import xdg_folder

if TYPE_CHECKING:
    from selfid.terminals.base import Terminal


class Row(NamedTuple):
    programs: tuple[str, ...]  # its server's process is one of these
    pane_variable: str
    other_variables: tuple[str, ...]  # the rest of what ties a process to a pane
    places: Callable[[], list[tuple[str, str]]]  # (folder, glob) of what a running server leaves on disk


def _folder(variable: str, default: str) -> str:
    return os.environ.get(variable) or default


def _runtime(name: str, otherwise: str) -> str:
    return f"{os.environ['XDG_RUNTIME_DIR']}/{name}" if os.environ.get("XDG_RUNTIME_DIR") else otherwise


def _application_data() -> str:
    macos = os.path.expanduser("~/Library/Application Support")
    return macos if sys.platform == "darwin" else xdg_folder("XDG_CONFIG_HOME", "~/.config")


TERMINALS = {
    "tmux": Row(
        ("tmux",), "TMUX_PANE", ("TMUX",), lambda: [(f"{_folder('TMUX_TMPDIR', '/tmp')}/tmux-{os.getuid()}", "*")]
    ),
    "herdr": Row(
        ("herdr",),
        "HERDR_PANE_ID",
        ("HERDR_ENV", "HERDR_SOCKET_PATH", "HERDR_SESSION", "HERDR_TAB_ID", "HERDR_WORKSPACE_ID"),
        lambda: [
            (xdg_folder("XDG_CONFIG_HOME", "~/.config") + "/herdr", pattern)
            for pattern in ("herdr.sock", "sessions/*/herdr.sock")
        ],
    ),
    "orca": Row(
        ("orca-ide", "Orca"),
        "ORCA_PANE_KEY",
        ("ORCA_TAB_ID", "ORCA_TERMINAL_HANDLE", "ORCA_WORKTREE_ID", "ORCA_AGENT_LAUNCH_TOKEN"),
        lambda: [(_folder("ORCA_USER_DATA_PATH", f"{_application_data()}/orca"), "orca-runtime.json")],
    ),
    "kitty": Row(("kitty",), "KITTY_WINDOW_ID", ("KITTY_LISTEN_ON", "KITTY_PID"), list),
    "zellij": Row(
        ("zellij",),
        "ZELLIJ_PANE_ID",
        ("ZELLIJ", "ZELLIJ_SESSION_NAME"),
        lambda: [
            (
                _folder("ZELLIJ_SOCKET_DIR", _runtime("zellij", f"{_folder('TMPDIR', '/tmp')}/zellij-{os.getuid()}")),
                "*/*",
            )
        ],
    ),
    "wezterm": Row(
        ("wezterm-gui", "wezterm-mux-server"),
        "WEZTERM_PANE",
        ("WEZTERM_UNIX_SOCKET",),
        lambda: [(_runtime("wezterm", os.path.expanduser("~/.local/share/wezterm")), "*sock*")],
    ),
}


def driver(name: str) -> "type[Terminal]":
    found: type[Terminal] = getattr(import_module(f"{__name__}.{name}"), name.capitalize())
    return found
