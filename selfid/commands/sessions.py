"""Every live agent session of this user. It only reads."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from selfid import agents
from selfid.config import load
from selfid.errors import Refusal
from selfid.model import LOCAL, Answer, MissingHost, PaneRef, SessionKind
from selfid.observe.gather import is_sandboxed, locate
from selfid.observe.sessions import sessions_shown
from selfid.observe.snapshot import Snapshot
from selfid.system.processes import Process


class Ancestor(NamedTuple):
    """By name only: arguments can hold prompts."""

    pid: int
    name: str


class LiveSession(NamedTuple):
    agent: str
    id: str | None
    kind: SessionKind
    pane: PaneRef | None
    pid: int
    age: float  # of its process, in seconds
    chain: list[Ancestor]  # who started it, nearest first
    starter: Ancestor | None = None  # of a hidden session: the holder of its PTY
    host: str = LOCAL


class Sessions(NamedTuple):
    sessions: list[LiveSession]
    missing_hosts: tuple[MissingHost, ...] = ()


def sessions() -> Sessions:
    """Every live agent session under this HOME. Raises Refusal in a sandbox, from which none could be seen."""
    snapshot = Snapshot.take(load(), "running")
    if is_sandboxed(snapshot):
        raise Refusal(Answer("unknown", "sandboxed", hint="a sandbox hides the sessions; run this outside it"))
    found = [session for agent in agents.AGENTS for session in _sessions_of(agent, snapshot)]
    recorded = (placement.session for placement in snapshot.store.leniently.all())
    shown = sessions_shown(snapshot, recorded) if any(not each.id for each in found) else {}
    hosted = {
        session: (agent, daemon)
        for agent in agents.AGENTS
        for session, daemon in snapshot.surroundings.finder(agent).hosted_sessions().items()
    }
    for at, each in enumerate(found):
        if each.id is None and each.kind == "foreground" and each.pane in shown:
            session = shown[each.pane].id
            found[at] = each._replace(id=session, kind="daemon-hosted" if session in hosted else each.kind)
    listed = {each.id for each in found}
    for session, (agent, daemon) in hosted.items():
        if session not in listed:
            found.append(_described(agent, session, "daemon-hosted", None, daemon, snapshot))
    return Sessions(sorted(found, key=lambda each: (each.starter or Ancestor(0, ""), -each.age)))


def _sessions_of(agent: str, snapshot: Snapshot) -> Iterator[LiveSession]:
    for process in snapshot.processes.of_agent(agent):
        ancestry = snapshot.processes.ancestry(process)
        launched = bool(ancestry.clients) and ancestry.clients[0].process is not process
        if launched or snapshot.processes.agent_role(process) in (None, (agent, "daemon")):
            continue
        answer = locate(snapshot, process=process).answer
        # Some of an agent's background processes hold no session.
        if answer.session and (ancestry.clients or answer.session.id):
            session = _described(agent, answer.session.id, answer.session.kind, answer.pane, process, snapshot)
            holder = ancestry.chain[-1]
            yield session._replace(starter=Ancestor(holder.pid, holder.program) if session.kind == "hidden" else None)


def _described(
    agent: str, session: str | None, kind: SessionKind, pane: PaneRef | None, process: Process, snapshot: Snapshot
) -> LiveSession:
    chain = [Ancestor(each.pid, each.program) for each in snapshot.processes.ancestors(process)]
    age = round(time.time() - process.created, 1)
    return LiveSession(agent, id=session, kind=kind, pane=pane, pid=process.pid, age=age, chain=chain)
