"""Turns a survey into a status for each seat."""

from typing import NamedTuple

from selfid.model import LOCAL, PaneRef, Session, State
from selfid.observe.snapshot import Snapshot
from selfid.seats.site import Site
from selfid.seats.survey import Seat, Survey, current_labels
from selfid.seats.verdicts import Found, Verdict, verdict_on_found, verdict_on_lost


class SeatStatus(NamedTuple):
    seat: str
    verdict: Verdict
    detail: str = ""
    recorded: PaneRef | None = None
    actual: PaneRef | None = None
    label: str | None = None  # on the pane where the seat is, else where it is recorded
    believed_session: str | None = None  # by the terminal
    actual_session: str | None = None
    candidates: tuple[PaneRef, ...] = ()
    host: str = LOCAL
    agent: str | None = None  # the one in its pane, else the one that it had
    state: State | None = None  # None where there is no agent, or nothing tells


def statuses(found: Survey, snapshot: Snapshot) -> list[SeatStatus]:
    """In the order of the survey's seats."""
    taken = found.taken
    return [
        _of_found(seat, seat.site, found.sessions.get(seat.site.pane.ref), snapshot)
        if seat.site
        else _of_lost(seat, taken, snapshot)
        for seat in found.seats
    ]


def _of_found(seat: Seat, site: Site, session: Session | None, snapshot: Snapshot) -> SeatStatus:
    pane, agent = site.pane, site.client.agent if site.client else None
    facts = Found(
        pane=pane,
        evidence=seat.evidence,
        placement=seat.placement,
        liveness=seat.liveness,
        has_label=snapshot.panes.has_label(pane, seat.name),
        copies=tuple(other.ref for other in seat.labelled if other.ref != pane.ref and other.takes_label),
        agent=agent,
        session=session.id if session else None,
        is_reported=snapshot.config.report and snapshot.panes.terminal(pane.ref.on).keeps_sessions_of(agent or ""),
        is_occupant=seat.placement is not None and site.inherits(seat.placement),
        by_label_alone=seat.by_label_alone,
    )
    return SeatStatus(
        seat.name,
        *verdict_on_found(facts),
        recorded=seat.placement.pane if seat.placement else None,
        actual=pane.ref,
        label=pane.label or None,
        believed_session=pane.session or None,
        actual_session=facts.session,
        candidates=(pane.ref,) if seat.by_label_alone else (),
        agent=facts.agent,
        state=_state(site, facts.session, snapshot),
    )


def _state(site: Site, session: str | None, snapshot: Snapshot) -> State | None:
    if site.client is None:
        return None
    if site.client.process.stopped:
        return "suspended"
    return snapshot.surroundings.finder(site.client.agent).state(site.client.process, site.pane.title, session)


def _of_lost(seat: Seat, taken: set[PaneRef], snapshot: Snapshot) -> SeatStatus:
    labelled = tuple(pane.ref for pane in current_labels(seat, snapshot) if pane.ref not in taken)
    verdict, detail = verdict_on_lost(seat.liveness, labelled)
    recorded = seat.placement.pane if seat.placement else None
    former = snapshot.panes.get(recorded) if recorded and verdict == "gone" else None
    return SeatStatus(
        seat.name,
        verdict,
        detail,
        recorded=recorded,
        label=(former.label or None) if former else None,
        believed_session=(former.session or None) if former else None,
        candidates=labelled if verdict == "duplicate label" else (),
        agent=seat.placement.agent if seat.placement else None,
    )
