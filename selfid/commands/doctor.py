"""Checks the set-up, in words that are safe to paste into a bug report: no title, token or environment."""

import os
import platform
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from selfid import agents, config, terminals
from selfid.commands.install import is_installed, settings_of
from selfid.decision.walk import agent_role, is_configured_host
from selfid.errors import SelfidError
from selfid.observe import tickets
from selfid.observe.caller import identify
from selfid.observe.snapshot import World
from selfid.system.files import config_file, state_path
from selfid.terminals.base import Capabilities, named_panes
from selfid.version import __version__

Level = Literal["ok", "advice", "problem"]


class Check(NamedTuple):
    topic: str
    level: Level
    detail: str  # unless it is ok, the cause and then the cure


class Diagnosis(NamedTuple):
    checks: list[Check]
    capabilities: dict[str, Capabilities]


def diagnose() -> Diagnosis:
    settings, problem = config.load_leniently()
    world = World(settings)
    system = f"{__version__} on Python {platform.python_version()}, {platform.system()}"
    found = config_file() if os.path.exists(config_file()) else "none, so the defaults hold"
    checks = [
        Check("selfid", "ok", system),
        Check("config", "problem", problem) if problem else Check("config", "ok", found),
        _store(world),
        *_this_command(settings),
        *_servers(world),
        *_shared_hosts(world),
        *_agents(),
    ]
    home = re.compile(re.escape(os.path.expanduser("~").rstrip("/") or "/root") + r"(?![\w.-])")
    anonymous = [check._replace(detail=home.sub("~", check.detail)) for check in checks]
    return Diagnosis(anonymous, {name: terminals.driver(name).capabilities for name in terminals.TERMINALS})


CAPABILITY_HEADINGS = ("terminal", "proof", "label of a", "writes label", "reports session", "spawns", "sends")


def capability_row(name: str, can: Capabilities) -> list[str]:
    cells = (can.proof, can.label_scope, can.writes_label, can.reports_session, can.spawns, can.sends)
    return [name, *(cell if isinstance(cell, str) else "yes" if cell else "no" for cell in cells)]


def _store(world: World) -> Check:
    try:
        world.store.verify()
        count = len(world.store.all())
    except SelfidError as error:
        return Check("store", "problem", str(error))
    if os.path.exists(state_path()) and not os.access(state_path(), os.W_OK):
        return Check("store", "advice", f"{state_path()} is read-only here; claim from outside the sandbox")
    return Check("store", "ok", f"{count} placements in {state_path()}")


def _this_command(settings: config.Config) -> Iterator[Check]:
    answer = identify(config=settings).answer
    if tickets.find():
        yield Check("sandbox", "ok", "this runs in a sandbox, and has its ticket")
    elif answer.reason == "sandboxed":
        yield Check("sandbox", "problem", answer.hint or "")
        return
    else:
        yield Check("sandbox", "ok", "this runs in none")
    if answer.pane:
        yield Check("this pane", "ok", f"{answer.pane}, by route {answer.route}")
    else:
        yield Check("this pane", "ok" if answer.status == "none" else "advice", answer.hint or "")


def _servers(world: World) -> Iterator[Check]:
    world.add_running_servers()
    running = [listing for listing in world.listings() if not listing.is_absent]
    for listing in running:
        terminal, address = listing.server
        try:
            if listing.fault:
                raise SelfidError(listing.complaint)
            version = world.terminal(listing.server).version().removeprefix(f"{terminal} ")
            extent = "" if listing.complete else ", and more that it does not list"
            yield Check(terminal, "ok", f"{version} at {address}: {len(listing.panes)} panes{extent}")
        except SelfidError as error:
            yield Check(terminal, "problem", str(error))
    if not running:
        yield Check("terminals", "advice", "no server is running; start one, or add it to `servers` in the config")


def _shared_hosts(world: World) -> Iterator[Check]:
    hosts = world.processes.find(
        lambda process: (
            (agent_role(process) or ("", ""))[1] in ("host", "background") or is_configured_host(process, world.config)
        )
    )
    for host in hosts:
        if not any(ancestor in hosts for ancestor in world.processes.ancestors(host)):
            leaked = ", ".join(pane.ref for pane in named_panes(host.env) if pane.id)
            leak = f"leaks {leaked} to all its sessions; wrap tools that believe it in `selfid exec`"
            yield Check(
                "shared host",
                "advice" if leaked else "ok",
                f"{host.program} (pid {host.pid}) {leak if leaked else 'leaks no pane'}",
            )


def _agents() -> Iterator[Check]:
    for agent in agents.AGENTS:
        settings = settings_of(agent)
        if not os.path.isdir(os.path.dirname(settings[0].path)):
            yield Check(agent, "ok", "not in use")
            continue
        for setting in settings:
            try:
                if is_installed(setting):
                    yield Check(agent, "ok", f"{setting.path} has {setting.what}")
                else:
                    yield Check(agent, "advice", f"{setting.path} lacks {setting.what}; run `selfid install {agent}`")
            except SelfidError as error:
                yield Check(agent, "problem", str(error))
