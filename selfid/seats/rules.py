"""The guard: who may take which pane, and the writes that seat them there."""

from typing import NamedTuple

from selfid.decision.facts import Pane, ProcessId
from selfid.decision.walk import Client
from selfid.errors import Conflict, TerminalError
from selfid.model import Answer, PaneRef, Session
from selfid.observe import liveness as placements
from selfid.observe.snapshot import World
from selfid.observe.tickets import pid_space
from selfid.seats.plan import Plan
from selfid.store.records import FORCED, GONE, Placement
from selfid.system.processes import Process
from selfid.terminals import TERMINALS


class Site(NamedTuple):
    """A pane with the processes that a placement there hangs on."""

    pane: Pane
    root: Process
    client: Client | None

    @classmethod
    def of(cls, world: World, ref: PaneRef, client: Client | None = None) -> "Site":
        pane = world.pane(ref)
        root = world.root(pane) if pane else None
        if pane is None or root is None:
            cause = f"{ref} has closed, or its processes cannot be seen; name a live pane, outside any sandbox"
            raise TerminalError("pane_unseen", world.listing(ref.on).complaint or cause)
        return cls(pane, root, client)

    @classmethod
    def of_caller(cls, world: World, answer: Answer, client: Client | None) -> "Site":
        """Where the ancestry did not reach the pane, its agent is looked for from outside."""
        assert answer.pane
        site = cls.of(world, answer.pane, client)
        return site if answer.reason == "ancestry" else site._replace(client=world.client_in(site.pane))

    def in_(self, world: World) -> "Site":
        """The same site at a later moment; it fails if the pane has since changed hands."""
        site = Site.of(world, self.pane.ref, self.client)
        if site.root.id != self.root.id or (self.client and world.processes.has_ended(self.client.process.id)):
            raise TerminalError("pane_changed", f"{self.pane.ref} changed hands meanwhile; try again")
        return site


def guard(plan: Plan, seat: str, site: Site, force: bool) -> None:
    """Raise Conflict, or plan the removal of what is in the way."""
    world, here = plan.world, site.pane.ref
    for rival in world.store.at(here, site.root.pid):
        if rival.seat == seat:
            continue
        state, why, pane = placements.standing(rival, world)
        if state == "dead":
            plan.retire(rival, GONE, why)
        elif pane and pane.ref != here:
            plan.record(rival._replace(pane=pane.ref, writer=plan.writer), "its pane has a new id")
        elif force:
            plan.retire(rival, FORCED, f"--force gave the pane to {seat}")
        elif pane or rival.pane == here:
            cure = f"run `selfid release {rival.seat}` first, or add --force"
            raise Conflict(f"{here} is held by {rival.seat}; {cure}")
    own = world.store.of_seat(seat)
    if own and own.root != site.root.id and not force and is_held(own, world):
        raise seat_taken(own)


def is_held(own: Placement, world: World) -> bool:
    """A placement that was only made for a seat moves with it. One that it claimed, or an agent holds, does not."""
    state, _, pane = placements.standing(own, world)
    return state == "unreachable" or (pane is not None and (own.claimed or world.client_in(pane) is not None))


def seat_taken(own: Placement) -> Conflict:
    return Conflict(f"{own.seat} is live in {own.pane}; run `selfid release {own.seat}` first, or add --force")


def settle(plan: Plan, seat: str, site: Site, session: Session | None, why: str, claimed: bool = False) -> None:
    """Plan the label, the placement and the report that put a seat on a site."""
    world, pane = plan.world, site.pane
    own = world.store.of_seat(seat)
    stays = own if own and own.root == site.root.id and not world.processes.has_ended(own.occupant) else None
    occupant = site.client.process if site.client else site.root
    server = world.processes.get(world.server_pid(pane.ref.on))
    wanted = Placement(
        seat,
        pane.ref,
        server.id if server else ProcessId(0, 0),
        site.root.id,
        occupant.id,
        pid_space(),
        placements.program_name(occupant.argv),
        site.client.agent if site.client else None,
        session.id if session else None,
        claimed or bool(stays and stays.claimed),
        plan.writer,
        why,
        0.0,
    )
    if stays and site.client is None:  # a command beside the agent takes nothing from it
        wanted = wanted._replace(occupant=stays.occupant, program=stays.program, agent=stays.agent)
    if stays and stays.occupant == wanted.occupant and wanted.session is None:
        wanted = wanted._replace(session=stays.session)
    plan.label(pane, seat, why)
    if own is None or _substance(own) != _substance(wanted):
        plan.record(wanted, why)
    if session and session.id:
        plan.report(pane, session, seat, f"its session is {session.id}")


def clear_old_labels(plan: Plan, seat: str, site: Site, from_agents: bool = False) -> None:
    """Take the seat's label off its former pane, and off any pane at hand where it is only text.

    Another agent's pane keeps it unless `from_agents`, since that agent may be the seat in truth.
    """
    world = plan.world
    own = world.store.of_seat(seat)
    servers = [site.pane.ref.on, *([own.pane.on] if own and own.pane.terminal in TERMINALS else [])]
    for listing in world.list_all(servers):
        for pane in listing.panes:
            if pane.ref == site.pane.ref or not world.is_labelled(pane, seat):
                continue
            holder = placements.holder(pane, world, world.store)
            was_own = own is not None and (own.pane == pane.ref or own == holder)
            if holder in (None, own) and (was_own or from_agents or world.client_in(pane) is None):
                plan.unlabel(pane, seat, f"the seat is in {site.pane.ref}")


def passes_to(placement: Placement, site: Site) -> bool:
    """Whether the site's agent is the placement's occupant, or the first under the shell that is."""
    held_by_shell = placement.occupant == placement.root
    return site.client is None or held_by_shell or placement.occupant == site.client.process.id


def sweep_leftovers(plan: Plan, site: Site) -> None:
    """Remove what ended occupants left on a pane."""
    for placement in plan.world.store.at(site.pane.ref, site.root.pid):
        state, why, _ = placements.standing(placement, plan.world)
        if state == "dead":
            plan.retire(placement, GONE, why)
            plan.unlabel(site.pane, placement.seat, why)


def _substance(placement: Placement) -> Placement:
    return placement._replace(writer="", evidence="", written_at=0.0)
