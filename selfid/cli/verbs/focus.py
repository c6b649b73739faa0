"""`selfid focus`."""

from selfid.cli.declarations import OPERATORS, REPORTS, SEAT, Command
from selfid.cli.output import Output
from selfid.commands.focus import focus


def run(output: Output, seat: str) -> int:
    return output.answer(focus(seat))


COMMAND = Command(
    "focus",
    run,
    "Go to a seat's pane.",
    group=OPERATORS,
    example="selfid focus dev:bob",
    parameters=(SEAT, *REPORTS),
)
