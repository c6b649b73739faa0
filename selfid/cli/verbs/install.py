"""`selfid install`."""

from collections.abc import Callable
from functools import partial

from selfid.agents import AGENTS
from selfid.cli.declarations import DRY_RUN, REPORTS, SETUP, Argument, Command, Flag
from selfid.cli.output import Output, say
from selfid.commands.install import Edit, Installation, install
from selfid.errors import ReadOnly

AGENT = Argument("agent", f"One of {', '.join(AGENTS)}.", required=True)


def run(output: Output, agent: str, allow_send: bool, dry_run: bool) -> int:
    return show(output, partial(install, agent, dry_run, allow_send=allow_send))


def show(output: Output, act: Callable[[], Installation]) -> int:
    try:
        done = act()
    except ReadOnly as error:
        if output.is_text:
            print(*error.patch, sep="\n")
        raise
    if not output.is_text:
        output.data(done)
        return 0
    for edit in done.edits:
        say(f"{edit.path}: {_verb(edit, done.dry_run)} {edit.what}")
    if done.hint:
        say(done.hint)
    return 0


def _verb(edit: Edit, dry_run: bool) -> str:
    if not edit.changed:
        return "nothing to remove of" if edit.removes else "already has"
    if dry_run:
        return "would remove" if edit.removes else "would add"
    return "removed" if edit.removes else "added"


COMMAND = Command(
    "install",
    run,
    "Add selfid's hooks to an agent's settings.",
    group=SETUP,
    example="selfid install codex --allow-send",
    parameters=(
        AGENT,
        Flag("--allow-send", "Also let send, where and status out of the agent's sandbox, with no approval."),
        DRY_RUN,
        *REPORTS,
    ),
)
