"""The seats that have lost their pane, each with the placement from which it can be brought back."""

from selfid.names import is_asked
from selfid.observe.liveness import liveness
from selfid.observe.snapshot import Snapshot
from selfid.store.placement import GONE, RESUMABLE, Placement
from selfid.store.records import Store


def absent_seats(snapshot: Snapshot, seat: str | None = None, team: str | None = None) -> list[Placement]:
    """Those that the name or the team asks for, or all that are gone; in the order in which they first came."""
    store = snapshot.store
    # A closed seat comes back only by the name by which it was closed: its own, or its team's.
    causes = RESUMABLE if seat else (*GONE, "closed with its team") if team else GONE
    placed = {each.seat: each for each in store.all()}
    retired = [past.placement for past in store.last_endings(seat) if past.cause in causes]
    found = [each for each in retired if each.seat not in placed and is_asked(each.seat, seat, team)]
    asked = (each for each in placed.values() if is_asked(each.seat, seat, team))
    found += [each for each in asked if liveness(each, snapshot).state == "dead"]
    return sorted(found, key=lambda each: each.root.started)


def resumable_names(snapshot: Snapshot, seat: str | None = None, team: str | None = None) -> tuple[str, ...]:
    return tuple(sorted(each.seat for each in absent_seats(snapshot, seat, team) if each.session))


def retired_seat(store: Store, seat: str) -> Placement | None:
    """The last placement of a seat that is no longer placed, unless the seat was given up."""
    past = None if store.of_seat(seat) else next(iter(store.last_endings(seat)), None)
    return past.placement if past and past.cause in RESUMABLE else None
