"""herdr: read over its socket, written through its command line."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from selfid.errors import TerminalError
from selfid.model import Env, PaneRef, Session
from selfid.observed import Listing, Pane
from selfid.system.files import xdg_folder
from selfid.system.processes import Process
from selfid.terminals import calls
from selfid.terminals.base import Capabilities
from selfid.terminals.calls import text_of
from selfid.terminals.herdr.client import Request
from selfid.terminals.herdr.reports import KEEPS_NONE, obstacle, report_options, session_in
from selfid.terminals.herdr.tabs import HerdrTabs

TOKEN = "selfid_seat"
MAX_TOKEN_LENGTH = 80  # herdr cuts a longer value


class Herdr(HerdrTabs):
    name = "herdr"
    capabilities = Capabilities(
        proof="pid",
        label_scope="pane",
        writes_label=True,
        reports_session=True,
        spawns=True,
        sends=True,
        labels_outlive_server=True,
    )
    pane_id_pattern = r"w[0-9A-Za-z]+:p[0-9A-Za-z]+"

    @classmethod
    def named_by(cls, env: Env) -> PaneRef | None:
        folder, session = xdg_folder("XDG_CONFIG_HOME", "~/.config") + "/herdr", env.get("HERDR_SESSION")
        default = f"{folder}/sessions/{session}" if session and session != "default" else folder
        address = env.get("HERDR_SOCKET_PATH") or f"{default}/herdr.sock"
        return PaneRef(cls.name, address, env.get("HERDR_PANE_ID", ""))

    def list_panes(self, near: Process | None = None) -> Listing:
        self.address = os.path.realpath(self.address)
        with calls.understood(self.server):
            if near and (hint := self.processes.pane_hint(near, "HERDR_PANE_ID")):
                found, processes = self._ask_all([("pane.get", {"pane_id": hint}), _process_info(hint)])
                if found and processes and _shell_pid(processes) == near.pid:
                    return Listing(self.server, self._pid, (self._pane(found["pane"], near.pid),), complete=False)
            panes = tuple(self._pane(record, None) for record in self._ask("pane.list")["panes"])
            return Listing(self.server, self._pid, panes)

    def _pane(self, record: Mapping[str, Any], root: int | None) -> Pane:
        label = text_of(record.get("label"))
        published = record.get("tokens", {}).get(TOKEN, "") == label[:MAX_TOKEN_LENGTH].strip()
        variables = {
            "HERDR_ENV": "1",
            "HERDR_SOCKET_PATH": self.address,
            "HERDR_PANE_ID": record["pane_id"],
            "HERDR_TAB_ID": text_of(record["tab_id"]),
            "HERDR_WORKSPACE_ID": text_of(record["workspace_id"]),
        }
        return Pane(
            self.checked_ref(record["pane_id"]),
            root,
            calls.exportable(variables),
            label=label,
            title=text_of(record.get("terminal_title")),
            session=session_in(record),
            label_in_step=published or not self.reports,
        )

    def roots(self, panes: Sequence[Pane]) -> dict[PaneRef, int]:
        with calls.understood(self.server):
            replies = self._ask_all([_process_info(pane.ref.id) for pane in panes])
            pids = (reply and _shell_pid(reply) for reply in replies)
            return {pane.ref: pid for pane, pid in zip(panes, pids, strict=True) if pid}

    def current_id(self, pane_id: str) -> str:
        with suppress(TerminalError), calls.understood(self.server):
            return text_of(self._ask("pane.get", pane_id=pane_id)["pane"]["pane_id"])
        return pane_id

    def version(self) -> str:
        with calls.understood(self.server):
            return text_of(self._ask("ping")["version"])

    def foreground(self, pane: Pane) -> str | None:
        with calls.understood(self.server):
            return text_of(self._record(pane).get("agent"))

    def stored_form(self, label: str) -> str:
        return label.strip()

    def write_labels(self, labels: Sequence[tuple[Pane, str]]) -> None:
        for pane, label in labels:
            # The space, which herdr trims, keeps a label such as "--clear" from being read as a flag.
            self._command("pane", "rename", pane.ref.id, f" {label}" if label else "--clear")
            if self.reports or not label:  # a token, since a metadata title would hide the label
                token = ["--token", f"{TOKEN}={label}"] if label else ["--clear-token", TOKEN]
                self._command("pane", "report-metadata", pane.ref.id, "--source", "selfid", *token)

    def keeps_sessions_of(self, agent: str) -> bool:
        return agent not in KEEPS_NONE

    def report_sessions(self, sessions: Sequence[tuple[Pane, Session | None]]) -> Mapping[PaneRef, str]:
        with calls.understood(self.server):
            agents = {agent["pane_id"]: agent for agent in self._ask("agent.list")["agents"]}
            refusals = (
                (pane.ref, self._report(pane, session, agents.get(pane.ref.id, {})))
                for pane, session in sessions
                if session
            )
            return {ref: why for ref, why in refusals if why}

    def _report(self, pane: Pane, session: Session, detected: Mapping[str, Any]) -> str | None:
        if why := obstacle(session, detected):
            return why
        for _ in range(2):  # herdr's own hook may get in between
            self._command("pane", "report-agent-session", pane.ref.id, *report_options(session))
            if session_in(self._record(pane)) == session.id:
                if name := detected.get("name"):  # replacing the session erased it
                    self._command("agent", "rename", pane.ref.id, name)
                return None
        return "herdr dropped the report: it has seen a later seq, or has not yet detected the agent"

    def write(self, pane: Pane, text: str) -> None:
        self._command("pane", "send-text", pane.ref.id, text)

    def paste(self, pane: Pane, text: str) -> None:
        # The command line's only paste also presses Enter.
        self._ask("pane.send_input", pane_id=pane.ref.id, text=text)

    def screen(self, pane: Pane) -> str:
        with calls.understood(self.server):  # reading "recent" would scroll an agent's screen
            return text_of(self._ask("pane.read", pane_id=pane.ref.id, source="visible")["read"]["text"])

    def _record(self, pane: Pane) -> Any:
        return self._ask("pane.get", pane_id=pane.ref.id)["pane"]


def _process_info(pane_id: str) -> Request:
    return "pane.process_info", {"pane_id": pane_id}


def _shell_pid(reply: Mapping[str, Any]) -> int:
    return int(reply["process_info"].get("shell_pid", 0))
