"""`selfid repair`."""

from selfid.cli.declarations import ALL_HOSTS, DRY_RUN, HOST, OPERATORS, REPORTS, Argument, Command
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output, complain_of_missing, describe, say
from selfid.cli.status_table import resume_advice
from selfid.commands.repair import Repair, repair
from selfid.errors import NEEDS_REPAIR
from selfid.model import LOCAL


def run(output: Output, seat: str | None, dry_run: bool, host: str | None, all_hosts: bool) -> int:
    done = on_hosts(host, all_hosts, repair, seat=seat, dry_run=dry_run)
    _show(done, dry_run, host) if output.is_text else output.data(done)
    complain_of_missing(done.missing_hosts)
    return 0 if done.is_complete else NEEDS_REPAIR


def _show(done: Repair, dry_run: bool, host: str | None) -> None:
    for path in done.kept_aside:
        say(f"the damaged store is kept as {path}")
    for change in done.changes:
        say(f"would {describe(change)}" if dry_run else describe(change))
    for left in done.unsettled:
        there = "" if left.host == LOCAL else f" --host {left.host.removeprefix('ssh:')}"
        say(f"left {left.seat} alone: {left.why}; to settle it: {left.command}{there}")
    for line in done.unchecked:
        say(f"unchecked: {line}")
    if done.not_found:
        say(done.not_found)
    if not done.changes and done.is_complete:
        say("nothing to repair")
    if done.resumable:
        say(resume_advice(done.resumable, host))


COMMAND = Command(
    "repair",
    run,
    "Mend every label, placement and reported session that can be proven wrong.",
    group=OPERATORS,
    example="selfid repair --dry-run",
    parameters=(Argument("seat", "Only this seat, as team:agent."), DRY_RUN, HOST, ALL_HOSTS, *REPORTS),
)
