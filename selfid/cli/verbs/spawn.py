"""`selfid spawn`."""

from selfid.cli.declarations import HOST, REPORTS, SEAT, SPAWN_SCRIPTS, Argument, Command, Option
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output
from selfid.commands.spawn import spawn
from selfid.names import check_seat


def run(output: Output, seat: str, command: list[str], server: str | None, host: str | None) -> int:
    return output.answer(on_hosts(host, False, spawn, seat=check_seat(seat), command=command, server=server))


COMMAND = Command(
    "spawn",
    run,
    "Open a pane, place a seat in it, then run a command there.",
    group=SPAWN_SCRIPTS,
    example="selfid spawn dev:bob -- codex",
    parameters=(
        SEAT,
        Argument("command", "The command to run.", metavar="-- CMD", required=True, many=True),
        Option("--server", "SOCKET", "Open the pane there, not beside mine."),
        HOST,
        *REPORTS,
    ),
)
