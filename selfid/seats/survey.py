"""Finds every seat that is recorded, labelled or resumed, and the pane where each is proven to be."""

from collections import defaultdict
from typing import NamedTuple

from selfid.agents.sandboxes import allow_send_cure
from selfid.model import PaneRef, Session
from selfid.names import is_asked
from selfid.observe.gather import is_sandboxed
from selfid.observe.liveness import Liveness, left_its_label, liveness, pane_of_its_shell, seat_on_label, seat_to_resume
from selfid.observe.sessions import sessions_shown
from selfid.observe.snapshot import Snapshot
from selfid.observed import Listing, Pane
from selfid.seats.site import Site
from selfid.store.placement import Placement


class Seat(NamedTuple):
    """All that is known of one seat."""

    name: str
    placement: Placement | None
    liveness: Liveness | None  # of the placement
    labelled: list[Pane]
    site: Site | None = None  # where it is proven to be
    evidence: str = ""  # for the site
    by_label_alone: bool = False  # and the agent there, whose session cannot be told, may be another seat


class Survey(NamedTuple):
    seats: list[Seat]
    sessions: dict[PaneRef, Session]  # what each pane's client really shows
    unreachable: list[Listing]

    @property
    def taken(self) -> set[PaneRef]:
        return {seat.site.pane.ref for seat in self.seats if seat.site}


def survey(snapshot: Snapshot, asked: str | None = None) -> Survey:
    """`asked` is a seat to look for even where labels are titles."""
    recorded = {placement.seat: placement for placement in snapshot.store.all()}
    listings = [snapshot.panes.listing_with_roots(listing.server) for listing in snapshot.servers.listings]
    sessions = sessions_shown(snapshot, (placement.session for placement in recorded.values()))
    resumed = _resumed_seats(snapshot, sessions)
    labelled = _labelled_panes(snapshot, [*recorded, *resumed, *([asked] if asked else [])])
    seats = [
        Seat(name, own := recorded.get(name), liveness(own, snapshot) if own else None, labelled.get(name, []))
        for name in sorted({*recorded, *resumed, *labelled})
    ]
    unreachable = [listing for listing in listings if listing.may_hide_seats]
    found = Survey(_with_sites(snapshot, seats, resumed, sessions), sessions, unreachable)
    taken = found.taken
    # An unrecorded name that is only a label on another seat's pane is that seat's fault, not a seat of its own.
    real = [s for s in found.seats if s.placement or s.site or any(pane.ref not in taken for pane in s.labelled)]
    return found._replace(seats=real)


def blind_spots(found: Survey, snapshot: Snapshot, seat: str | None) -> list[str]:
    """Where further seats could be, unless the one seat that was asked for has been found."""
    if any(each.name == seat for each in found.seats):
        return []
    causes = [listing.complaint for listing in found.unreachable]
    if is_sandboxed(snapshot):
        causes.append(f"this runs in a sandbox; {allow_send_cure()}")
    return [f"seats may be hidden: {cause}" for cause in causes]


def not_found(found: Survey, seat: str | None, team: str | None = None) -> str | None:
    """A line saying so, if the seat or the team that was asked for is not in the survey."""
    if (seat is None and team is None) or any(is_asked(each.name, seat, team) for each in found.seats):
        return None
    asked = " in ".join(filter(None, [seat, None if team is None else f"the team {team}"]))
    return f"{asked} was not found; `selfid status` lists the seats"


def current_labels(seat: Seat, snapshot: Snapshot) -> list[Pane]:
    """The panes with the seat's label, without those where it is left over from an occupant that has ended."""
    return [pane for pane in seat.labelled if not left_its_label(seat.name, seat.placement, pane, snapshot)]


def _resumed_seats(snapshot: Snapshot, sessions: dict[PaneRef, Session]) -> dict[str, list[PaneRef]]:
    panes: dict[str, list[PaneRef]] = defaultdict(list)
    for ref, session in sessions.items():
        if seat := seat_to_resume(session.id or "", snapshot):
            panes[seat].append(ref)
    return panes


def _labelled_panes(snapshot: Snapshot, known: list[str]) -> dict[str, list[Pane]]:
    panes: dict[str, list[Pane]] = defaultdict(list)
    for listing in snapshot.servers.listings:
        terminal = snapshot.panes.terminal(listing.server)
        names = {terminal.stored_form(name): name for name in known} if listing.panes else {}
        for pane in listing.panes:
            if name := names.get(pane.label) or seat_on_label(pane, snapshot):
                panes[name].append(pane)
    return panes


def _with_sites(
    snapshot: Snapshot, seats: list[Seat], resumed: dict[str, list[PaneRef]], sessions: dict[PaneRef, Session]
) -> list[Seat]:
    """Hand out the panes by strength of evidence: live occupants, sessions, a shell's next agent, and labels."""
    found: dict[str, Seat] = {}
    taken: set[PaneRef] = set()

    def give(seat: Seat, panes: list[Pane], evidence: str, *, by_label: bool = False) -> None:
        free = [pane for pane in panes if pane.ref not in taken]
        if seat.name not in found and len(free) == 1 and (root := snapshot.panes.root(free[0])):
            site = Site(free[0], root, snapshot.occupants.client_in(free[0]))
            is_doubtful = by_label and site.client is not None and site.pane.ref not in sessions
            found[seat.name] = seat._replace(site=site, evidence=evidence, by_label_alone=is_doubtful)
            taken.add(site.pane.ref)

    for seat in seats:
        if seat.liveness and seat.liveness.pane:
            give(seat, [seat.liveness.pane], "its recorded occupant lives there")
    unplaced = [seat for seat in seats if seat.liveness is None or seat.liveness.state == "dead"]
    for seat in unplaced:
        panes = [pane for ref in resumed.get(seat.name, []) if (pane := snapshot.panes.get(ref))]
        give(seat, panes, "the client there shows its session")
    for seat in unplaced:
        pane = pane_of_its_shell(seat.placement, snapshot) if seat.placement else None
        if pane and snapshot.occupants.client_in(pane):
            give(seat, [pane], "the shell that held it has started another agent")
    for seat in unplaced:
        panes = current_labels(seat, snapshot)
        if all(snapshot.panes.listing_with_roots(pane.ref.on).complete for pane in panes):
            give(seat, panes, "it is the one free pane with its label", by_label=True)
    return [found.get(seat.name, seat) for seat in seats]
