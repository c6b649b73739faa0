"""`selfid whoami`."""

from selfid.cli.declarations import REPORTS, SEATS, Argument, Command, Flag, Option
from selfid.cli.output import Output, say
from selfid.commands.whoami import own_pane, whoami


def run(output: Output, seat: str | None, session: str | None, explain: bool) -> int:
    if not output.is_text:
        return output.answer(whoami(seat, session))
    answer = own_pane(seat, session)
    code = output.answer(answer)
    for item in answer.evidence if explain else ():
        say(f"{item.route:<12}{item.outcome:<9}{', '.join(map(str, item.panes)) or '-'}: {item.detail}")
    return code


COMMAND = Command(
    "whoami",
    run,
    "Print my pane. Changes nothing.",
    group=SEATS,
    example="selfid whoami dev:alice --explain",
    parameters=(
        Argument("seat", "My seat, as team:agent. Under a shared daemon, its label finds my pane."),
        Option("--session", "ID", "My agent's session, where no variable has it."),
        Flag("--explain", "Show what each route nominated, and why."),
        *REPORTS,
    ),
)
