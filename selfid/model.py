"""The plain values that callers see. Named tuples, since importing dataclasses costs a third of a run."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from selfid.reasons import Reason

Env = Mapping[str, str]
AnswerStatus = Literal["found", "none", "unknown", "ambiguous"]
Route = Literal["label", "environment", "process", "session", "placement"]
SessionKind = Literal["foreground", "headless", "nested", "subagent", "background", "hidden", "daemon-hosted"]
State = Literal["idle", "busy", "waiting", "suspended"]  # of an agent; it waits for a person
Health = Literal["ok", "unreachable", "authentication needed", "host key unknown", "selfid missing", "update needed"]

LOCAL = "local"


class Server(NamedTuple):
    terminal: str
    address: str


class PaneRef(NamedTuple):
    terminal: str
    server: str
    id: str
    host: str = LOCAL

    @property
    def ref(self) -> str:
        here = f"{self.terminal}:{self.server}:{self.id}"
        return here if self.host == LOCAL else f"{self.host}:{here}"

    @property
    def on(self) -> Server:
        return Server(self.terminal, self.server)

    def __str__(self) -> str:
        return self.ref


class Session(NamedTuple):
    agent: str
    id: str | None
    kind: SessionKind


class Evidence(NamedTuple):
    """What one route nominated, and what came of it."""

    route: Route
    outcome: Literal["won", "agrees", "vetoed", "disputed", "silent"]
    detail: str
    panes: tuple[PaneRef, ...] = ()


class Change(NamedTuple):
    """One write to a terminal or to the store."""

    action: Literal["label", "unlabel", "record", "retire", "report", "unreport", "rename"]
    seat: str | None
    pane: PaneRef
    why: str
    failure: str | None = None


class Report(NamedTuple):
    """How the terminal took the (pane, session) pair."""

    result: Literal["already right", "corrected", "ignored"]
    reason: str | None = None


class MissingHost(NamedTuple):
    """A host whose part is missing from a view of several."""

    host: str
    health: Health
    detail: str


class Answer(NamedTuple):
    status: AnswerStatus
    reason: Reason
    pane: PaneRef | None = None
    route: Route | None = None
    owner: bool = False
    seat: str | None = None
    session: Session | None = None
    hint: str | None = None
    candidates: tuple[PaneRef, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    changes: tuple[Change, ...] = ()
    report: Report | None = None
    missing_hosts: tuple[MissingHost, ...] = ()
