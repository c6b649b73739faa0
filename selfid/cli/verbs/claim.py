"""`selfid claim`."""

from selfid.cli.declarations import FORCE, REPORTS, SEAT, SEATS, Command
from selfid.cli.output import Output
from selfid.commands.claim import claim


def run(output: Output, seat: str, force: bool) -> int:
    return output.answer(claim(seat, force))


COMMAND = Command(
    "claim",
    run,
    "Take my pane for a seat, and report my session to the terminal.",
    group=SEATS,
    example="selfid claim dev:alice",
    parameters=(SEAT, FORCE, *REPORTS),
)
