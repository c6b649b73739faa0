"""Brings a seat's pane to the front."""

from selfid.commands.where import find_seat
from selfid.config import load
from selfid.model import Answer
from selfid.names import check_seat
from selfid.observe.snapshot import Snapshot
from selfid.seats.site import Site


def focus(seat: str) -> Answer:
    """The answer is that of `where`. Where nobody is attached to the pane's server, its hint says how to attach."""
    snapshot = Snapshot.take(load())
    answer = find_seat(check_seat(seat), snapshot)
    if answer.pane is None:
        return answer
    pane, terminal = Site.of(snapshot, answer.pane).pane, snapshot.panes.terminal(answer.pane.on)
    return answer if terminal.focus(pane) else answer._replace(hint=terminal.attach_hint(pane))
