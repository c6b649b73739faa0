"""`selfid where`."""

from selfid.cli.declarations import ALL_HOSTS, HOST, REPORTS, SEAT, SEATS, Command
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output
from selfid.commands.where import where
from selfid.names import check_seat


def run(output: Output, seat: str, host: str | None, all_hosts: bool) -> int:
    return output.answer(on_hosts(host, all_hosts, where, seat=check_seat(seat)))


COMMAND = Command(
    "where",
    run,
    "Print a seat's pane, checked live.",
    group=SEATS,
    example="selfid where dev:bob --field pane.id",
    parameters=(SEAT, HOST, ALL_HOSTS, *REPORTS),
)
