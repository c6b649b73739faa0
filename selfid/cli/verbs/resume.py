"""`selfid resume`."""

import shlex

from selfid.cli.declarations import OPERATORS, REPORTS, Argument, Command, Flag, Option
from selfid.cli.output import Output, complain, say
from selfid.commands.resume import ResumedSeat, resume
from selfid.errors import NEEDS_REPAIR


def run(output: Output, seat: str | None, team: str | None, server: str | None, dry_run: bool) -> int:
    done = resume(seat, team, server, dry_run)
    if not output.is_text:
        output.data(done)
    else:
        for line in [*map(_line, done.seats)] or ["no seat is gone; a closed one needs its name, or --team"]:
            say(line)
    if done.hint:
        complain(done.hint)
    return 0 if done.is_complete else NEEDS_REPAIR


def _line(each: ResumedSeat) -> str:
    plan = f" in {each.folder}: {shlex.join(each.command)}" if each.outcome == "would resume" else ""
    place = f" in {each.pane}" if each.pane else ""
    return "; ".join([f"{each.seat}: {each.outcome}{place}{plan}", *each.notes])


COMMAND = Command(
    "resume",
    run,
    "Bring gone seats back, with their conversations.",
    group=OPERATORS,
    example="selfid resume --team dev --dry-run",
    parameters=(
        Argument("seat", "Only this seat, as team:agent. It may have been closed."),
        Option("--team", "TEAM", "Only this team's seats."),
        Option("--server", "SOCKET", "Open the panes there, not where they were."),
        Flag("--dry-run", "Only show each seat's folder and command."),
        *REPORTS,
    ),
)
