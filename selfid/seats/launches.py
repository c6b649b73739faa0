"""How a seat's agent was started: all that `resume` needs, and no prompt or token."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from selfid import agents
from selfid.agents.options import sort_options
from selfid.model import Env
from selfid.observed import HIDDEN
from selfid.seats.site import Site
from selfid.serialize import typed
from selfid.store.placement import Placement
from selfid.system.processes import ProcessTable

# An agent that ran under one of these would have more rights if it were resumed by itself.
CONFINERS = frozenset({"bwrap", "firejail", "sandbox-exec", "srt", "nsjail", "landrun", "unshare", "systemd-run"})


class Launch(NamedTuple):
    agent: str | None  # None for another command, which may go on to start one
    program: str | None = None  # the path that was spawned, else the one that the agent runs from
    is_spawned: bool = False
    folder: str | None = None
    options: tuple[list[str], ...] = ()
    profile: Env | None = None  # None where the environment is hidden
    # Of the rest, only the names are stored.
    secrets: tuple[str, ...] = ()  # variables
    prompts: tuple[str, ...] = ()  # options
    withheld: tuple[str, ...] = ()  # options and programs that may have limited the agent

    @classmethod
    def of(cls, placement: Placement) -> "Launch | None":
        import json  # not at the top, since a repeated claim reads and writes no launch

        try:
            return typed(cls, json.loads(placement.launch or ""))
        except ValueError:
            return None

    @property
    def stored(self) -> str:
        import json

        return json.dumps(self._asdict())


def launch_of_command(program: str, arguments: Sequence[str], folder: str, env: Env, given: Iterable[str]) -> Launch:
    """`given` names the variables that the user set for this command, whose values could be anything."""
    name = os.path.basename(program)
    if name in agents.AGENTS:
        launch = _launch(name, arguments, env)._replace(program=program, folder=folder, is_spawned=True)
    else:
        launch = Launch(None, withheld=(name,) if name in CONFINERS else ())
    profiles = {variable for agent in agents.AGENTS for variable in agents.driver(agent).profile_variables}
    return launch._replace(secrets=_union(launch.secrets, set(given) - profiles))


def launch_to_store(site: Site, stays: Placement | None, processes: ProcessTable) -> str | None:
    """It is read once, when an agent takes the seat. `stays` is the seat's live placement in this same pane."""
    if site.client is None or (stays and stays.agent and stays.launch and stays.occupant == site.client.process.id):
        return stays.launch if stays else None
    return _launch_of_client(site, processes, Launch.of(stays) if stays and stays.agent is None else None).stored


def _launch_of_client(site: Site, processes: ProcessTable, earlier: Launch | None) -> Launch:
    """`earlier` is what `spawn` recorded for this pane. It is from before any launcher script added to the command."""
    assert site.client
    process = site.client.process
    given = agents.driver(site.client.agent).arguments_of(process)
    arguments = [] if given is HIDDEN else given
    seen = _launch(site.client.agent, arguments, None if process.env is HIDDEN else process.env)
    if earlier and earlier.agent == seen.agent:
        profile = earlier.profile if seen.profile is None else seen.profile
        return earlier._replace(profile=profile, secrets=_union(seen.secrets, earlier.secrets))
    under = {each.program for each in processes.ancestors(process) if each.id.started >= site.root.id.started}
    earlier = earlier or Launch(None)
    unseen = ["options that could not be read"] if given is HIDDEN else []
    # Under an interpreter, the program is the word before its arguments.
    program = HIDDEN if process.argv is HIDDEN else process.argv[-len(arguments) - 1]
    return seen._replace(
        program=program if program is not HIDDEN and os.path.isabs(program) else None,
        folder=None if (folder := process.cwd) is HIDDEN else folder,
        secrets=_union(seen.secrets, earlier.secrets),
        withheld=_union(seen.withheld, earlier.withheld, under & CONFINERS, unseen),
    )


def _launch(agent: str, arguments: Sequence[str], env: Env | None) -> Launch:
    driver = agents.driver(agent)
    kept, prompts, withheld = sort_options(arguments, driver.options)
    return Launch(
        agent,
        options=tuple(map(list, kept)),
        profile=None if env is None else {name: env[name] for name in driver.profile_variables if name in env},
        secrets=tuple(name for name in driver.secret_variables if env and name in env),
        prompts=_union(prompts),
        withheld=_union(withheld),
    )


def _union(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({name for group in groups for name in group}))
