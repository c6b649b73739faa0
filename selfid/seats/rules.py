"""Plans the writes that put a seat in a pane, and those that take it out."""

import os
from typing import Literal

from selfid.model import Session
from selfid.observe.liveness import holder, liveness
from selfid.observe.snapshot import Snapshot
from selfid.observed import HIDDEN, ProcessId
from selfid.seats import guard
from selfid.seats.launches import Launch, launch_to_store
from selfid.seats.plan import Plan
from selfid.seats.site import Site
from selfid.store.placement import Placement
from selfid.system.machine import boot, machine, pid_space
from selfid.terminals import TERMINALS

# From which other panes the seat's label is taken. Another agent's pane keeps it unless "everywhere",
# since that agent may really be the seat. "if moved" saves listing all panes when the record is right.
OldLabels = Literal["if moved", "always", "everywhere"]


def place(
    plan: Plan,
    seat: str,
    site: Site,
    why: str,
    *,
    session: Session | None = None,
    claimed: bool = False,
    launch: Launch | None = None,
    force: bool = False,
    old_labels: OldLabels = "always",
) -> None:
    """Plan all that puts a seat on a site, or raise Conflict. `claimed` says that the seat itself asks."""
    _make_room(plan, seat, site, force)
    if not force:
        check_free_to_move(seat, site, plan.snapshot)
    if old_labels != "if moved":
        _clear_old_labels(plan, seat, site, from_agents=old_labels == "everywhere")
    write_seat(plan, seat, site, why, session=session, claimed=claimed, launch=launch)
    if old_labels == "if moved" and plan.records:
        _clear_old_labels(plan, seat, site, from_agents=False)


def write_seat(
    plan: Plan,
    seat: str,
    site: Site,
    why: str,
    *,
    session: Session | None = None,
    claimed: bool = False,
    launch: Launch | None = None,
) -> None:
    """Plan the label, the placement and the report, with no guard: for a seat that is proven to be there."""
    snapshot = plan.snapshot
    own = snapshot.store.of_seat(seat)
    stays = own if own and own.root == site.root.id and not snapshot.processes.has_ended(own.occupant) else None
    occupant = site.client.process if site.client else site.root
    server = snapshot.panes.server_process(site.pane)
    wanted = Placement(
        seat=seat,
        pane=site.pane.ref,
        server=server.id if server else ProcessId(0, 0, boot()),
        root=site.root.id,
        occupant=occupant.id,
        pid_space=pid_space(),
        program="" if occupant.argv is HIDDEN else os.path.basename(occupant.argv[0]),  # as a terminal names it
        agent=site.client.agent if site.client else None,
        session=session.id if session else None,
        claimed=claimed or bool(stays and stays.claimed),
        writer=plan.writer,
        evidence=why,
        written_at=0.0,
        machine=machine(),
        launch=launch.stored if launch else launch_to_store(site, stays, snapshot.processes),
    )
    if stays and site.client is None:  # a command that runs beside the agent does not replace it
        wanted = wanted._replace(occupant=stays.occupant, program=stays.program, agent=stays.agent)
    if stays and stays.occupant == wanted.occupant and wanted.session is None:
        wanted = wanted._replace(session=stays.session)
    if own and own.root == site.root.id and wanted.occupant != wanted.root:
        wanted = wanted._replace(from_shell=own.from_shell or own.occupant == own.root)
    plan.label(site.pane, seat, why)
    if own is None or _without_authorship(own) != _without_authorship(wanted):
        plan.record(wanted, why)
    if session and session.id:
        plan.report(site.pane, session, seat, f"its session is {session.id}")


def check_free_to_move(seat: str, site: Site | None, snapshot: Snapshot) -> None:
    """Raise Conflict if the seat is held in another pane than the site's."""
    own = snapshot.store.of_seat(seat)
    if own and own.root != (site and site.root.id):
        now = liveness(own, snapshot)
        if guard.is_held(own, now, has_agent=bool(now.pane and snapshot.occupants.client_in(now.pane))):
            raise guard.seat_taken(own)


def sweep_leftovers(plan: Plan, site: Site) -> None:
    """Remove what ended occupants left on a pane."""
    for placement in plan.snapshot.store.at(site.pane.ref, site.root.pid):
        now = liveness(placement, plan.snapshot)
        if now.state == "dead":
            plan.retire(placement, "gone", now.why)
            plan.unlabel(site.pane, placement.seat, now.why)


def _make_room(plan: Plan, seat: str, site: Site, force: bool) -> None:
    rivals = (each for each in plan.snapshot.store.at(site.pane.ref, site.root.pid) if each.seat != seat)
    for rival in rivals:
        now = liveness(rival, plan.snapshot)
        match guard.fate_of_rival(rival, now, site.pane.ref, force=force):
            case "retire":
                plan.retire(rival, "gone", now.why)
            case "follow its pane" if now.pane:
                plan.record(rival._replace(pane=now.pane.ref, writer=plan.writer), "its pane has a new id")
            case "evict":
                plan.retire(rival, "forced", f"--force gave the pane to {seat}")


def _clear_old_labels(plan: Plan, seat: str, site: Site, *, from_agents: bool) -> None:
    """Take the seat's label off its former pane, and off other panes of these servers that no seat holds."""
    snapshot = plan.snapshot
    own = snapshot.store.of_seat(seat)
    servers = [site.pane.ref.on, *([own.pane.on] if own and own.pane.terminal in TERMINALS else [])]
    for listing in snapshot.panes.listings(servers):
        for pane in listing.panes:
            if pane.ref == site.pane.ref or not snapshot.panes.has_label(pane, seat):
                continue
            held_by = holder(pane, snapshot)
            was_own = own is not None and (own.pane == pane.ref or own == held_by)
            if held_by in (None, own) and (was_own or from_agents or snapshot.occupants.client_in(pane) is None):
                plan.unlabel(pane, seat, f"the seat is in {site.pane.ref}")


def _without_authorship(placement: Placement) -> Placement:
    return placement._replace(writer="", evidence="", written_at=0.0)
