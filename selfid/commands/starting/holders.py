"""Finds out whether a session is live somewhere, so that it is never started twice."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from selfid import agents
from selfid.model import PaneRef, Session
from selfid.observe.liveness import liveness
from selfid.observe.sessions import sessions_shown
from selfid.observe.snapshot import Snapshot
from selfid.observed import HIDDEN, Pane
from selfid.system.processes import Process

RESTORING_SECONDS = 8  # for a restored pane's shell to start, and then the agent that its terminal types there
PAUSE_SECONDS = 0.2


class Holder(NamedTuple):
    where: str
    shown: tuple[PaneRef, Session] | None = None  # the one pane that is proven to show it


def settled_holder(agent: str, session: str, give_up: float, snapshot: Snapshot) -> Holder | None:
    """An agent may still be ending after its server, or be starting because its terminal resumes it."""
    while True:
        snapshot = snapshot.later()
        holder = _holder(agent, session, snapshot)
        is_settled = holder.shown if holder else not _is_being_restored(session, snapshot)
        if is_settled or time.monotonic() > give_up:
            return holder
        time.sleep(PAUSE_SECONDS)


def placeholders(session: str, snapshot: Snapshot) -> list[Pane]:
    """Panes that a terminal has restored for the session, and in which it has not started anything yet."""
    panes = (pane for pane in _restored_panes(session, snapshot) if snapshot.panes.root_pid(pane) is None)
    return [pane for pane in panes if not snapshot.panes.listing_with_roots(pane.ref.on).fault]


def _holder(agent: str, session: str, snapshot: Snapshot) -> Holder | None:
    shown = sessions_shown(snapshot, [session])
    if panes := [(ref, each) for ref, each in shown.items() if each.id == session]:
        return Holder(", ".join(str(ref) for ref, _ in panes), panes[0] if len(panes) == 1 else None)
    if process := next(iter(_runners(agent, session, shown, snapshot)), None):
        return Holder(f"process {process.pid}")
    others = (each for each in snapshot.store.of_session(session) if liveness(each, snapshot).state != "dead")
    return next((Holder(f"the seat {each.seat}") for each in others), None)


def _runners(agent: str, session: str, shown: Mapping[PaneRef, Session], snapshot: Snapshot) -> list[Process]:
    """In any terminal or none. A client's arguments count unless it is known to have moved on."""
    driver = agents.driver(agent)

    def may_run_it(process: Process) -> bool:
        if own := driver.session_under(process, {}):
            return own == session
        return process.arguments is not HIDDEN and any(word.endswith(session) for word in process.arguments)

    suspects = [*filter(may_run_it, snapshot.processes.of_agent(agent))]
    suspects += snapshot.surroundings.finder(agent).clients_of(session)
    return [each for each in suspects if driver.role(each) and snapshot.occupants.pane_owned_by(each) not in shown]


def _restored_panes(session: str, snapshot: Snapshot) -> list[Pane]:
    panes = (pane for pane in snapshot.servers.panes if pane.session == session)
    return [pane for pane in panes if snapshot.panes.terminal(pane.ref.on).capabilities.labels_outlive_server]


def _is_being_restored(session: str, snapshot: Snapshot) -> bool:
    roots = map(snapshot.panes.root, _restored_panes(session, snapshot))
    return any(root and time.time() - root.created < RESTORING_SECONDS for root in roots)
