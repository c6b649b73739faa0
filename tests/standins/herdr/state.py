"""A server's workspaces, tabs and panes: their ids, and what a restart or a handoff keeps of them."""

import os
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

from . import ApiError, client
from .metadata import Metadata
from .occupant import Occupant
from .terminal import Terminal, pids_by

DIGITS = "123456789ABCDEFGHJKMNPQRSTVWXYZ0"
SIDEBAR = 26


def spell(number):
    """Bijective base 32: 10 is A, 32 is 0, 33 is 11."""
    rest, digit = divmod(number - 1, 32)
    return (spell(rest) if rest else "") + DIGITS[digit]


def read_config():
    with suppress(FileNotFoundError):
        return tomllib.loads(Path(client.config_folder(), "config.toml").read_text())
    return {}


def workspace_of(tab_or_pane_id):
    return tab_or_pane_id.partition(":")[0]


class Pane:
    def __init__(self, pane_id, tab, terminal):
        self.id, self.tab, self.terminal = pane_id, tab, terminal
        self.aliases = set()
        self.label = None
        self.size = None  # columns and rows, once it is one of a split; a closed neighbour gives none back
        self.occupant = Occupant()
        self.metadata = Metadata()

    @property
    def workspace(self):
        return workspace_of(self.tab)


class State:
    def __init__(self):
        self.panes = []
        self.focused = None
        self.tab_labels = {}
        self._config = read_config()
        self._counters = {}  # by workspace: its number, and the last tab and pane numbers given out

    def find(self, pane_id):
        """The pane with this id or alias; with no id, the focused one."""
        for pane in self.panes:
            if pane_id in (pane.id, *pane.aliases) or (pane_id is None and pane is self.focused):
                return pane
        raise ApiError("pane_not_found", f"pane {pane_id} not found")

    def size_of(self, pane):
        server = self._config.get("server", {})
        return pane.size or (server.get("headless_cols", 120) - SIDEBAR, server.get("headless_rows", 40) - 1)

    def in_workspace(self, workspace):
        if not (panes := [pane for pane in self.panes if pane.workspace == workspace]):
            raise ApiError("workspace_not_found", f"workspace {workspace} not found")
        return panes

    def new_workspace(self):
        number = max((counters["w"] for counters in self._counters.values()), default=0) + 1
        self._counters[workspace := f"w{spell(number)}"] = {"w": number, "t": 0, "p": 0}
        return workspace

    def new_id(self, workspace, kind):
        self._counters[workspace][kind] += 1
        return f"{workspace}:{kind}{spell(self._counters[workspace][kind])}"

    def open(self, tab, cwd=None, env=None, focus=False, after=None):
        pane_id = self.new_id(workspace_of(tab), "p")
        pane = Pane(pane_id, tab, self._spawn(pane_id, tab, cwd, env or {}))
        self._place(pane, after)
        if focus or not self.focused:
            self.focused = pane
        return pane

    def _spawn(self, pane_id, tab, cwd, extra_env):
        env = {name: value for name, value in os.environ.items() if name != "CODEX_THREAD_ID"}
        env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | extra_env
        env |= {
            "HERDR_ENV": "1",
            "HERDR_SOCKET_PATH": client.socket_path(),
            "HERDR_BIN_PATH": os.path.abspath(sys.argv[0]),
            "HERDR_WORKSPACE_ID": workspace_of(tab),
            "HERDR_TAB_ID": tab,
            "HERDR_PANE_ID": pane_id,
        }
        shell = self._config.get("terminal", {}).get("default_shell") or env.get("SHELL", "/bin/sh")
        server = self._config.get("server", {})
        size = (server.get("headless_rows", 40), server.get("headless_cols", 120))
        return Terminal.spawn(shell, cwd if cwd and os.path.isdir(cwd) else env["HOME"], env, size)

    def _place(self, pane, after=None):
        """Keep the list in order of workspace, then tab, then layout."""
        tab = [other for other in self.panes if other.tab == pane.tab]
        workspace = [other for other in self.panes if other.workspace == pane.workspace]
        before = [after] if after else tab or workspace or self.panes
        self.panes.insert(self.panes.index(before[-1]) + 1 if before else 0, pane)

    def move(self, pane, tab):
        if workspace_of(tab) != pane.workspace:
            pane.aliases.add(pane.id)
            pane.id = self.new_id(workspace_of(tab), "p")
        self._take_out(pane)
        pane.tab = tab
        self._place(pane)
        self.focused = self.focused or pane

    def close(self, pane):
        self._take_out(pane)
        pane.terminal.close()

    def _take_out(self, pane):
        self.panes.remove(pane)
        if pane is self.focused:
            self.focused = self.panes[-1] if self.panes else None

    def poll(self):
        """Close the panes whose shell has ended, and see which agents run in the others."""
        groups = pids_by(os.getpgid)
        for pane in list(self.panes):
            if pane.terminal.has_ended():
                self.close(pane)
            elif gone := pane.occupant.observe(pane.terminal.foreground_agent(groups)):
                pane.metadata.forget(gone)

    def export(self, live):
        """What the next server gets. Only a live one also gets the processes and the agents' names."""
        panes = [
            {
                "id": pane.id,
                "tab": pane.tab,
                "label": pane.label,
                "cwd": pane.terminal.cwd(),
                "focused": pane is self.focused,
                "session": pane.occupant.session,
                "agent": [pane.occupant.detected, pane.occupant.name] if live else [],
                "terminal": pane.terminal.export() if live else None,
            }
            for pane in self.panes
        ]
        return {"panes": panes, "counters": {p.workspace: self._counters[p.workspace] for p in self.panes}}

    def restore(self, panes, counters):
        self._counters = counters
        for saved in panes:
            if saved["terminal"]:
                terminal = Terminal.adopt(*saved["terminal"])
            else:
                terminal = self._spawn(saved["id"], saved["tab"], saved["cwd"], {})
            pane = Pane(saved["id"], saved["tab"], terminal)
            pane.label = saved["label"]
            taken = any(other.occupant.session == saved["session"] for other in self.panes)
            pane.occupant = Occupant(None if taken else saved["session"], *saved["agent"])
            self.panes.append(pane)
            if saved["focused"]:
                self.focused = pane
