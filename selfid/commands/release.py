"""Gives up a seat's pane."""

from functools import partial

from selfid.config import load
from selfid.errors import Conflict, Refusal, SelfidError, TerminalError
from selfid.model import Change
from selfid.names import check_seat
from selfid.observe.caller import identify
from selfid.observe.liveness import holder, liveness, seat_on_label
from selfid.observe.snapshot import Snapshot
from selfid.seats.absent import retired_seat
from selfid.seats.plan import Plan, carry_out
from selfid.seats.site import Site
from selfid.terminals import TERMINALS


def release(seat: str | None = None) -> tuple[Change, ...]:
    """Give up a seat's pane; without a name, the pane that this process owns. Raises Refusal if it has none."""
    if seat is None:
        snapshot, site = _own_site()
        plan = carry_out(partial(_vacate, site), snapshot)
    else:
        plan = carry_out(partial(_unseat, check_seat(seat)), Snapshot.take(load()))
    if failure := next((change.failure for change in plan.changes if change.action == "retire"), None):
        raise TerminalError("label_not_cleared", failure)
    return plan.changes


def _own_site() -> tuple[Snapshot, Site]:
    caller = identify()
    if caller.answer.pane is None:
        raise Refusal(caller.answer)
    if caller.located is None:
        raise SelfidError("a seat cannot be released from a sandbox; type `!selfid release` into the agent")
    if not caller.answer.owner:
        raise Conflict(f"this runs inside {caller.answer.pane} but does not own it; name the seat to release")
    return caller.located.snapshot, Site.of(caller.located.snapshot, caller.answer.pane)


def _vacate(site: Site, snapshot: Snapshot) -> Plan:
    pane = site.as_of(snapshot).pane
    if placement := holder(pane, snapshot):
        return _unseat(placement.seat, snapshot)
    plan = Plan(snapshot, "release")
    if stray := seat_on_label(pane, snapshot):  # only the label goes, since that seat may be live elsewhere
        plan.unlabel(pane, stray, "released")
    return plan


def _unseat(seat: str, snapshot: Snapshot) -> Plan:
    plan, own, pane = Plan(snapshot, "release"), snapshot.store.of_seat(seat), None
    if own:
        if own.pane.terminal in TERMINALS:
            snapshot.panes.listing(own.pane.on)  # it is needed below, and spares `liveness` a call for the one pane
        state, why, pane = liveness(own, snapshot)
        if state == "unreachable":
            raise TerminalError("unreachable", f"{seat} was not released: {why}")
        # While its label cannot be cleared, a dead placement is needed to show that the label is a leftover.
        if state == "dead" and (listing := snapshot.panes.listing(own.pane.on)).is_unreachable:
            raise TerminalError("unreachable", f"{seat} was not released: {listing.complaint}")
        plan.retire(own, "released", "released")
    elif past := retired_seat(snapshot.store, seat):
        plan.edit(lambda store: store.release_retired(seat, "release"), Change("retire", seat, past.pane, "released"))
    if pane:
        plan.unreport(pane, seat, "released")
    for other in snapshot.panes.listing(pane.ref.on).panes if pane else snapshot.widened().servers.panes:
        if snapshot.panes.has_label(other, seat) and holder(other, snapshot) in (None, own):
            plan.unlabel(other, seat, "released")
    return plan
