"""`selfid demo`."""

from selfid.cli import tables
from selfid.cli.declarations import REPORTS, SETUP, Command
from selfid.cli.output import Output
from selfid.commands.demo import demo


def run(output: Output) -> int:
    outcomes = demo()
    tables.show(tables.demo(outcomes)) if output.is_text else output.data({"seats": outcomes})
    return 0 if all(outcome.selfid == outcome.truth for outcome in outcomes) else 1


COMMAND = Command(
    "demo",
    run,
    "Show the fault and its cure, on a private tmux server.",
    group=SETUP,
    example="selfid demo",
    parameters=REPORTS,
)
