"""`selfid status`."""

import gc
import sys
from contextlib import closing

from selfid.cli.declarations import ALL_HOSTS, HOST, OPERATORS, REPORTS, Argument, Command, Flag, Option
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output
from selfid.commands.status import status
from selfid.errors import NEEDS_REPAIR, UsageError
from selfid.names import check_seat

WATCH_SECONDS = 1.0


def run(
    output: Output,
    seat: str | None,
    team: str | None,
    check: bool,
    watch: bool,
    history: bool,
    host: str | None,
    all_hosts: bool,
) -> int:
    if seat is not None:
        check_seat(seat)
    if check + watch + history > 1:
        raise UsageError("--check, --watch and --history exclude each other; give one")
    if history:
        if seat is None or team is not None or all_hosts:
            raise UsageError("--history is of one seat on one host; write `selfid status SEAT --history [--host NAME]`")
        return _show_history(output, seat, host)
    if watch:
        return _watch(output, {"team": team, "seat": seat}, host, all_hosts)
    found = on_hosts(host, all_hosts, status, team=team, seat=seat)
    if output.is_text:
        from selfid.cli.status_table import status_text

        print(status_text(found, host))
    else:
        output.data(found)
    return NEEDS_REPAIR if check and not found.is_ok else 0


def _show_history(output: Output, seat: str, host: str | None) -> int:
    from selfid.cli import tables
    from selfid.commands.history import history

    found = on_hosts(host, False, history, seat=seat)
    tables.show(tables.history(found)) if output.is_text else output.data(found)
    return 0


def _watch(output: Output, arguments: dict[str, object], host: str | None, all_hosts: bool) -> int:
    from selfid.cli import tables
    from selfid.cli.status_table import status_text
    from selfid.remote.calls import Reach, watch_status

    gc.enable()
    last = None
    with (
        tables.redrawn(live=output.is_text) as draw,
        closing(watch_status(Reach(host, all_hosts), arguments, WATCH_SECONDS)) as views,
    ):
        for found in views:
            if found != last:
                draw(status_text(found, host)) if output.is_text else output.data(found)
                sys.stdout.flush()
            last = found
    return 0


COMMAND = Command(
    "status",
    run,
    "Show every seat side by side.",
    group=OPERATORS,
    example="selfid status --team dev --check",
    parameters=(
        Argument("seat", "Only this seat, as team:agent."),
        Option("--team", "TEAM", "Only this team's seats."),
        Flag("--check", "Exit 7 unless every seat is ok."),
        Flag("--watch", "Keep the table up to date."),
        Flag("--history", "Show who placed SEAT where, when and why."),
        HOST,
        ALL_HOSTS,
        *REPORTS,
    ),
)
