"""Mends every label, placement and reported session that can be proven wrong."""

from collections.abc import Iterator
from typing import NamedTuple

from selfid.config import load
from selfid.errors import DamagedStore
from selfid.model import LOCAL, Change, MissingHost
from selfid.names import as_argument, check_seat
from selfid.observe.liveness import left_its_label, other_seat_with
from selfid.observe.snapshot import Snapshot
from selfid.seats.absent import resumable_names
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import write_seat
from selfid.seats.site import Site
from selfid.seats.statuses import SeatStatus, statuses
from selfid.seats.survey import Seat, Survey, blind_spots, not_found, survey
from selfid.store.records import Store, set_aside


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
    unchecked: tuple[str, ...] = ()  # a line for each thing that could not be seen
    not_found: str | None = None  # a line, if the seat that was asked for is nowhere
    resumable: tuple[str, ...] = ()  # gone seats whose sessions are known

    @property
    def is_complete(self) -> bool:
        has_failed = any(change.failure for change in self.changes)
        return not (has_failed or self.unsettled or self.unchecked or self.not_found or self.missing_hosts)


def repair(seat: str | None = None, dry_run: bool = False) -> Repair:
    """Mend one seat or all of them, and list what could not be proven."""
    only = None if seat is None else check_seat(seat)
    snapshot = Snapshot.take(load(), "running")
    kept_aside = _set_a_damaged_store_aside(dry_run)
    surveys: list[Survey] = []

    def make_plan(snapshot: Snapshot) -> Plan:
        surveys.append(survey(snapshot, only))
        return _plan(snapshot, surveys[-1], only)

    plan = make_plan(snapshot) if dry_run else carry_out(make_plan, snapshot, all_or_nothing=False)
    asked = [status for status in statuses(surveys[-1], plan.snapshot) if only in (None, status.seat)]
    doubts = (f"{each.seat}: {each.detail}" for each in asked if each.verdict == "unchecked" and not each.candidates)
    return Repair(
        changes=plan.changes,
        unsettled=[
            *(_unsettled(each) for each in asked if each.verdict == "unreachable" or each.candidates),
            *_borrowers(surveys[-1], plan.snapshot, only),
        ],
        kept_aside=kept_aside,
        unchecked=(*blind_spots(surveys[-1], plan.snapshot, only), *doubts),
        not_found=not_found(surveys[-1], only),
        resumable=resumable_names(snapshot.later(), only) if plan.retirements else (),
    )


def _set_a_damaged_store_aside(dry_run: bool) -> list[str]:
    try:
        Store().verify()
    except DamagedStore:
        if dry_run:
            raise
        if kept := set_aside():
            return [kept]
    return []


def _plan(snapshot: Snapshot, found: Survey, only: str | None) -> Plan:
    plan = Plan(snapshot, "repair")
    for seat, status in zip(found.seats, statuses(found, snapshot), strict=True):
        if only not in (None, seat.name) or status.verdict == "unreachable" or seat.by_label_alone:
            continue
        if seat.site:
            _reseat(plan, seat, seat.site, found)
        else:
            _retire(plan, seat)
    taken = found.taken
    for ref, session in found.sessions.items():
        if only is None and ref not in taken and (seatless := snapshot.panes.get(ref)):
            plan.report(seatless, session, None, "the client there shows this session")
    return plan


def _reseat(plan: Plan, seat: Seat, site: Site, found: Survey) -> None:
    live = seat.placement if seat.liveness and seat.liveness.pane else None
    session = None if _lender(seat, found, plan.snapshot) else found.sessions.get(site.pane.ref)
    if live and not site.inherits(live):  # its own agent is suspended behind another
        site, session = site._replace(client=None), None
    for other in plan.snapshot.store.at(site.pane.ref, None):
        # The store allows one placement for each pane id, and this id has been reused.
        if other.seat != seat.name and other.seat not in plan.records:
            plan.retire(other, "gone", "another pane has its pane's id")
    write_seat(plan, seat.name, site, seat.evidence, session=session)
    for pane in seat.labelled:
        if pane.ref != site.pane.ref:
            plan.unlabel(pane, seat.name, f"the seat is in {site.pane.ref}")


def _lender(seat: Seat, found: Survey, snapshot: Snapshot) -> str | None:
    """The other seat whose conversation this one's pane shows, unless that seat has gone on to another."""
    shown = found.sessions.get(seat.site.pane.ref) if seat.site else None
    if shown is None or (seat.placement and seat.placement.session == shown.id):
        return None
    other = other_seat_with(shown, seat.name, snapshot)
    return other.seat if other and found.sessions.get(other.pane, shown).id == shown.id else None


def _borrowers(found: Survey, snapshot: Snapshot, only: str | None) -> Iterator[Unsettled]:
    for seat in found.seats:
        if only in (None, seat.name) and (lender := _lender(seat, found, snapshot)):
            why = f"its pane shows {lender}'s conversation; go there, and return to its own"
            yield Unsettled(seat.name, why, f"selfid focus {as_argument(seat.name)}")


def _retire(plan: Plan, seat: Seat) -> None:
    snapshot = plan.snapshot
    if (
        seat.placement
        and seat.liveness
        and not snapshot.panes.listing_with_roots(seat.placement.pane.on).is_unreachable
    ):
        plan.retire(seat.placement, "gone", seat.liveness.why)
    for pane in seat.labelled:
        if left_its_label(seat.name, seat.placement, pane, snapshot):
            plan.unlabel(pane, seat.name, "the label outlived its occupant")
            if snapshot.occupants.client_in(pane) is None:
                plan.unreport(pane, seat.name, "no agent is there")


def _unsettled(status: SeatStatus) -> Unsettled:
    seat = as_argument(status.seat)
    label = f"selfid label --pane PANE {seat}" if seat.startswith("--") else f"selfid label {seat} --pane PANE"
    command = label if status.candidates else f"selfid repair {seat}"
    return Unsettled(status.seat, status.detail, command)
