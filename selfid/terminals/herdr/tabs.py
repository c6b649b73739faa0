"""Opens, measures, focuses and closes herdr's panes. Its windows are tabs, and its sessions are workspaces."""

import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from selfid.errors import TerminalError
from selfid.model import Env
from selfid.observed import Direction, Pane, Tile
from selfid.terminals import TERMINALS, calls
from selfid.terminals.calls import text_of
from selfid.terminals.herdr.client import HerdrClient

FRAME_COLUMNS, FRAME_ROWS = 3, 2  # a pane's rectangle includes its borders and a scroll bar
START_SECONDS = 10


class HerdrTabs(HerdrClient):
    can_be_started = True

    def start_server(self, env: Env) -> None:
        argv = [*self._client_command(), "server"]
        own = {name: value for name, value in env.items() if name not in TERMINALS[self.name].variables}
        try:
            nothing = subprocess.DEVNULL
            subprocess.Popen(argv, env=own, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
        except OSError:
            raise calls.failure(self.server, "no_program", argv[0]) from None
        give_up = time.monotonic() + START_SECONDS
        while time.monotonic() < give_up:
            with suppress(TerminalError):
                self._ask("pane.list")
                return
            time.sleep(0.02)
        raise calls.failure(self.server, "server_gone")

    def attach_hint(self, pane: Pane | None) -> str | None:
        with suppress(TerminalError):
            return f"to see it, run `{shlex.join(self._client_command())}`"
        return None

    def _client_command(self) -> list[str]:
        """A server on any other socket would share the default one's saved state, so selfid starts none there."""
        session = os.path.basename(os.path.dirname(self.address))
        for variables, options in (({}, []), ({"HERDR_SESSION": session}, ["--session", session])):
            if (named := self.named_by(variables)) and os.path.realpath(named.server) == self.address:
                return ["herdr", *options]
        raise calls.failure(self.server, "server_gone")

    def tiles(self, near: Pane) -> list[Tile]:
        with calls.understood(self.server):
            layouts = self._ask("session.snapshot")["snapshot"]["layouts"]
            return [
                Tile(
                    text_of(pane["pane_id"]),
                    window=text_of(layout["tab_id"]),
                    columns=int(pane["rect"]["width"]) - FRAME_COLUMNS,
                    rows=int(pane["rect"]["height"]) - FRAME_ROWS,
                    border=FRAME_COLUMNS,
                    zoomed=bool(layout["zoomed"]),
                )
                for layout in layouts
                if layout["workspace_id"] == near.variables["HERDR_WORKSPACE_ID"]
                for pane in layout["panes"]
            ]

    def open_pane(self, beside: Pane, argv: Sequence[str], direction: Direction | None = None) -> str:
        return self._run_in(self._ask("pane.split", target_pane_id=beside.ref.id, direction=direction or "right"), argv)

    def open_window(self, beside: Pane, argv: Sequence[str], name: str) -> str:
        workspace = beside.variables["HERDR_WORKSPACE_ID"]
        return self._run_in(self._ask("tab.create", workspace_id=workspace, label=name), argv)

    def open_first_pane(self, argv: Sequence[str], session: str, window: str, server_env: Env) -> str:
        created = self._ask("workspace.create", label=session)
        with calls.understood(self.server):
            self._ask("tab.rename", tab_id=text_of(created["tab"]["tab_id"]), label=window)
        return self._run_in(created, argv)

    def _run_in(self, created: Any, argv: Sequence[str]) -> str:
        """A new pane can only start a shell."""
        with calls.understood(self.server):
            pane_id = self.checked_ref((created.get("root_pane") or created["pane"])["pane_id"]).id
        try:
            self._command("pane", "run", pane_id, f" exec {shlex.join(argv)}")
        except TerminalError:
            self._ask("pane.close", pane_id=pane_id)
            raise
        return pane_id

    def rename_window(self, pane: Pane, old: str, new: str) -> None:
        tab = pane.variables["HERDR_TAB_ID"]
        with calls.understood(self.server):
            if self._ask("tab.get", tab_id=tab)["tab"]["label"] == old:
                self._ask("tab.rename", tab_id=tab, label=new)

    def focus(self, pane: Pane) -> bool:
        self._ask("pane.focus", pane_id=pane.ref.id)
        return True

    def close_pane(self, pane: Pane) -> None:
        self._ask("pane.close", pane_id=pane.ref.id)
