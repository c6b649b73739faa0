"""Whether a placement still holds, judged against the live world."""

import os
from typing import Literal, NamedTuple

from selfid.decision.facts import Pane
from selfid.names import is_seat
from selfid.observe.snapshot import World
from selfid.observe.tickets import pid_space
from selfid.store.records import FORCED, RELEASED, Placement, Store
from selfid.system.processes import SHELLS, Process
from selfid.terminals import TERMINALS


class Standing(NamedTuple):
    state: Literal["live", "dead", "unreachable"]
    why: str = ""
    pane: Pane | None = None  # where a live one is now, which may be under a new id


def standing(placement: Placement, world: World) -> Standing:
    """Unreachable is not gone: a placement is dead only on the word of its server or of the process table."""
    if placement.pane.terminal not in TERMINALS:
        return Standing("unreachable", f"this selfid has no driver for {placement.pane.terminal}; upgrade it")
    if placement.pid_space != pid_space():
        return _on_the_terminals_word(placement, world)
    processes = world.processes
    if processes.has_ended(placement.root):
        return Standing("dead", "its pane has closed or was started anew")
    if processes.has_ended(placement.occupant):
        return Standing("dead", f"its {placement.agent or 'occupant'} has exited")
    root = processes.get(placement.root.pid)
    if root is None:
        return _on_the_terminals_word(placement, world)
    if pane := _pane_of(root, placement, world):
        return Standing("live", pane=pane)
    if root.tty is None:  # it ignored the hangup
        return Standing("dead", "its pane has closed")
    complaint = world.listing(placement.pane.on).complaint
    return Standing("unreachable", complaint or f"its {placement.pane.terminal} does not list its pane")


def _pane_of(root: Process, placement: Placement, world: World) -> Pane | None:
    """A pane is its root process; its id can change with a move, and its server's address with a rename."""
    pane = world.pane(placement.pane, near=root)
    if pane and world.root(pane) is root:
        return pane
    if not world.listing(placement.pane.on).is_absent:
        return world.pane_rooted_at(placement.pane.on, root)
    found = world.follow(world.origin(root)).pane
    return world.pane(found) if found else None


def _on_the_terminals_word(placement: Placement, world: World) -> Standing:
    """From a sandbox or a container, where the recorded pids name nothing that can be seen."""
    pane = world.pane(placement.pane)
    listing = world.listing(placement.pane.on)
    if pane and world.root_pid(pane) == placement.root.pid:
        if placement.occupant == placement.root:
            return Standing("live", pane=pane)
        front = world.terminal(pane.ref.on).foreground(pane)
        if front and front in (placement.program, placement.agent):
            return Standing("live", pane=pane)
        if front in SHELLS:
            return Standing("unreachable", f"its {placement.agent} is not in front; ask outside the sandbox")
    if listing.fault == "server_gone":
        return Standing("dead", "its server has ended")
    if listing.complete and listing.pid is not None and (pane is None or world.root_pid(pane) != placement.root.pid):
        return Standing("dead", "its pane has closed")
    return Standing("unreachable", listing.complaint or "its processes cannot be seen; ask outside the sandbox")


def holder(pane: Pane, world: World, store: Store) -> Placement | None:
    """The live placement that claims a pane."""
    for placement in store.at(pane.ref, world.root_pid(pane)):
        now = standing(placement, world).pane
        if now and now.ref == pane.ref:
            return placement
    return None


def left_its_label(placement: Placement | None, pane: Pane, world: World) -> bool:
    """Whether the seat's label on this pane was written for an occupant that has since ended."""
    if placement is None or standing(placement, world).state != "dead":
        return False
    capabilities = world.terminal(pane.ref.on).capabilities
    # After a restart ids are reused, and where labels die with their server this one is new.
    if world.processes.has_ended(placement.lifetime) and not capabilities.labels_outlive_server:
        return False
    if capabilities.label_scope == "tab":  # it passes to whichever pane of the tab is left
        return placement.pane.on == pane.ref.on
    return placement.pane == pane.ref or placement.root.pid == world.root_pid(pane)


def seat_on_label(pane: Pane, world: World) -> str | None:
    """The seat that a label names by itself. A title proves nothing, however much it looks like a name."""
    is_title = world.terminal(pane.ref.on).capabilities.label_is_title
    return pane.label if not is_title and is_seat(pane.label) else None


def seat_to_resume(session: str, world: World) -> str | None:
    """The seat that had this session when its occupant ended, unless it has been placed or released since."""
    for placement in world.store.of_session(session):
        return placement.seat if standing(placement, world).state == "dead" else None
    past = world.store.last_with_session(session)
    if past is None:
        return None
    # Placements with no session of their own may have come between, as when it was labelled by mistake.
    seat, history = past.placement.seat, world.store.history(past.placement.seat)
    since = history[history.index(past) :]
    if any(each.cause in (RELEASED, FORCED) or each.placement.session not in (None, session) for each in since):
        return None
    current = world.store.of_seat(seat)
    return seat if current is None or (not current.session and standing(current, world).state == "dead") else None


def program_name(argv: list[str]) -> str:
    """As a terminal names the program in front."""
    return os.path.basename(argv[0]) if argv else ""
