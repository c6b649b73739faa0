"""Turns what is recorded of a gone seat into the command that brings it back."""

import os
import shlex
import shutil
from typing import NamedTuple

from selfid import agents
from selfid.commands.starting.start import Order, Start
from selfid.commands.starting.variables import account_variables, of_the_caller, session_variables
from selfid.errors import NotResumable
from selfid.model import Env, Session
from selfid.names import as_argument, is_session_id
from selfid.seats.launches import Launch
from selfid.store.placement import Placement


class Recipe(NamedTuple):
    start: Start
    agent: str
    session: str
    is_new: bool  # the session never had a prompt
    notes: list[str]  # what will differ
    as_spawn: str  # the same start, as a command for the user


def recipe_for(former: Placement) -> Recipe:
    """Raises NotResumable, with the cause and the cure."""
    recorded, seat = Launch.of(former), former.seat
    agent = (recorded and recorded.agent) or former.agent
    spawn, release = f"selfid spawn {shlex.quote(seat)} -- CMD", f"selfid release {as_argument(seat)}"
    by_hand = f"start it with `{spawn}`, or forget it with `{release}`"
    if agent is None or agent not in agents.AGENTS:
        raise NotResumable(f"it ran no agent that selfid knows, and other commands are not stored; {by_hand}")
    if former.session is None or not is_session_id(former.session):
        raise NotResumable(f"its {agent} session was never recorded; {by_hand}")
    launch = recorded or Launch(agent)
    variables, removed = _variables(agent, launch)
    env = {name: value for name, value in os.environ.items() if name not in removed} | dict(variables)
    try:
        arguments, saved_folder, is_new = agents.driver(agent).resumption(former.session, launch.options, env)
    except NotResumable as error:
        raise NotResumable(f"{error}; {by_hand}") from None
    folder = launch.folder or saved_folder
    if folder is None or (is_new and launch.profile is None):
        raise NotResumable(f"its folder or profile is not known, and its conversation was not found; {by_hand}")
    if not os.path.isdir(folder):
        raise NotResumable(f"its folder {folder} is gone; bring that back, or {by_hand}")
    program, as_spawn = _program(agent, launch), _as_spawn(seat, launch, folder, [agent, *arguments])
    if withheld := ", ".join(launch.withheld):
        raise NotResumable(
            f"it ran with {withheld}, which is not stored and may have limited it; add that to `{as_spawn}`"
        )
    order = Order(program, [program, *arguments], folder, variables, [*removed, *session_variables()])
    keeps_its_id = any(former.session in word for word in arguments)
    session = Session(agent, former.session, "foreground") if keeps_its_id or not is_new else None
    start = Start(seat, order, launch._replace(folder=folder), writer="resume", session=session)
    return Recipe(start, agent, former.session, is_new, _differences(recorded), as_spawn)


def _variables(agent: str, launch: Launch) -> tuple[Env, list[str]]:
    """What to set and what to remove, so that neither the caller's account nor the server's replaces the seat's."""
    if launch.profile is None:
        return of_the_caller([*account_variables(agent), *launch.secrets]), []
    removed = [name for name in account_variables(agent) if name not in launch.secrets]
    return {**of_the_caller(launch.secrets), **launch.profile}, removed


def _program(agent: str, launch: Launch) -> str:
    """The process of an agent that was started by hand does not show a launcher script that came before it."""
    names = [launch.program, agent] if launch.is_spawned else [agent, launch.program]
    if program := next(filter(None, map(shutil.which, filter(None, names))), None):
        return os.path.abspath(program)
    raise NotResumable(f"{agent} cannot be found; put it on PATH")


def _as_spawn(seat: str, launch: Launch, folder: str, argv: list[str]) -> str:
    profile = [word for name, value in (launch.profile or {}).items() for word in ("--env", f"{name}={value}")]
    return shlex.join(["selfid", "spawn", seat, "--cwd", folder, *profile, "--", *argv])


def _differences(recorded: Launch | None) -> list[str]:
    if recorded is None:
        return ["an older selfid recorded it, without its options and its profile"]
    notes = [f"without {', '.join(recorded.prompts)}, since prompts are not stored"] if recorded.prompts else []
    return [*notes, *(["with your profile, since its own could not be read"] if recorded.profile is None else [])]
