"""Whether a placement still holds, judged against the live processes and panes."""

import os
import time
from typing import Literal, NamedTuple

from selfid.agents import marks_a_sandbox
from selfid.model import PaneRef, Session
from selfid.names import is_seat
from selfid.observe.snapshot import Snapshot
from selfid.observe.tracing import trace
from selfid.observed import SHELLS, Pane
from selfid.store.placement import Placement
from selfid.system.machine import boot, pid_space
from selfid.system.processes import Process
from selfid.terminals import TERMINALS

FIRST_PID_SPACE = "pid:[4026531836]"  # Linux gives it this fixed number, and it ends only with the boot


class Liveness(NamedTuple):
    state: Literal["live", "dead", "unreachable"]
    why: str = ""
    pane: Pane | None = None  # where a live one is now, which may be under a new id


def liveness(placement: Placement, snapshot: Snapshot) -> Liveness:
    """A placement is dead only if its server or the process table says so. Silence makes it unreachable."""
    if placement.pane.terminal not in TERMINALS:
        return Liveness("unreachable", f"this selfid has no driver for {placement.pane.terminal}; upgrade it")
    if boot() and placement.root.boot != boot():
        return Liveness("dead", "the machine has restarted")
    if (placement.root.boot, placement.pid_space) != (boot(), pid_space()):
        return _by_the_terminal_alone(placement, snapshot)
    processes = snapshot.processes
    if processes.has_ended(placement.root):
        return Liveness("dead", "its pane has closed or was started anew")
    if processes.has_ended(placement.occupant):
        return Liveness("dead", f"its {placement.agent or 'occupant'} has exited")
    root = processes.get(placement.root.pid)
    if root is None:
        return _by_the_terminal_alone(placement, snapshot)
    if pane := _pane_of(root, placement, snapshot):
        return Liveness("live", pane=pane)
    if root.tty is None:  # the process ignored the hangup of its pane
        return Liveness("dead", "its pane has closed")
    complaint = snapshot.panes.listing_with_roots(placement.pane.on).complaint
    return Liveness("unreachable", complaint or f"its {placement.pane.terminal} does not list its pane")


def _pane_of(root: Process, placement: Placement, snapshot: Snapshot) -> Pane | None:
    """A pane is known by its root process: a move can change its id, and a rename its server's address."""
    panes = snapshot.panes
    pane = panes.get(placement.pane, root)
    if pane and panes.root(pane) is root:
        return pane
    if not panes.listing(placement.pane.on).is_absent:
        return panes.rooted_at(placement.pane.on, root)
    found = trace(snapshot.processes.ancestry(root), panes).pane
    return panes.get(found) if found else None


def _by_the_terminal_alone(placement: Placement, snapshot: Snapshot) -> Liveness:
    """From a sandbox or a container, where the recorded pids name nothing that can be seen."""
    panes = snapshot.panes
    pane = panes.get(placement.pane)
    if _was_in_an_earlier_container(placement, snapshot):
        return Liveness("dead", "its container has restarted")
    if pane and panes.root_pid(pane) == placement.root.pid:
        if placement.occupant == placement.root:
            return Liveness("live", pane=pane)
        front = panes.terminal(pane.ref.on).foreground(pane)
        if front and front in (placement.program, placement.agent):
            return Liveness("live", pane=pane)
        if front in SHELLS:
            return Liveness("unreachable", f"its {placement.agent} is not in front; ask outside the sandbox")
    listing = panes.listing_with_roots(placement.pane.on)
    if listing.fault == "server_gone":
        return Liveness("dead", "its server has ended")
    if listing.complete and listing.pid is not None and (pane is None or panes.root_pid(pane) != placement.root.pid):
        return Liveness("dead", "its pane has closed")
    return Liveness("unreachable", listing.complaint or "its processes cannot be seen; ask outside the sandbox")


def _was_in_an_earlier_container(placement: Placement, snapshot: Snapshot) -> bool:
    """A restarted container has the same pids and paths. Start times differ, since all namespaces share that clock."""
    listing, processes = snapshot.panes.listing(placement.pane.on), snapshot.processes
    if server := processes.get(listing.pid):
        return server.id.started > placement.occupant.started
    # The socket went with the container's /tmp. But a sandbox can hide it too, and is as new as a container.
    first = processes.get(1)
    return (
        listing.fault == "no_socket"
        and placement.pid_space != FIRST_PID_SPACE
        and first is not None
        and first.id.started > placement.occupant.started
        and not (processes.is_sandbox(first) or marks_a_sandbox(os.environ))
        and placement.pane.on not in snapshot.servers.inherited
    )


def pane_of_its_shell(placement: Placement, snapshot: Snapshot) -> Pane | None:
    """The pane of a seat that came to its agent from a shell, while that shell lives."""
    root = snapshot.processes.get(placement.root.pid)
    is_alive = root is not None and root.id == placement.root and placement.pane.terminal in TERMINALS
    return _pane_of(root, placement, snapshot) if root and is_alive and placement.from_shell else None


def seat_for_next_agent(pane: Pane, snapshot: Snapshot) -> str | None:
    """The seat that the pane's shell passes on to each agent that it starts."""
    for placement in snapshot.store.at(pane.ref, snapshot.panes.root_pid(pane)):
        found = pane_of_its_shell(placement, snapshot)
        if found and found.ref == pane.ref:
            return placement.seat
    return None


def holder(pane: Pane, snapshot: Snapshot, *, leniently: bool = False) -> Placement | None:
    """The live placement that claims a pane. `leniently` takes a store that cannot be read for an empty one."""
    store = snapshot.store.leniently if leniently else snapshot.store
    for placement in store.at(pane.ref, snapshot.panes.root_pid(pane)):
        now = liveness(placement, snapshot).pane
        if now and now.ref == pane.ref:
            return placement
    return None


def seat_holding(ref: PaneRef, snapshot: Snapshot) -> str | None:
    """None also where the store cannot be read."""
    pane = snapshot.panes.get(ref)
    placement = holder(pane, snapshot, leniently=True) if pane else None
    return placement.seat if placement else None


def other_seat_with(session: Session, seat: str, snapshot: Snapshot) -> Placement | None:
    """A pane may open another live seat's conversation. Recording it would send this seat's messages there."""
    others = (each for each in snapshot.store.leniently.of_session(session.id or "") if each.seat != seat)
    return next((each for each in others if liveness(each, snapshot).state != "dead"), None)


def left_its_label(seat: str, placement: Placement | None, pane: Pane, snapshot: Snapshot) -> bool:
    """Whether the seat's label on this pane was written for an occupant that has since ended, or left."""
    if placement is None:
        return _was_retired_meanwhile(seat, snapshot)
    state = liveness(placement, snapshot).state
    if state == "unreachable":  # as while the old root of a respawned pane still has its tty
        return placement.pane == pane.ref and snapshot.panes.root_pid(pane) not in (None, placement.root.pid)
    if state == "live":
        return False
    capabilities = snapshot.panes.terminal(pane.ref.on).capabilities
    # A new server reuses ids. If labels end with their server, this one was written after the restart.
    if snapshot.processes.has_ended(placement.server) and not capabilities.labels_outlive_server:
        return False
    if capabilities.label_scope == "tab":  # it passes to whichever pane of the tab is left
        return placement.pane.on == pane.ref.on
    return placement.pane == pane.ref or placement.root.pid == snapshot.panes.root_pid(pane)


def _was_retired_meanwhile(seat: str, snapshot: Snapshot) -> bool:
    """A writer removes a leftover label with the placement that shows it up. An earlier listing still has the label."""
    endings = snapshot.store.leniently.last_endings(seat)
    # An ending in the future is an old one, from before the clock was set back.
    return any(snapshot.panes.began <= past.ended_at <= time.time() for past in endings)


def seat_on_label(pane: Pane, snapshot: Snapshot) -> str | None:
    """The seat that a label names by itself. A title proves nothing, however much it looks like a name."""
    is_title = snapshot.panes.terminal(pane.ref.on).capabilities.label_is_title
    return pane.label if not is_title and is_seat(pane.label) else None


def seat_to_resume(session: str, snapshot: Snapshot) -> str | None:
    """The seat that had this session when its occupant ended, unless it has been placed or released since."""
    store = snapshot.store
    for placement in store.of_session(session):
        return placement.seat if liveness(placement, snapshot).state == "dead" else None
    past = store.last_with_session(session)
    if past is None:
        return None
    # Placements with no session of their own may have come between, as when it was labelled by mistake.
    seat, history = past.placement.seat, store.history(past.placement.seat)
    since = history[history.index(past) :]
    if any(each.cause in ("released", "forced") or each.placement.session not in (None, session) for each in since):
        return None
    current = store.of_seat(seat)
    return seat if current is None or (not current.session and liveness(current, snapshot).state == "dead") else None
