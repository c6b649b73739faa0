"""Closes seats' panes, and keeps what is needed to resume them."""

import time
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from selfid.commands.starting.arrival import record_session
from selfid.config import load
from selfid.errors import Conflict, Refusal, SelfidError, TerminalError, UsageError
from selfid.model import Answer, PaneRef
from selfid.names import as_argument, check_seat, is_asked
from selfid.observe.caller import identify
from selfid.observe.liveness import liveness
from selfid.observe.snapshot import Snapshot
from selfid.seats.plan import Plan, carry_out
from selfid.seats.site import Site
from selfid.store.placement import Ending, Placement

ENDING_SECONDS = 5

Confirm = Callable[[Sequence[str]], bool]  # is given the seats that would be closed


class ClosedSeat(NamedTuple):
    seat: str
    outcome: Literal["closed", "left", "not closed"]  # "left" is right: it is gone already, or is the caller's
    pane: PaneRef | None = None
    detail: str = ""


class Close(NamedTuple):
    seats: list[ClosedSeat]

    @property
    def is_complete(self) -> bool:
        return all(seat.outcome != "not closed" for seat in self.seats)


def close(seat: str | None = None, team: str | None = None, yes: bool | Confirm = False) -> Close:
    """Close one seat's pane or a team's. A live agent or a whole team needs `yes`, which may be a function that asks.

    For one seat, whatever keeps its pane from being closed is raised.
    """
    if seat is None and team is None:
        raise UsageError("there is nothing to close; name a seat, or a team with --team")
    seat = None if seat is None else check_seat(seat)
    snapshot = Snapshot.take(load())
    placements = [each for each in snapshot.store.all() if is_asked(each.seat, seat, team)]
    if not placements:
        hint = f"no seat of {seat or team} is placed; `selfid status` lists those that are"
        raise Refusal(Answer("none", "no_such_seat", hint=hint))
    own, sites, results = _callers_pane(snapshot), {}, []
    for placement in placements:
        try:
            sites[placement.seat] = _proven_site(placement, own, snapshot)
        except (Conflict, Refusal, TerminalError) as error:
            if seat:
                raise
            outcome: Literal["left", "not closed"] = "not closed" if isinstance(error, TerminalError) else "left"
            results.append(ClosedSeat(placement.seat, outcome, detail=str(error)))
    if sites and (seat is None or any(site.client for site in sites.values())):
        _confirm(yes, list(sites))
    for name, site in sites.items():
        try:
            results.append(_close(name, site, "closed" if seat else "closed with its team", snapshot.later()))
        except SelfidError as error:
            if seat:
                raise
            results.append(ClosedSeat(name, "not closed", site.pane.ref, str(error)))
    return Close(sorted(results))


def _callers_pane(snapshot: Snapshot) -> PaneRef | None:
    caller = identify(config=snapshot.config)
    if caller.located is None:
        raise SelfidError("a pane cannot be closed from a sandbox; close it from outside")
    if caller.answer.status not in ("found", "none"):
        raise Refusal(caller.answer, also="nothing is closed while any pane could be this one")
    return caller.answer.pane


def _proven_site(placement: Placement, own: PaneRef | None, snapshot: Snapshot) -> Site:
    seat, now = placement.seat, liveness(placement, snapshot)
    if now.state == "dead":
        hint = f"{seat} is gone already, since {now.why}; `selfid release {as_argument(seat)}` forgets it"
        raise Refusal(Answer("none", "gone", seat=seat, hint=hint))
    if now.pane is None:
        raise TerminalError("unreachable", f"{seat} was not closed: {now.why}")
    if now.pane.ref == own or (own is None and _runs_under(placement, snapshot)):
        raise Conflict(f"{seat} is in this very pane; close it from another, or exit it")
    site = Site.of(snapshot, now.pane.ref, snapshot.occupants.client_in(now.pane))
    if not site.inherits(placement):
        raise TerminalError("pane_changed", f"another agent runs in front of {seat} in {now.pane.ref}; end that first")
    return site


def _runs_under(placement: Placement, snapshot: Snapshot) -> bool:
    """On a hidden PTY the caller has no pane, and would still end with the one that it was started from."""
    this = snapshot.processes.this
    return this is not None and any(each.id == placement.root for each in snapshot.processes.ancestors(this))


def _confirm(yes: bool | Confirm, seats: Sequence[str]) -> None:
    if yes is False:
        raise UsageError(f"this would end what runs in {', '.join(seats)}; add --yes to do so")
    if yes is not True and not yes(seats):
        raise SelfidError("nothing was closed")


def _close(seat: str, site: Site, cause: Ending, snapshot: Snapshot) -> ClosedSeat:
    record_session(seat, site, "close", snapshot)  # the one that it shows now is the one to resume
    snapshot = snapshot.later()
    own, pane = snapshot.store.of_seat(seat), site.as_of(snapshot).pane  # a person may have taken long to answer
    if own is None or own.root != site.root.id or (site.client is None and snapshot.occupants.client_in(pane)):
        raise TerminalError("pane_changed", f"{pane.ref} changed hands meanwhile; try again")
    snapshot.panes.terminal(pane.ref.on).close_pane(pane)
    give_up = time.monotonic() + ENDING_SECONDS
    while liveness(own, snapshot := snapshot.later()).state != "dead":
        if time.monotonic() > give_up:
            raise TerminalError("timeout", f"{seat} still runs, as process {own.occupant.pid}; look at {pane.ref}")
        time.sleep(0.02)

    def make_plan(snapshot: Snapshot) -> Plan:
        plan, last = Plan(snapshot, "close"), snapshot.store.of_seat(seat)
        if last and last.root == site.root.id:
            plan.retire(last, cause, "its pane was closed")
        return plan

    carry_out(make_plan, snapshot)
    return ClosedSeat(seat, "closed", pane.ref)
