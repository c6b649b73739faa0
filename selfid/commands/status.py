"""The operator's view of all seats."""

from typing import NamedTuple

from selfid.config import load
from selfid.model import MissingHost
from selfid.names import check_seat, is_asked
from selfid.observe.snapshot import Snapshot
from selfid.seats.absent import resumable_names
from selfid.seats.statuses import SeatStatus, statuses
from selfid.seats.survey import blind_spots, not_found, survey

__all__ = ["SeatStatus", "Status", "status"]


class Status(NamedTuple):
    seats: list[SeatStatus]
    unreachable: list[str]  # a line for each server that did not answer
    missing_hosts: tuple[MissingHost, ...] = ()
    unchecked: tuple[str, ...] = ()  # a line for each place that could not be seen
    not_found: str | None = None  # a line, if the seat or the team that was asked for is nowhere
    resumable: tuple[str, ...] = ()  # gone seats whose sessions are known

    @property
    def is_ok(self) -> bool:
        is_whole = not (self.missing_hosts or self.unchecked or self.not_found)
        return is_whole and all(seat.verdict == "ok" for seat in self.seats)


def status(team: str | None = None, seat: str | None = None) -> Status:
    """The status of each seat that is recorded or labelled. It changes nothing."""
    snapshot = Snapshot.take(load(), "running")
    found = survey(snapshot, None if seat is None else check_seat(seat))
    seats = [each for each in statuses(found, snapshot) if is_asked(each.seat, seat, team)]
    lacks_seats = not seats or any(each.verdict == "gone" for each in seats)  # else the history need not be read
    return Status(
        seats=seats,
        unreachable=[listing.complaint for listing in found.unreachable],
        unchecked=tuple(blind_spots(found, snapshot, seat)),
        not_found=not_found(found, seat, team),
        resumable=resumable_names(snapshot, seat, team) if lacks_seats else (),
    )
