"""WezTerm, through `wezterm cli`. It lists ttys, not pids, and a label is the title of a tab."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from selfid.model import Env, PaneRef
from selfid.observed import Listing, Pane
from selfid.system.processes import Process
from selfid.system.sockets import peer_pid
from selfid.terminals import calls
from selfid.terminals.base import Capabilities, Terminal


class Wezterm(Terminal):
    name = "wezterm"
    capabilities = Capabilities(
        proof="tty", label_scope="tab", writes_label="in an unsplit tab", reports_session=False, spawns=True, sends=True
    )
    pane_id_pattern = r"[0-9]+"
    client_beside_server = "wezterm"

    @classmethod
    def named_by(cls, env: Env) -> PaneRef | None:
        address = env.get("WEZTERM_UNIX_SOCKET")
        return PaneRef(cls.name, address, env.get("WEZTERM_PANE", "")) if address else None

    def list_panes(self, near: Process | None = None) -> Listing:
        with calls.connected(self.server, self.address, self.deadline) as connection:
            pid = peer_pid(connection)
        # A pane that this server only displays for another has no root among its children.
        roots = {root.tty: root.pid for root in self.processes.leaders_under(pid or -1) if root.tty}
        with calls.understood(self.server):
            rows = json.loads(self._cli("list", "--format", "json"))
            sizes = Counter(row["tab_id"] for row in rows)
            own = (row for row in rows if row.get("tty_name") in roots)
            panes = tuple(self._pane(row, roots[row["tty_name"]], sizes[row["tab_id"]] == 1) for row in own)
        return Listing(self.server, pid, panes, complete=pid is not None)

    def _pane(self, row: Mapping[str, Any], root: int, unsplit: bool) -> Pane:
        ref = self.checked_ref(str(row["pane_id"]))
        variables = {"WEZTERM_PANE": ref.id, "WEZTERM_UNIX_SOCKET": self.address}
        pane = Pane(ref, root, variables, title=calls.text_of(row["title"]), takes_label=unsplit)
        tab_title = calls.text_of(row.get("tab_title"))
        return pane._replace(label=tab_title) if unsplit else pane._replace(shared_label=tab_title)

    def version(self) -> str:
        return self._run("--version").strip()

    def write_labels(self, labels: Sequence[tuple[Pane, str]]) -> None:
        for pane, label in labels:
            self._cli("set-tab-title", "--pane-id", pane.ref.id, "--", label)

    def open_window(self, beside: Pane, argv: Sequence[str], name: str) -> str:
        # No split is offered, since it would take the label from the pane beside it.
        return self._cli("spawn", "--pane-id", beside.ref.id, "--", *argv).strip()

    def focus(self, pane: Pane) -> bool:
        self._cli("activate-pane", "--pane-id", pane.ref.id)
        return True

    def close_pane(self, pane: Pane) -> None:
        self._cli("kill-pane", "--pane-id", pane.ref.id)

    def write(self, pane: Pane, text: str) -> None:
        self._cli("send-text", "--pane-id", pane.ref.id, "--no-paste", stdin=text)

    def paste(self, pane: Pane, text: str) -> None:
        self._cli("send-text", "--pane-id", pane.ref.id, stdin=text)

    def screen(self, pane: Pane) -> str:
        return self._cli("get-text", "--pane-id", pane.ref.id)

    def _cli(self, *words: str, stdin: str | None = None) -> str:
        return self._run("cli", "--no-auto-start", *words, stdin=stdin)

    def _run(self, *words: str, stdin: str | None = None) -> str:
        beside_server = os.path.join(os.environ.get("WEZTERM_EXECUTABLE_DIR") or os.devnull, "wezterm")
        program = beside_server if os.path.isfile(beside_server) else "wezterm"
        env = calls.environment_with(WEZTERM_UNIX_SOCKET=self.address, WEZTERM_PANE=None)
        done = self.run([program, *words], stdin, env)
        if done.returncode:
            raise calls.failure(self.server, "unreachable", done.stderr[-200:])
        return done.stdout
