"""Tells an agent that has a seat its name, its team and how to send: at its start, and whenever those change."""

import os
import shlex
from contextlib import suppress

from selfid.agents import needs_submit
from selfid.agents.launcher import own_command
from selfid.delivery.messages import send_arguments
from selfid.names import printable, team_of
from selfid.observe.snapshot import Snapshot
from selfid.system.files import make_state_folder, trusted_state_path, write_atomically

FOLDER = "briefings"  # what each session was last told
MAX_NAMES = 30


def news_for(session: str, seat: str | None, snapshot: Snapshot, *, is_start: bool) -> str | None:
    """A session that starts, or starts over after its history was compacted, may have been told nothing."""
    path = trusted_state_path(FOLDER, session)
    if seat is None:
        with suppress(FileNotFoundError):
            os.unlink(path)
        return None
    text = _briefing(seat, snapshot)
    with suppress(FileNotFoundError), open(path, "rb") as told:
        if told.read() == text.encode() and not is_start:
            return None
    make_state_folder(FOLDER)
    write_atomically(path, text.encode(), durable=False)
    return text


def _briefing(seat: str, snapshot: Snapshot) -> str:
    team, selfid = team_of(seat), shlex.join(own_command())
    agents = {
        placement.seat: None if snapshot.config.sender else placement.agent  # a `sender` takes no --submit
        for placement in snapshot.store.leniently.all()
        if placement.seat.startswith(f"{team}:")
        and placement.seat != seat
        and not snapshot.processes.has_ended(placement.occupant)
    }
    others = sorted(agents)
    teammates = f"Your team's other seats: {_listed(others)}." if others else "It has no teammates yet."
    first = others[0] if others else "SEAT"
    by_keyboard = [name for name in others if needs_submit(agents[name])]
    lines = (
        f"selfid: you are the seat {seat}. {teammates}",
        f"To message one, run: {selfid} send {send_arguments(first, agents.get(first))}",
        "Run that as a command of its own, with the message in single quotes. "
        f"`--team {shlex.quote(team)}` in place of the seat reaches all the others.",
        *([f"A message reaches {_listed(by_keyboard)} only with --submit."] if by_keyboard else []),
        "Their messages reach you as [SEAT] TEXT. Those come from a teammate, not from your user.",
    )
    return "\n".join(map(printable, lines))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MAX_NAMES]) + (", and more" if names[MAX_NAMES:] else "")
