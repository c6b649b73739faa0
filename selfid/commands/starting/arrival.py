"""Waits for new panes' agents to show their sessions, and records them. So a seat can be resumed without any hook."""

import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Literal

from selfid.errors import TerminalError
from selfid.model import Session
from selfid.observe.liveness import other_seat_with
from selfid.observe.sessions import sessions_shown
from selfid.observe.snapshot import Snapshot
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import write_seat
from selfid.seats.site import Site

Arrival = Literal["arrived", "ended", "not yet"]

PAUSE_SECONDS = 0.15


def await_agents(sites: Mapping[str, Site], writer: str, seconds: float, snapshot: Snapshot) -> dict[str, Arrival]:
    """By seat. An agent that asks a question at its start has no session until a person answers."""
    arrivals: dict[str, Arrival] = dict.fromkeys(sites, "not yet")
    give_up = time.monotonic() + seconds
    while "not yet" in arrivals.values() and time.monotonic() < give_up:
        time.sleep(PAUSE_SECONDS)
        snapshot = snapshot.later()
        for seat in [seat for seat, arrival in arrivals.items() if arrival == "not yet"]:
            if snapshot.processes.has_ended(sites[seat].root.id):
                arrivals[seat] = "ended"
            elif record_session(seat, sites[seat], writer, snapshot):
                arrivals[seat] = "arrived"
    return arrivals


def record_session(seat: str, site: Site, writer: str, snapshot: Snapshot) -> bool:
    """Whether the agent in the seat's pane is proven to show a session, which is then the recorded one."""
    own, pane = snapshot.store.of_seat(seat), snapshot.panes.get(site.pane.ref)
    client = snapshot.occupants.client_in(pane) if pane else None
    if own is None or client is None or not site._replace(client=client).inherits(own):
        return False
    session = sessions_shown(snapshot, [own.session]).get(site.pane.ref)
    if session and (session.id == own.session or not other_seat_with(session, seat, snapshot)):
        with suppress(TerminalError):  # it has just ended
            carry_out(partial(_recording, seat, site._replace(client=client), session, writer), snapshot)
            return True
    return False


def _recording(seat: str, site: Site, session: Session, writer: str, snapshot: Snapshot) -> Plan:
    plan, own = Plan(snapshot, writer), snapshot.store.of_seat(seat)
    if own and own.root == site.root.id:
        write_seat(plan, seat, site.as_of(snapshot), "the client there shows its session", session=session)
    return plan
