"""`selfid release`."""

from selfid.cli.declarations import REPORTS, SEATS, Argument, Command
from selfid.cli.output import Output, complain
from selfid.commands.release import release


def run(output: Output, seat: str | None) -> int:
    changes = release(seat)
    if not output.is_text:
        output.data({"changes": changes})
    elif not changes:
        complain("there was nothing to release")
    return 0


COMMAND = Command(
    "release",
    run,
    "Give up a seat's pane.",
    group=SEATS,
    example="selfid release dev:alice",
    parameters=(Argument("seat", "A seat, as team:agent. If left out, the one in my pane."), *REPORTS),
)
