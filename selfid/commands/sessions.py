"""Every live agent session of this user. It only reads."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from selfid import agents
from selfid.config import load
from selfid.decision.walk import agent_role
from selfid.model import LOCAL, MissingHost, PaneRef, SessionKind
from selfid.observe.gather import locate
from selfid.observe.snapshot import World
from selfid.seats.survey import sessions_shown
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
    world = World(load())
    found = [session for agent in agents.AGENTS for session in _sessions_of(agent, world)]
    world.add_running_servers()
    shown = sessions_shown(world, world.store.leniently.all()) if any(not each.id for each in found) else {}
    hosted = {
        session: (agent, host)
        for agent in agents.AGENTS
        for session, host in agents.driver(agent).hosted_sessions(world).items()
    }
    for at, each in enumerate(found):
        if each.id is None and each.kind == "foreground" and each.pane in shown:
            session = shown[each.pane].id
            found[at] = each._replace(id=session, kind="daemon-hosted" if session in hosted else each.kind)
    listed = {each.id for each in found}
    for session, (agent, host) in hosted.items():
        if session not in listed:
            found.append(_described(agent, session, "daemon-hosted", None, host, world))
    return Sessions(sorted(found, key=lambda each: (each.starter or Ancestor(0, ""), -each.age)))


def _sessions_of(agent: str, world: World) -> Iterator[LiveSession]:
    for process in world.processes_of(agent):
        origin = world.origin(process)
        launched = bool(origin.clients) and origin.clients[0].process is not process
        if launched or agent_role(process) in (None, (agent, "host")):
            continue
        answer = locate(world, pid=process.pid).answer
        # Claude Code's daemon and its PTY hosts run in the background too, but hold no session.
        if answer.session and (origin.clients or answer.session.id):
            session = _described(agent, answer.session.id, answer.session.kind, answer.pane, process, world)
            holder = origin.chain[-1]
            yield session._replace(starter=Ancestor(holder.pid, holder.program) if session.kind == "hidden" else None)


def _described(
    agent: str, session: str | None, kind: SessionKind, pane: PaneRef | None, process: Process, world: World
) -> LiveSession:
    chain = [Ancestor(each.pid, each.program) for each in world.processes.ancestors(process)]
    return LiveSession(agent, session, kind, pane, process.pid, round(time.time() - process.created, 1), chain)
