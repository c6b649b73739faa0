"""`selfid env`."""

from selfid.cli.declarations import REPORTS, SEATS, Argument, Command, Option
from selfid.cli.output import Output, complain
from selfid.commands.env import env
from selfid.commands.init import assignments


def run(output: Output, seat: str | None, shell: str | None) -> int:
    corrections = env(seat)
    if output.is_text:
        print(assignments(corrections.variables, shell), end="")
    else:
        output.data(corrections)
    if corrections.hint:
        complain(corrections.hint)
    return 0


COMMAND = Command(
    "env",
    run,
    "Print the terminal variables, corrected, for a shell to evaluate.",
    group=SEATS,
    example='eval "$(selfid env)"',
    parameters=(
        Argument("seat", "My seat, as team:agent. Under a shared daemon, its label finds my pane."),
        Option("--shell", "SHELL", "bash, zsh, fish or sh. Detected if left out."),
        *REPORTS,
    ),
)
