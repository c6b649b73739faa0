"""Gathers the facts about one process, and has them decided."""

import os
from functools import partial
from typing import NamedTuple

from selfid import agents, terminals
from selfid.decision.ancestry import Ancestry
from selfid.decision.facts import Facts, Nominee, Trace
from selfid.decision.routes import decide
from selfid.decision.walk import IN_A_SANDBOX
from selfid.errors import Unseen
from selfid.log import debug
from selfid.model import Answer, Env, PaneRef, Session, SessionKind
from selfid.names import is_session_id
from selfid.observe.snapshot import Snapshot
from selfid.observe.tracing import trace
from selfid.observed import Client, Pane, Told
from selfid.system.processes import Process

_KINDS: dict[str, SessionKind] = {"background_session": "background", "hidden_pty": "hidden"}


class Located(NamedTuple):
    answer: Answer
    snapshot: Snapshot
    pane: Pane | None = None
    client: Client[Process] | None = None  # the agent in the caller's ancestry that occupies the pane


def locate(
    snapshot: Snapshot,
    seat: str | None = None,
    told: Told | None = None,
    *,
    process: Process | None = None,
    with_holder: bool = False,
    trust_ancestry: bool = False,
) -> Located:
    """Find the pane of this process, or of another.

    `with_holder` also looks up the seat that holds it. `trust_ancestry` takes any program in it for a shell.
    """
    caller = process or snapshot.processes.this
    if caller is None:
        return _from_a_sandbox(snapshot, seat)
    try:
        ancestry = snapshot.processes.ancestry(caller)
        facts = _gather(snapshot, ancestry._replace(through=None) if trust_ancestry else ancestry, seat, told)
        answer = decide(facts, partial(_holding_seat, snapshot) if with_holder else None)
    except Unseen:
        return _from_a_sandbox(snapshot, seat)
    debug("%s: %s, reason %s", answer.status, answer.pane, answer.reason)
    pane = snapshot.panes.get(answer.pane) if answer.pane else None
    client = ancestry.clients[-1] if facts.trace.pane and ancestry.clients else None
    return Located(answer, snapshot, pane, client)


def _from_a_sandbox(snapshot: Snapshot, seat: str | None) -> Located:
    facts = Facts(Trace("unseen", "sandboxed", IN_A_SANDBOX), seat, sandbox_cure=agents.SANDBOX_CURE)
    return Located(decide(facts), snapshot)


def is_sandboxed(snapshot: Snapshot) -> bool:
    """Whether this process is in a sandbox, from which it sees few processes or none."""
    this = snapshot.processes.this
    if this is None or agents.marks_a_sandbox(os.environ):
        return True
    return trace(snapshot.processes.ancestry(this), snapshot.panes).reason == "sandboxed"


def _gather(snapshot: Snapshot, ancestry: Ancestry[Process], seat: str | None, told: Told | None) -> Facts:
    env = ancestry.chain[0].env_hints
    traced = trace(ancestry, snapshot.panes, alone=seat is None)
    session = _session(ancestry, env, told)
    facts = Facts(
        traced,
        seat=seat,
        session=session,
        guest=ancestry.is_guest or (session is not None and session.kind in ("nested", "subagent")),
        named=_named(snapshot, traced, env),
        marked_sandboxed=agents.marks_a_sandbox(env),
        sandbox_cure=agents.SANDBOX_CURE,
    )
    if traced.pane and seat is None:
        return facts
    if traced.pane and seat and not ancestry.through:
        # The pane is proven, so no other server is worth waiting for.
        panes = snapshot.panes.listing(traced.pane.on).panes
        return facts._replace(labelled=tuple(Nominee(p.ref) for p in panes if snapshot.panes.has_label(p, seat)))

    from selfid.observe.search import search  # it needs the store, and a proven pane does not

    return search(snapshot, facts, ancestry, told)


def _holding_seat(snapshot: Snapshot, ref: PaneRef) -> str | None:
    from selfid.observe.liveness import seat_holding  # it needs the store

    return seat_holding(ref, snapshot)


def _session(ancestry: Ancestry[Process], env: Env, told: Told | None) -> Session | None:
    """The session of the nearest agent in the ancestry."""
    kind: SessionKind
    if ancestry.clients:
        agent, runner, headless = ancestry.clients[0]
        nested = len(ancestry.clients) > 1 or ancestry.end == "daemon"
        kind = "nested" if nested else _KINDS.get(ancestry.reason, "headless" if headless else "foreground")
    elif ancestry.by in agents.AGENTS:
        agent, runner, kind = ancestry.by, ancestry.chain[-1], _KINDS.get(ancestry.reason, "daemon-hosted")
    elif told and told.agent:
        return Session(told.agent, told.id, "subagent" if told.subagent else "foreground")
    else:
        return None
    driver = agents.driver(agent)
    if told and told.agent in (None, agent):
        session, subagent = told.id, told.subagent
    else:
        session = driver.session_under(runner, env) or ""
        nearest = next(filter(agents.AGENTS[agent].runs_as, ancestry.chain), runner)
        subagent = is_session_id(session) and driver.is_subagent(session, nearest, env)
    return Session(agent, session if is_session_id(session) else None, "subagent" if subagent else kind)


def _named(snapshot: Snapshot, traced: Trace, env: Env) -> tuple[PaneRef, ...]:
    if traced.pane is None:
        return tuple(pane for pane in terminals.named_panes(env) if pane.id)
    named = terminals.driver(traced.pane.terminal).named_by(env)
    if named is None or not named.id:
        return ()
    if named != traced.pane and os.path.realpath(named.server) == os.path.realpath(traced.pane.server):
        named = traced.pane._replace(id=snapshot.panes.terminal(traced.pane.on).current_id(named.id))
    return (named,)
