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
from selfid.observe import liveness
from selfid.observe.sessions import find_witness, with_witness
from selfid.observe.snapshot import Snapshot
from selfid.observe.tracing import trace
from selfid.observed import HIDDEN, Client, Hidden, Listing, Pane, Told, Witness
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
    if traced.pane and seat and ancestry.through:
        return _through_a_worker(
            snapshot, facts._replace(trace=traced._replace(through=ancestry.through.program)), seat
        )
    if traced.pane and seat:
        # The pane is proven, so no other server is worth waiting for.
        panes = snapshot.panes.listing(traced.pane.on).panes
        return facts._replace(labelled=tuple(Nominee(p.ref) for p in panes if snapshot.panes.has_label(p, seat)))
    if traced.to == "daemon":
        return _under_daemon(snapshot, facts, ancestry, told)
    if traced.reason == "no_terminal" and not ancestry.clients:
        return _detached(snapshot, facts, env, told)
    return facts


def _holding_seat(snapshot: Snapshot, ref: PaneRef) -> str | None:
    pane = snapshot.panes.get(ref)
    placement = liveness.holder(pane, snapshot, leniently=True) if pane else None
    return placement.seat if placement else None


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


def _under_daemon(snapshot: Snapshot, facts: Facts, ancestry: Ancestry[Process], told: Told | None) -> Facts:
    daemon, agent = ancestry.chain[-1], ancestry.by
    # A nested agent has overwritten the variables, but its own environment still has its parent's.
    env = (ancestry.clients[-1].process if ancestry.clients else ancestry.chain[0]).env_hints
    if told and not ancestry.clients:
        facts = _with_session(snapshot, facts, Told(told.id, agent or told.agent), daemon if agent else None)
    elif agent and (session := agents.driver(agent).session_under(daemon, env)):
        facts = _with_session(snapshot, facts, Told(session, agent), daemon)
    elif not agent and (carried := _carried_session(env, inherited=daemon.env)):
        facts = _with_session(snapshot, facts, carried)
    if facts.seat is None:
        return facts._replace(gap=_gap(snapshot, []))
    # Where the session had to be sought on every running server, so is the label.
    is_lost = facts.witness is not None and not facts.witness.panes
    return _with_labels(snapshot.widened() if is_lost else snapshot, facts, facts.seat)


def _through_a_worker(snapshot: Snapshot, facts: Facts, seat: str) -> Facts:
    """Any unknown ancestor could be a queue's worker, so the seat is looked for as under a daemon."""
    own = snapshot.store.leniently.of_seat(seat)
    state, _, placed = liveness.liveness(own, snapshot) if own else ("dead", "", None)
    if placed:  # it outweighs any label, so no other server is asked
        return facts._replace(placed=Nominee(placed.ref, holder=seat))
    if own and state == "unreachable" and own.pane.terminal in terminals.TERMINALS:
        return facts._replace(gap=snapshot.panes.listing_with_roots(own.pane.on))
    return _with_labels(snapshot, facts, seat)._replace(gap=None)


def _detached(snapshot: Snapshot, facts: Facts, env: Env, told: Told | None) -> Facts:
    """A process in no pane may still work for a session that has one. If it only inherited the id, it is a guest."""
    session = told or _carried_session(env, inherited={})
    return _with_session(snapshot, facts._replace(guest=facts.guest or not told), session) if session else facts


def _carried_session(env: Env, inherited: Env | Hidden) -> Told | None:
    """The one session that the variables name, unless the daemon had that variable before there was any caller."""
    if inherited is HIDDEN:
        return None
    carried = [
        Told(env[variable], agent)
        for agent, variable in agents.SESSION_VARIABLES.items()
        if env.get(variable) not in (None, inherited.get(variable))
    ]
    return carried[0] if len(carried) == 1 else None


def _with_session(snapshot: Snapshot, facts: Facts, session: Told, daemon: Process | None = None) -> Facts:
    if not is_session_id(session.id):
        return facts
    witness = Witness("no agent knows that session")
    for agent in [session.agent] if session.agent else agents.AGENTS:
        witness = find_witness(snapshot, agent, session.id, daemon)
        if witness.panes:
            facts = facts._replace(session=facts.session or Session(agent, session.id, "daemon-hosted"))
            break
    return with_witness(facts, session.id, witness, snapshot)


def _with_labels(snapshot: Snapshot, facts: Facts, seat: str) -> Facts:
    own = snapshot.store.leniently.of_seat(seat)

    def nominee(pane: Pane) -> Nominee:
        client = snapshot.occupants.client_in(pane) if facts.trace.daemon_agent else None
        return Nominee(
            pane.ref,
            agent=client.agent if client else None,
            holder=_holding_seat(snapshot, pane.ref),
            outlived=liveness.left_its_label(own, pane, snapshot),
            seen=snapshot.panes.root(pane) is not None,
        )

    placed = liveness.liveness(own, snapshot).pane if own else None
    # A label that cannot be rewritten must not outweigh the placement that stands in for it.
    labelled = [
        pane
        for pane in snapshot.servers.panes
        if snapshot.panes.has_label(pane, seat) and (pane.takes_label or not placed)
    ]
    return facts._replace(
        labelled=tuple(map(nominee, labelled)),
        placed=nominee(placed) if placed else None,
        gap=_gap(snapshot, [pane.ref for pane in labelled] + ([own.pane] if own else [])),
    )


def _gap(snapshot: Snapshot, related: list[PaneRef]) -> Listing | None:
    """An unrelated server that hangs is no reason to refuse; one that the caller has ties to is."""
    servers = [*snapshot.servers.inherited, *(pane.on for pane in related if pane.terminal in terminals.TERMINALS)]
    unseen = (listing for listing in snapshot.panes.listings(servers) if not listing.complete)
    return next((listing for listing in unseen if not listing.is_absent), None)
