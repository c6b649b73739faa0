"""The operator's view of all seats."""

from typing import NamedTuple

from selfid.config import load
from selfid.model import MissingHost
from selfid.names import check_seat
from selfid.observe.snapshot import Snapshot
from selfid.seats.statuses import SeatStatus, statuses
from selfid.seats.survey import survey

__all__ = ["SeatStatus", "Status", "status"]


class Status(NamedTuple):
    seats: list[SeatStatus]
    unreachable: list[str]  # a line for each server that did not answer
    missing_hosts: tuple[MissingHost, ...] = ()

    @property
    def is_ok(self) -> bool:
        return not self.missing_hosts and all(seat.verdict == "ok" for seat in self.seats)


def status(team: str | None = None, seat: str | None = None) -> Status:
    """The status of each seat that is recorded or labelled. It changes nothing."""
    snapshot = Snapshot.take(load(), "running")
    found = survey(snapshot, None if seat is None else check_seat(seat))
    asked = [
        each
        for each in statuses(found, snapshot)
        if seat in (None, each.seat) and (team is None or each.seat.startswith(f"{team}:"))
    ]
    return Status(asked, [listing.complaint for listing in found.unreachable])
