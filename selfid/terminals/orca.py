"""Orca, through its command line. A server is a user-data folder, and a pane's id is its leaf's UUID.

The leaf is the half of a pane key that survives a move to another tab. A label is the title of a tab.
"""

import json
import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from selfid.errors import TerminalError
from selfid.model import LOCAL, Env, PaneRef
from selfid.observed import Listing, Pane
from selfid.system.files import application_program
from selfid.system.processes import Process
from selfid.terminals import TERMINALS, calls
from selfid.terminals.base import Capabilities, Terminal, unless_label
from selfid.terminals.calls import text_of

# On Linux the bare name is GNOME's screen reader.
PROGRAM = application_program("orca-ide", in_application="Orca.app/Contents/Resources/bin/orca")
REDIRECTIONS = ("ORCA_ENVIRONMENT", "ORCA_PAIRING_CODE", "ORCA_REMOTE_PAIRING")
MAX_ROWS = 10_000


class _StaleHandle(TerminalError):
    """A handle can be stale for only a moment, so the call is worth repeating."""


class Orca(Terminal):
    name = "orca"
    capabilities = Capabilities(
        proof="pid",
        label_scope="tab",
        writes_label="in an unsplit tab",
        reports_session=False,
        spawns=True,
        sends=True,
        label_is_title=True,
        labels_outlive_server=True,
    )
    pane_id_pattern = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

    _pty_ids: Mapping[str, str] = {}  # by pane; the diagnostics give pids by these

    @classmethod
    def named_by(cls, env: Env) -> PaneRef | None:
        folder = env.get("ORCA_USER_DATA_PATH") or TERMINALS[cls.name].places()[0][0]
        return PaneRef(cls.name, folder, env.get("ORCA_PANE_KEY", "").partition(":")[2])

    @classmethod
    def addresses_of(cls, server: Process, root: Process) -> Iterator[str]:
        named = cls.named_by(root.env_hints)
        return iter([named.server] if named else [])

    @classmethod
    def address_at(cls, path: str) -> str:
        return os.path.dirname(path)

    def list_panes(self, near: Process | None = None) -> Listing:
        app = self.processes.get(self._app_pid())
        with calls.understood(self.server):
            listed = self._call("terminal", "list", f"--limit={MAX_ROWS}", "--include-visual-layouts")
            titles = {tab["tabId"]: text_of(tab.get("title")) for tab in _tabs(listed.get("visualLayouts", []))}
            live = [row for row in listed["terminals"] if row["connected"] and not row.get("orphaned")]
            rows = [row for row in live if re.fullmatch(self.pane_id_pattern, row["leafId"])]  # old leaves are numbers
            sizes = Counter(row["tabId"] for row in listed["terminals"])
            # In a truncated listing a split tab can look whole.
            unsplit = set() if listed["truncated"] else {tab for tab in titles if sizes[tab] == 1}
            self._pty_ids = {row["leafId"]: text_of(row["ptyId"]) for row in rows}
            panes = tuple(self._pane(row, titles.get(row["tabId"], ""), row["tabId"] in unsplit) for row in rows)
            every_host = listed.get("hostScope", {}).get("omittedHostIds") == []
            complete = every_host and not listed["truncated"] and len(rows) == len(live)
        return Listing(self.server, app.pid if app else None, panes, complete)

    def _app_pid(self) -> int:
        try:
            with open(os.path.join(self.address, "orca-runtime.json"), "rb") as file, calls.understood(self.server):
                return int(json.load(file)["pid"])
        except PermissionError:
            raise calls.failure(self.server, "denied") from None
        except OSError:
            raise self._not_open() from None

    def _not_open(self) -> TerminalError:
        # Not `server_gone`: the panes outlive the app.
        return TerminalError("no_socket", f"orca at {self.address} is not open; start it, and its panes come back")

    def _pane(self, row: Mapping[str, Any], tab_title: str, unsplit: bool) -> Pane:
        host = text_of(row.get("executionHostId")) or LOCAL  # only a pid, which remote panes lack, proves that
        if not host.isprintable():
            raise ValueError(host)
        ref = self.checked_ref(row["leafId"])._replace(host=host)
        variables = {
            "ORCA_PANE_KEY": f"{row['tabId']}:{ref.id}",
            "ORCA_TAB_ID": text_of(row["tabId"]),
            "ORCA_TERMINAL_HANDLE": text_of(row["handle"]),
            "ORCA_WORKTREE_ID": text_of(row["worktreeId"]),
            "ORCA_USER_DATA_PATH": self.address,
        }
        title = unless_label(text_of(row.get("title")))  # a rename replaces it until the program sets another
        pane = Pane(ref, None, calls.exportable(variables), title=title, takes_label=unsplit)
        return pane._replace(label=tab_title) if unsplit else pane._replace(shared_label=tab_title)

    def roots(self, panes: Sequence[Pane]) -> dict[PaneRef, int]:
        with calls.understood(self.server):
            worktrees = self._call("diagnostics", "memory")["worktrees"]
            pids = {pty["sessionId"]: int(pty["pid"]) for tree in worktrees for pty in tree["sessions"]}
        local = (pane.ref for pane in panes if pane.ref.host == LOCAL)
        return {ref: pid for ref in local if (pid := pids.get(self._pty_ids.get(ref.id, "")))}

    def version(self) -> str:
        with calls.understood(self.server):
            return text_of(self._call("status")["runtime"].get("appVersion"))

    def stored_form(self, label: str) -> str:
        return label.strip()

    def write_labels(self, labels: Sequence[tuple[Pane, str]]) -> None:
        for pane, label in labels:
            self._act_on(pane, "rename", f"--title={label}")
        # A rename reaches the listing by way of the window.
        wanted, give_up = {pane.ref: label.strip() for pane, label in labels if label}, time.monotonic() + 1
        while wanted and time.monotonic() < give_up:
            if wanted.items() <= {pane.ref: pane.label for pane in self.list_panes().panes}.items():
                return

    def open_window(self, beside: Pane, argv: Sequence[str], name: str) -> str | None:
        # No split is offered, since it would take the label from the pane beside it.
        worktree = beside.variables["ORCA_WORKTREE_ID"].partition("::")[2]
        with calls.understood(self.server):
            made = self._call("terminal", "create", f"--worktree=path:{worktree}", f"--command=exec {shlex.join(argv)}")
            return text_of(made["terminal"].get("paneKey")).partition(":")[2] or None

    def close_pane(self, pane: Pane) -> None:
        self._act_on(pane, "close")

    def write(self, pane: Pane, text: str) -> None:
        self._act_on(pane, "send", f"--text={text}")

    def screen(self, pane: Pane) -> str:
        with calls.understood(self.server):
            read = self._act_on(pane, "read", "--screen")["terminal"]
            return with_draft(read["tail"], text_of(read.get("draft"))) if read["source"] == "screen" else ""

    def _act_on(self, pane: Pane, verb: str, *options: str) -> Any:
        if not (handle := pane.variables["ORCA_TERMINAL_HANDLE"]):  # that would mean the active pane
            raise calls.failure(self.server, "bad_reply")
        words = ("terminal", verb, f"--terminal={handle}", *options)
        try:
            return self._call(*words)
        except _StaleHandle:
            return self._call(*words)

    def _call(self, *words: str) -> Any:
        env = calls.environment_with(ORCA_USER_DATA_PATH=self.address, **dict.fromkeys(REDIRECTIONS))
        done = calls.run(self.server, [PROGRAM, *words, "--json"], self.deadline, env=env)
        with calls.understood(self.server):
            reply = json.loads(done.stdout)
            if reply["ok"]:  # whatever the exit status
                return reply["result"]
            code = text_of(reply["error"]["code"])
        if code == "runtime_unavailable" and self.processes.get(self._app_pid()) is None:
            raise self._not_open()
        failure = calls.failure(self.server, "unreachable", code)
        raise _StaleHandle(failure.reason, str(failure)) if code == "terminal_handle_stale" else failure


def _tabs(layouts: list[Any]) -> Iterator[Mapping[str, Any]]:
    nodes = [layout["root"] for layout in layouts]
    while nodes:
        node = nodes.pop()
        if node["type"] == "split":
            nodes += [node["first"], node["second"]]
        else:
            yield from node["tabs"]


def with_draft(rows: list[str], draft: str) -> str:
    """Later builds take the text out of an agent's input box, and leave its prompt sign alone on a row."""
    sign = max((at for at, row in enumerate(rows) if len(row.strip()) == 1), default=len(rows))
    return "\n".join([*rows[:sign], " ".join([*rows[sign : sign + 1], *draft.split()]), *rows[sign + 1 :]])
