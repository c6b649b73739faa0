"""`selfid spawn`."""

from selfid.cli.declarations import HOST, REPORTS, SEAT, SPAWN_SCRIPTS, Argument, Command, Flag, Option
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output
from selfid.commands.spawn import spawn
from selfid.errors import UsageError
from selfid.names import check_seat


def run(output: Output, seat: str, env: list[str], host: str | None, **arguments: object) -> int:
    if not all("=" in assignment for assignment in env):
        raise UsageError("--env lacks a value; write --env NAME=VALUE")
    arguments["env"] = dict(assignment.split("=", 1) for assignment in env)
    # A host with an older selfid understands the call only without the options that it lacks.
    given = {name: value for name, value in arguments.items() if value not in (None, False, {})}
    return output.answer(on_hosts(host, False, spawn, seat=check_seat(seat), **given))


COMMAND = Command(
    "spawn",
    run,
    "Open a pane, place a seat in it, then run a command there.",
    group=SPAWN_SCRIPTS,
    example="selfid spawn dev:bob --cwd ~/api -- codex",
    parameters=(
        SEAT,
        Argument("command", "The command to run.", metavar="-- CMD", required=True, many=True),
        Flag("--window", "Give the seat a window of its own."),
        Option("--split", "right|down", "Split my pane that way, if there is room."),
        Option("--cwd", "DIR", "Run the command in this folder, not in mine."),
        Option("--env", "NAME=VALUE", "Set a variable for the command. May be repeated.", many=True),
        Option("--server", "SOCKET", "Open the pane there, not near mine."),
        HOST,
        *REPORTS,
    ),
)
