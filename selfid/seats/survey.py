"""Finds every seat that is recorded, labelled or resumed, and the pane where each is proven to be."""

from collections import defaultdict
from typing import NamedTuple

from selfid import agents
from selfid.decision.facts import Listing, Pane
from selfid.model import PaneRef, Session
from selfid.observe import liveness as placements
from selfid.observe.gather import shown
from selfid.observe.liveness import Standing
from selfid.observe.snapshot import World
from selfid.seats.rules import Site
from selfid.store.records import Placement


class Seat(NamedTuple):
    """All that is known of one seat."""

    name: str
    placement: Placement | None
    standing: Standing | None
    labelled: list[Pane]
    site: Site | None = None  # where it is proven to be
    evidence: str = ""


class Roll(NamedTuple):
    seats: list[Seat]
    sessions: dict[PaneRef, Session]  # what each pane's client really shows
    unreachable: list[Listing]


def take_roll(world: World, asked: str | None = None) -> Roll:
    """`asked` is a seat to look for even where labels are titles."""
    recorded = {placement.seat: placement for placement in world.store.all()}
    world.add_running_servers()
    world.read_roots(world.panes())
    sessions = sessions_shown(world, list(recorded.values()))
    resumed = _resumed_seats(world, sessions)
    labelled: dict[str, list[Pane]] = defaultdict(list)
    known = [*recorded, *resumed, *([asked] if asked else [])]
    for listing in world.listings():
        names = {world.terminal(listing.server).stored_form(name): name for name in known} if listing.panes else {}
        for pane in listing.panes:
            if name := names.get(pane.label) or placements.seat_on_label(pane, world):
                labelled[name].append(pane)

    seats = []
    for name in sorted({*recorded, *resumed, *labelled}):
        placement = recorded.get(name)
        seats.append(
            Seat(name, placement, placements.standing(placement, world) if placement else None, labelled[name])
        )
    seats = _find_sites(world, seats, resumed)
    taken = {seat.site.pane.ref for seat in seats if seat.site}
    # A stranger's label on a seat's pane is that seat's trouble, not a seat of its own.
    seats = [s for s in seats if s.placement or s.site or any(pane.ref not in taken for pane in s.labelled)]
    unreachable = [listing for listing in world.listings() if listing.may_hide_seats]
    return Roll(seats, sessions, unreachable)


def sessions_shown(world: World, recorded: list[Placement]) -> dict[PaneRef, Session]:
    """The session of each pane's client, where exactly one is proven.

    The store and the terminal's own map only suggest ids; the resolver has to find each one's client.
    """
    clients = {pane.ref: client for pane in world.panes() if (client := world.client_in(pane))}
    proven: dict[PaneRef, list[Session]] = defaultdict(list)
    unsettled = set()
    for ref, (agent, process, headless) in clients.items():
        if session := agents.driver(agent).session_under(process, {}):
            proven[ref].append(Session(agent, session, "headless" if headless else "foreground"))
        else:
            unsettled.add(agent)
    suggested = {pane.session for pane in world.panes()} | {placement.session or "" for placement in recorded}
    suggested -= {session.id for found in proven.values() for session in found}
    for agent in unsettled:
        for session in sorted({*agents.driver(agent).hosted_sessions(world), *suggested}):
            answer = shown(world, agent, session)
            if answer.pane and answer.session:
                proven[answer.pane].append(answer.session)
    return {ref: found[0] for ref, found in proven.items() if len(found) == 1}


def _resumed_seats(world: World, sessions: dict[PaneRef, Session]) -> dict[str, list[PaneRef]]:
    panes: dict[str, list[PaneRef]] = defaultdict(list)
    for ref, session in sessions.items():
        if seat := placements.seat_to_resume(session.id or "", world):
            panes[seat].append(ref)
    return panes


def _find_sites(world: World, seats: list[Seat], resumed: dict[str, list[PaneRef]]) -> list[Seat]:
    """Hand out the panes by strength of evidence: live occupants, then sessions, then labels."""
    found: dict[str, Seat] = {}
    taken: set[PaneRef] = set()

    def give(seat: Seat, panes: list[Pane], evidence: str) -> None:
        free = [pane for pane in panes if pane.ref not in taken]
        if seat.name not in found and len(free) == 1 and (root := world.root(free[0])):
            found[seat.name] = seat._replace(site=Site(free[0], root, world.client_in(free[0])), evidence=evidence)
            taken.add(free[0].ref)

    for seat in seats:
        if seat.standing and seat.standing.pane:
            give(seat, [seat.standing.pane], "its recorded occupant lives there")
    unplaced = [seat for seat in seats if seat.standing is None or seat.standing.state == "dead"]
    for seat in unplaced:
        panes = [pane for ref in resumed.get(seat.name, []) if (pane := world.pane(ref))]
        give(seat, panes, "the client there shows its session")
    for seat in unplaced:
        panes = standing_labels(world, seat)
        if all(world.listing(pane.ref.on).complete for pane in panes):
            give(seat, panes, "it is the one free pane with its label")
    return [found.get(seat.name, seat) for seat in seats]


def standing_labels(world: World, seat: Seat) -> list[Pane]:
    return [pane for pane in seat.labelled if not placements.left_its_label(seat.placement, pane, world)]
