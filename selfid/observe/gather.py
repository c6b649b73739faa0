"""Gathers the facts about one process, and has them decided."""

import os

from selfid import agents, terminals
from selfid.agents import AGENTS
from selfid.config import Config, load
from selfid.decision.facts import Facts, Listing, Nominee, Pane, Trace, Witness
from selfid.decision.routes import decide
from selfid.decision.walk import SANDBOXED, Origin
from selfid.model import Answer, Env, PaneRef, Session, SessionKind
from selfid.names import is_session_id
from selfid.observe.caller import Identity, Told
from selfid.observe.snapshot import World
from selfid.system.processes import Process
from selfid.terminals.base import named_panes

_KINDS: dict[str, SessionKind] = {"background_session": "background", "hidden_pty": "hidden"}


def locate_self(config: Config | None, seat: str | None, told: Told | None) -> Identity:
    identity = locate(World(config or load()), seat, told)
    # With no PID namespace to give it away, a sandbox shows only in what it denies.
    if identity.answer.status == "unknown" and any(row.sandbox_variable in os.environ for row in AGENTS.values()):
        return identity._replace(answer=identity.answer._replace(reason="sandboxed", hint=SANDBOXED))
    return identity


def locate(world: World, seat: str | None = None, told: Told | None = None, pid: int | None = None) -> Identity:
    """Find the pane of this process, or of another."""
    caller = world.processes.get(pid) if pid else world.processes.this
    if caller is None:
        return Identity(decide(Facts(Trace("unseen", "sandboxed", SANDBOXED), seat)), {}, world)
    origin = world.origin(caller)
    trace = world.follow(origin, alone=seat is None)
    session = _session(origin, caller.env, told)
    guest = origin.is_guest or (session is not None and session.kind in ("nested", "subagent"))
    facts = Facts(trace, seat, session, guest, _named(world, trace, caller.env))
    if trace.pane and seat:
        # The pane is proven, so no other server is worth waiting for.
        panes = world.listing(trace.pane.on).panes
        facts = facts._replace(labelled=tuple(Nominee(p.ref) for p in panes if world.is_labelled(p, seat)))
    elif trace.to == "host":
        facts = _under_host(world, facts, origin, told)
    elif trace.reason == "no_terminal" and not origin.clients:
        facts = _detached(world, facts, caller.env, told)
    answer = decide(facts)
    pane = world.pane(answer.pane) if answer.pane else None
    client = origin.clients[-1] if trace.pane and origin.clients else None
    return Identity(answer, pane.variables if pane else {}, world, client)


def shown(world: World, agent: str, session: str) -> Answer:
    """Where a session is, as a command of its own would be told."""
    trace = Trace("host", "shared_host", "the session runs under a shared host", host_agent=agent)
    return decide(_with_session(world, Facts(trace, session=Session(agent, session, "daemon-hosted")), session, agent))


def _session(origin: Origin, env: Env, told: Told | None) -> Session | None:
    """The session of the nearest agent in the ancestry."""
    kind: SessionKind
    if origin.clients:
        agent, runner, headless = origin.clients[0]
        nested = len(origin.clients) > 1 or origin.end == "host"
        kind = "nested" if nested else "headless" if headless else "foreground"
        kind = _KINDS.get(origin.reason, kind) if not nested else kind
    elif origin.by in AGENTS:
        agent, runner, kind = origin.by, origin.chain[-1], _KINDS.get(origin.reason, "daemon-hosted")
    elif told and told.agent:
        return Session(told.agent, told.id, "subagent" if told.subagent else "foreground")
    else:
        return None
    driver = agents.driver(agent)
    if told and told.agent in (None, agent):
        session, subagent = told.id, told.subagent
    else:
        session = driver.session_under(runner, env) or ""
        subagent = bool(session) and driver.is_subagent(env)
    return Session(agent, session if is_session_id(session) else None, "subagent" if subagent else kind)


def _named(world: World, trace: Trace, env: Env) -> tuple[PaneRef, ...]:
    if trace.pane is None:
        return tuple(pane for pane in named_panes(env) if pane.id)
    named = terminals.driver(trace.pane.terminal).named_by(env)
    if named is None or not named.id:
        return ()
    if named != trace.pane and os.path.realpath(named.server) == os.path.realpath(trace.pane.server):
        named = trace.pane._replace(id=world.terminal(trace.pane.on).current_id(named.id))
    return (named,)


def _under_host(world: World, facts: Facts, origin: Origin, told: Told | None) -> Facts:
    host = origin.chain[-1]
    # A nested agent has overwritten the variables; its own environment still has its parent's.
    env = origin.clients[-1].process.env if origin.clients else origin.chain[0].env
    if told and not origin.clients:
        facts = _with_session(world, facts, told.id, origin.by or told.agent, host if origin.by else None)
    elif origin.by:
        session = agents.driver(origin.by).session_under(host, env)
        facts = _with_session(world, facts, session, origin.by, host) if session else facts
    elif carried := _carried_session(env, inherited=host.env):
        facts = _with_session(world, facts, carried.id, carried.agent)
    return _with_labels(world, facts) if facts.seat else facts._replace(gap=_gap(world, []))


def _detached(world: World, facts: Facts, env: Env, told: Told | None) -> Facts:
    """A process in no pane may still work for a session that has one. If it only inherited it, as a guest."""
    session = told or _carried_session(env, inherited={})
    if session is None:
        return facts
    return _with_session(world, facts._replace(guest=facts.guest or not told), session.id, session.agent)


def _carried_session(env: Env, inherited: Env) -> Told | None:
    """The one session that the variables name, unless the host had it before there was any caller."""
    carried = [
        Told(env[row.session_variable], name)
        for name, row in AGENTS.items()
        if env.get(row.session_variable) not in (None, inherited.get(row.session_variable))
    ]
    return carried[0] if len(carried) == 1 else None


def _with_session(world: World, facts: Facts, session: str, agent: str | None, host: Process | None = None) -> Facts:
    if not is_session_id(session):
        return facts
    witness = Witness("no agent knows that session")
    for name in [agent] if agent else AGENTS:
        witness = agents.driver(name).witness(session, world, host)
        if witness.panes:
            facts = facts._replace(session=facts.session or Session(name, session, "daemon-hosted"))
            break
    if witness.weight == "proof" and len(witness.panes) == 1:
        return facts._replace(witness=witness)
    from selfid.observe.liveness import standing

    live = (standing(placement, world).pane for placement in world.store.leniently.of_session(session))
    return facts._replace(witness=witness, session_placed=next((pane.ref for pane in live if pane), None))


def _with_labels(world: World, facts: Facts) -> Facts:
    from selfid.observe import liveness as placements

    assert facts.seat
    store = world.store.leniently
    own = store.of_seat(facts.seat)

    def nominee(pane: Pane) -> Nominee:
        client = world.client_in(pane) if facts.trace.host_agent else None
        holder = placements.holder(pane, world, store)
        outlived = placements.left_its_label(own, pane, world)
        agent, seen = client.agent if client else None, world.root(pane) is not None
        return Nominee(pane.ref, agent, holder.seat if holder else None, outlived, seen)

    placed = placements.standing(own, world).pane if own else None
    # A label that cannot be rewritten must not outweigh the placement that stands in for it.
    labelled = [p for p in world.panes() if world.is_labelled(p, facts.seat) and (p.takes_label or not placed)]
    related = [pane.ref for pane in labelled] + ([own.pane] if own else [])
    return facts._replace(
        labelled=tuple(map(nominee, labelled)), placed=nominee(placed) if placed else None, gap=_gap(world, related)
    )


def _gap(world: World, related: list[PaneRef]) -> Listing | None:
    """An unrelated server that hangs is no reason to refuse; one that the caller has ties to is."""
    servers = [*world.inherited_servers, *(pane.on for pane in related if pane.terminal in terminals.TERMINALS)]
    unseen = (listing for listing in world.list_all(servers) if not listing.complete)
    return next((listing for listing in unseen if not listing.is_absent), None)
