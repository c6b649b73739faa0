"""`selfid install`."""

from selfid.agents import AGENTS
from selfid.cli.declarations import DRY_RUN, REPORTS, SETUP, Argument, Command
from selfid.cli.output import Output, say
from selfid.commands.install import Installation, install

AGENT = Argument("agent", f"One of {', '.join(AGENTS)}.", required=True)


def run(output: Output, agent: str, dry_run: bool) -> int:
    return show(output, install(agent, dry_run), changed="would add" if dry_run else "added", unchanged="already has")


def show(output: Output, done: Installation, *, changed: str, unchanged: str) -> int:
    if not output.is_text:
        output.data(done)
        return 0
    for edit in done.edits:
        say(f"{edit.path}: {changed if edit.changed else unchanged} {edit.what}")
    if done.hint:
        say(done.hint)
    return 0


COMMAND = Command(
    "install",
    run,
    "Add selfid's hooks to an agent's settings.",
    group=SETUP,
    example="selfid install codex",
    parameters=(AGENT, DRY_RUN, *REPORTS),
)
