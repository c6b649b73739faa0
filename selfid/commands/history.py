"""The placements that a seat has had."""

from typing import NamedTuple

from selfid.model import PaneRef
from selfid.names import check_seat
from selfid.store.placement import Placement
from selfid.store.records import Store


class HistoryEntry(NamedTuple):
    pane: PaneRef
    session: str | None
    written_at: float
    writer: str
    evidence: str
    ended_at: float | None = None
    ended_by: str | None = None
    cause: str | None = None


class History(NamedTuple):
    seat: str
    history: list[HistoryEntry]


def history(seat: str) -> History:
    """Who placed a seat where, when and why; oldest first."""
    store = Store()
    ended = [
        _entry(past.placement)._replace(ended_at=past.ended_at, ended_by=past.ended_by, cause=past.cause)
        for past in store.history(check_seat(seat))
    ]
    return History(seat, [*ended, *([_entry(own)] if (own := store.of_seat(seat)) else [])])


def _entry(placed: Placement) -> HistoryEntry:
    return HistoryEntry(
        pane=placed.pane,
        session=placed.session,
        written_at=placed.written_at,
        writer=placed.writer,
        evidence=placed.evidence,
    )
