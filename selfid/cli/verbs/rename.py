"""`selfid rename`."""

from selfid.cli.declarations import OPERATORS, REPORTS, Argument, Command
from selfid.cli.output import Output, complain_of_failures
from selfid.commands.rename import rename


def run(output: Output, old: str, new: str) -> int:
    changes = rename(old, new)
    if not output.is_text:
        output.data({"changes": changes})
    complain_of_failures(changes)
    return 0


COMMAND = Command(
    "rename",
    run,
    "Give a seat another name.",
    group=OPERATORS,
    example="selfid rename dev:bob dev:reviewer",
    parameters=(
        Argument("old", "The seat's name, as team:agent.", required=True),
        Argument("new", "Its new name, as team:agent.", required=True),
        *REPORTS,
    ),
)
