"""`selfid uninstall`."""

from functools import partial

from selfid.cli.declarations import DRY_RUN, REPORTS, SETUP, Command
from selfid.cli.output import Output
from selfid.cli.verbs.install import AGENT, show
from selfid.commands.install import uninstall


def run(output: Output, agent: str, dry_run: bool) -> int:
    return show(output, partial(uninstall, agent, dry_run))


COMMAND = Command(
    "uninstall",
    run,
    "Remove what `install` added.",
    group=SETUP,
    example="selfid uninstall codex",
    parameters=(AGENT, DRY_RUN, *REPORTS),
)
