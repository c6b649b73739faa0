"""`selfid label`."""

from selfid.cli.declarations import FORCE, HOST, REPORTS, SEAT, SPAWN_SCRIPTS, Command, Option
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output
from selfid.commands.label import label
from selfid.names import check_seat
from selfid.remote.references import split_pane


def run(output: Output, seat: str, pane: str, force: bool, host: str | None) -> int:
    pane, host = split_pane(pane, host)
    return output.answer(on_hosts(host, False, label, seat=check_seat(seat), pane=pane, force=force))


COMMAND = Command(
    "label",
    run,
    "Place a seat in a pane, from outside it.",
    group=SPAWN_SCRIPTS,
    example="selfid label dev:bob --pane %3",
    parameters=(
        SEAT,
        Option("--pane", "PANE", "As `whoami` prints it, or its id alone, such as %3.", required=True),
        FORCE,
        HOST,
        *REPORTS,
    ),
)
