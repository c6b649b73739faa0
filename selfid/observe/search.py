"""Looks for a caller's pane by its session, its label and its placement, where its ancestry proves none."""

from selfid import agents, terminals
from selfid.decision.ancestry import Ancestry
from selfid.decision.facts import Facts, Nominee
from selfid.model import Env, PaneRef, Session
from selfid.names import is_session_id
from selfid.observe import liveness
from selfid.observe.sessions import find_witness, with_witness
from selfid.observe.snapshot import Snapshot
from selfid.observed import HIDDEN, Hidden, Listing, Pane, Told, Witness
from selfid.system.processes import Process


def search(snapshot: Snapshot, facts: Facts, ancestry: Ancestry[Process], told: Told | None) -> Facts:
    """The facts, with what the other routes find."""
    traced = facts.trace
    if traced.pane and facts.seat and ancestry.through:
        doubted = traced._replace(through=ancestry.through.program)
        return _through_a_worker(snapshot, facts._replace(trace=doubted), facts.seat)
    if traced.to == "daemon":
        return _under_daemon(snapshot, facts, ancestry, told)
    if traced.reason == "no_terminal" and not ancestry.clients:
        return _detached(snapshot, facts, ancestry.chain[0].env_hints, told)
    return facts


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
            holder=liveness.seat_holding(pane.ref, snapshot),
            outlived=liveness.left_its_label(seat, own, pane, snapshot),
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
