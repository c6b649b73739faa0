"""`selfid close`."""

import sys
from collections.abc import Sequence

from selfid.cli.declarations import OPERATORS, REPORTS, Argument, Command, Flag, Option
from selfid.cli.output import Output, complain, say
from selfid.commands.close import close
from selfid.errors import NEEDS_REPAIR
from selfid.names import printable


def run(output: Output, seat: str | None, team: str | None, yes: bool) -> int:
    can_ask = sys.stdin.isatty() and sys.stderr.isatty()
    done = close(seat, team, yes or (_ask if can_ask else False))
    if not output.is_text:
        output.data(done)
    for each in done.seats:
        if each.outcome != "closed":
            complain(each.detail)
        elif output.is_text:
            say(f"closed {each.seat} in {each.pane}")
    return 0 if done.is_complete else NEEDS_REPAIR


def _ask(seats: Sequence[str]) -> bool:
    print(printable(f"Close {', '.join(seats)}, and end what runs there? [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


COMMAND = Command(
    "close",
    run,
    "Close a seat's pane, or a team's. They can be resumed.",
    group=OPERATORS,
    example="selfid close --team dev --yes",
    parameters=(
        Argument("seat", "This seat, as team:agent."),
        Option("--team", "TEAM", "Every seat of this team but my own."),
        Flag("--yes", "Do not ask before ending an agent or a team."),
        *REPORTS,
    ),
)
