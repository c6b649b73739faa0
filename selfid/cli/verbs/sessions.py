"""`selfid sessions`."""

from selfid.cli import tables
from selfid.cli.declarations import ALL_HOSTS, HOST, OPERATORS, REPORTS, Command
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output, complain_of_missing
from selfid.commands.sessions import sessions


def run(output: Output, host: str | None, all_hosts: bool) -> int:
    found = on_hosts(host, all_hosts, sessions)
    tables.show(tables.sessions(found)) if output.is_text else output.data(found)
    complain_of_missing(found.missing_hosts)
    return 0


COMMAND = Command(
    "sessions",
    run,
    "List every live agent session, hidden ones too.",
    group=OPERATORS,
    example="selfid sessions --all-hosts",
    parameters=(HOST, ALL_HOSTS, *REPORTS),
)
