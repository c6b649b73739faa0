"""The operator's view of all seats, and the mending of whatever in it can be proven."""

import shlex
from typing import NamedTuple

from selfid.config import load
from selfid.errors import DamagedStore
from selfid.model import LOCAL, Change, MissingHost, PaneRef
from selfid.names import check_seat
from selfid.observe import liveness as placements
from selfid.observe.snapshot import World
from selfid.seats import rules as seating
from selfid.seats.plan import Plan, carry_out
from selfid.seats.survey import Roll, Seat, take_roll
from selfid.seats.verdicts import Row, judge
from selfid.store import records as store
from selfid.store.records import GONE


class Status(NamedTuple):
    seats: list[Row]
    unreachable: list[str]  # a line for each server that did not answer
    missing_hosts: tuple[MissingHost, ...] = ()


class Entry(NamedTuple):
    """One placement that a seat has had."""

    pane: PaneRef
    session: str | None
    written_at: float
    writer: str
    evidence: str
    ended_at: float | None = None
    ended_by: str | None = None
    cause: str | None = None


class History(NamedTuple):
    seat: str
    history: list[Entry]


class Unsettled(NamedTuple):
    seat: str
    why: str
    command: str  # what would settle it
    host: str = LOCAL


class Repair(NamedTuple):
    changes: tuple[Change, ...]
    unsettled: list[Unsettled]
    kept_aside: list[str]  # where a damaged store went
    missing_hosts: tuple[MissingHost, ...] = ()


def status(team: str | None = None, seat: str | None = None) -> Status:
    """A row for each seat that is recorded or labelled. It changes nothing."""
    world = World(load())
    roll = take_roll(world, None if seat is None else check_seat(seat))
    rows = [r for r in judge(roll, world) if seat in (None, r.seat) and (team is None or r.seat.startswith(f"{team}:"))]
    return Status(rows, [listing.complaint for listing in roll.unreachable])


def history(seat: str) -> History:
    """Who placed a seat where, when and why; oldest first."""

    def entry(placed: store.Placement) -> Entry:
        return Entry(placed.pane, placed.session, placed.written_at, placed.writer, placed.evidence)

    records = store.Store()
    pasts = records.history(check_seat(seat))
    ended = [entry(p.placement)._replace(ended_at=p.ended_at, ended_by=p.ended_by, cause=p.cause) for p in pasts]
    return History(seat, [*ended, *([entry(own)] if (own := records.of_seat(seat)) else [])])


def repair(seat: str | None = None, dry_run: bool = False) -> Repair:
    """Mend one seat or all of them, and list what could not be proven."""
    only = None if seat is None else check_seat(seat)
    config, kept_aside = load(), []
    try:
        store.Store().verify()
    except DamagedStore:
        if dry_run:
            raise
        if kept := store.set_aside():
            kept_aside.append(kept)
    rows: list[Row] = []

    def make_plan(world: World) -> Plan:
        roll = take_roll(world, only)
        rows[:] = judge(roll, world)
        return _plan(world, roll, rows, only)

    world = World(config)
    plan = make_plan(world) if dry_run else carry_out(make_plan, world, all_or_nothing=False)
    unprovable = (row for row in rows if only in (None, row.seat) and (row.verdict == "unreachable" or row.candidates))
    return Repair(plan.changes, list(map(_unsettled, unprovable)), kept_aside)


def _plan(world: World, roll: Roll, rows: list[Row], only: str | None) -> Plan:
    plan = Plan(world, "repair")
    seated = {seat.site.pane.ref for seat in roll.seats if seat.site}
    for seat, row in zip(roll.seats, rows, strict=True):
        if only not in (None, seat.name) or row.verdict == "unreachable":
            continue
        if seat.site:
            _reseat(plan, seat, roll)
        elif seat.placement and not world.listing(seat.placement.pane.on).is_unreachable:
            plan.retire(seat.placement, GONE, seat.standing.why if seat.standing else "")
        for pane in seat.labelled:
            if seat.site and pane.ref != seat.site.pane.ref:
                plan.unlabel(pane, seat.name, f"the seat is in {seat.site.pane.ref}")
            elif not seat.site and placements.left_its_label(seat.placement, pane, world):
                plan.unlabel(pane, seat.name, "the label outlived its occupant")
                if world.client_in(pane) is None:
                    plan.unreport(pane, seat.name, "no agent is there")
    for ref, session in roll.sessions.items():
        if only is None and ref not in seated and (seatless := world.pane(ref)):
            plan.report(seatless, session, None, "the client there shows this session")
    return plan


def _reseat(plan: Plan, seat: Seat, roll: Roll) -> None:
    assert seat.site
    site, live = seat.site, seat.placement if seat.standing and seat.standing.pane else None
    session = roll.sessions.get(site.pane.ref)
    if live and not seating.passes_to(live, site):  # its own agent is suspended behind another
        site, session = site._replace(client=None), None
    for other in plan.world.store.at(site.pane.ref, None):
        # Its id has passed to this pane, and ids are unique in the store.
        if other.seat != seat.name and other.seat not in plan.records:
            plan.retire(other, GONE, "another pane has its pane's id")
    seating.settle(plan, seat.name, site, session, seat.evidence)


def _unsettled(row: Row) -> Unsettled:
    seat = shlex.quote(row.seat)
    return Unsettled(
        row.seat, row.detail, f"selfid label {seat} --pane PANE" if row.candidates else f"selfid repair {seat}"
    )
