"""Sets what is recorded, labelled and believed of a seat beside what is so, and names the difference."""

from typing import Literal, NamedTuple

from selfid.decision.facts import Pane
from selfid.model import LOCAL, PaneRef, Session
from selfid.observe.snapshot import World
from selfid.seats import rules as seating
from selfid.seats.rules import Site
from selfid.seats.survey import Roll, Seat, standing_labels

Verdict = Literal[
    "ok", "stale", "mislabelled", "duplicate label", "wrong session", "gone", "unreachable", "unrecorded", "clash"
]


class Row(NamedTuple):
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


def judge(roll: Roll, world: World) -> list[Row]:
    """A row for each of the roll's seats, in its order."""
    taken = {seat.site.pane.ref for seat in roll.seats if seat.site}
    return [
        _found(world, seat, seat.site, roll.sessions.get(seat.site.pane.ref))
        if seat.site
        else _lost(world, seat, taken)
        for seat in roll.seats
    ]


def _found(world: World, seat: Seat, site: Site, session: Session | None) -> Row:
    pane, recorded = site.pane, seat.placement.pane if seat.placement else None
    row = Row(seat.name, *_verdict(world, seat, site, session), recorded, pane.ref)
    return _showing(row, pane)._replace(actual_session=session.id if session else None)


def _lost(world: World, seat: Seat, taken: set[PaneRef]) -> Row:
    free = tuple(pane.ref for pane in standing_labels(world, seat) if pane.ref not in taken)
    row = Row(seat.name, *_verdict_without_site(seat, free), seat.placement.pane if seat.placement else None)
    if row.verdict == "duplicate label":
        return row._replace(candidates=free)
    pane = world.pane(row.recorded) if row.recorded and row.verdict == "gone" else None
    return _showing(row, pane) if pane else row


def _showing(row: Row, pane: Pane) -> Row:
    return row._replace(label=pane.label or None, believed_session=pane.session or None)


def _verdict_without_site(seat: Seat, free: tuple[PaneRef, ...]) -> tuple[Verdict, str]:
    if seat.standing and seat.standing.state != "dead":
        return "unreachable", seat.standing.why or "its processes cannot be seen from here"
    if len(free) > 1:
        return "duplicate label", f"its label is on {', '.join(map(str, free))}, and nothing tells which is right"
    if free:
        return "unreachable", f"its label is on {free[0]}, but not every pane can be seen from here"
    return "gone", seat.standing.why if seat.standing else ""


def _verdict(world: World, seat: Seat, site: Site, session: Session | None) -> tuple[Verdict, str]:
    pane, placement = site.pane, seat.placement
    if placement is None:
        return "unrecorded", seat.evidence
    if placement.pane != pane.ref or (seat.standing and seat.standing.state == "dead"):
        why = seat.standing and seat.standing.why
        return "stale", f"{why}, and {seat.evidence}" if why else "its pane has a new id"
    if pane.takes_label and not world.is_labelled(pane, seat.name):
        return "mislabelled", f"its pane is labelled {pane.label}" if pane.label else "its pane has lost its label"
    if copies := [str(other.ref) for other in seat.labelled if other.ref != pane.ref and other.takes_label]:
        return "duplicate label", f"its label is also on {', '.join(copies)}"
    if pane.takes_label and not pane.label_in_step:
        return "mislabelled", "a copy of its label on that pane is missing or differs"
    reports = world.config.report and world.terminal(pane.ref.on).capabilities.reports_session
    if session and reports and pane.session != session.id:
        return "wrong session", f"{pane.ref.terminal} believes {pane.session or 'it has none'}; it shows {session.id}"
    if session and placement.session != session.id and seating.passes_to(placement, site):
        return "wrong session", f"{placement.session or 'no session'} is recorded; it shows {session.id}"
    return "ok", ""
