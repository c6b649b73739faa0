"""`selfid hosts`."""

from selfid.cli import tables
from selfid.cli.declarations import OPERATORS, REPORTS, Command
from selfid.cli.hosts import progress_shown
from selfid.cli.output import Output
from selfid.remote.calls import hosts


def run(output: Output) -> int:
    with progress_shown() as progress:
        found = hosts(progress)
    tables.show(tables.hosts(found.hosts)) if output.is_text else output.data(found)
    return 0


COMMAND = Command(
    "hosts",
    run,
    "List the hosts of the config, with their health.",
    group=OPERATORS,
    example="selfid hosts",
    parameters=REPORTS,
)
