"""Places a seat in a pane from outside it."""

from selfid.config import load
from selfid.errors import Refusal
from selfid.model import Answer, PaneRef
from selfid.names import check_seat
from selfid.observe.references import find_pane
from selfid.observe.snapshot import Snapshot
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import place
from selfid.seats.site import Site


def label(seat: str, pane: str | PaneRef, force: bool = False) -> Answer:
    """Place a seat in a pane from outside. Raises Conflict where the pane or the seat is another's."""
    check_seat(seat)
    snapshot = Snapshot.take(load())
    try:
        found = find_pane(pane, snapshot)
    except Refusal as refusal:
        return refusal.answer
    site = Site.of(snapshot, found.ref, snapshot.occupants.client_in(found))

    def make_plan(snapshot: Snapshot) -> Plan:
        plan = Plan(snapshot, "label")
        place(plan, seat, site.as_of(snapshot), "placed from outside", force=force, old_labels="everywhere")
        return plan

    changes = carry_out(make_plan, snapshot).changes
    return Answer("found", "placed", pane=site.pane.ref, route="placement", seat=seat, changes=changes)
