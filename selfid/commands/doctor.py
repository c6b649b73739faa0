"""Checks the set-up, in words that are safe to paste into a bug report: no title, token or environment."""

import os
import platform
import re
import shlex
from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

from selfid import agents, config, terminals
from selfid.agents.base import Agent
from selfid.commands.install import allow_send_offer, has_allowance, is_installed
from selfid.errors import SelfidError, Unseen
from selfid.observe import tickets
from selfid.observe.caller import identify
from selfid.observe.recognition import runs_as_typed
from selfid.observe.snapshot import Snapshot
from selfid.observed import HIDDEN
from selfid.system.files import config_file, state_path
from selfid.system.processes import Process
from selfid.terminals.base import Capabilities
from selfid.version import __version__

WRAP_TOOLS = "wrap tools that believe it in `selfid exec`"

Level = Literal["ok", "advice", "problem"]


class Check(NamedTuple):
    topic: str
    level: Level
    detail: str  # unless it is ok, the cause and then the cure


class Diagnosis(NamedTuple):
    checks: list[Check]
    capabilities: dict[str, Capabilities]


def doctor() -> Diagnosis:
    """Check the set-up. It changes nothing."""
    settings, problem = config.load_leniently()
    snapshot = Snapshot.take(settings, "running")
    system = f"{__version__} on Python {platform.python_version()}, {platform.system()}"
    found = config_file() if os.path.exists(config_file()) else "none, so the defaults hold"
    checks = [
        Check("selfid", "ok", system),
        Check("config", "problem", problem) if problem else Check("config", "ok", found),
        _store(snapshot),
        *_this_command(settings),
        *_what_runs(snapshot),
        *_agents(),
    ]
    home = re.compile(re.escape(os.path.expanduser("~").rstrip("/") or "/root") + r"(?![\w.-])")
    anonymous = [check._replace(detail=home.sub("~", check.detail)) for check in checks]
    return Diagnosis(anonymous, {name: terminals.driver(name).capabilities for name in terminals.TERMINALS})


CAPABILITY_HEADINGS = ("terminal", "proof", "label of a", "writes label", "reports session", "spawns", "sends")


def capability_row(name: str, can: Capabilities) -> list[str]:
    cells = (can.proof, can.label_scope, can.writes_label, can.reports_session, can.spawns, can.sends)
    return [name, *(cell if isinstance(cell, str) else "yes" if cell else "no" for cell in cells)]


def _store(snapshot: Snapshot) -> Check:
    try:
        snapshot.store.verify()
        count = len(snapshot.store.all())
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


def _what_runs(snapshot: Snapshot) -> list[Check]:
    try:
        return [*_servers(snapshot), *_daemons(snapshot), *_configured_programs(snapshot)]
    except Unseen:
        return [Check("terminals", "advice", "not checked, as the sandbox hides other processes; run this outside it")]


def _servers(snapshot: Snapshot) -> Iterator[Check]:
    running = [listing for listing in snapshot.servers.listings if not listing.is_absent]
    for listing in running:
        terminal, address = listing.server
        try:
            if listing.fault and listing.fault != "bad_reply":
                raise SelfidError(listing.complaint)
            version = snapshot.panes.terminal(listing.server).version().removeprefix(f"{terminal} ")
            if listing.fault:
                raise SelfidError(f"{version}: its replies at {address} make no sense; update selfid or {terminal}")
            extent = "" if listing.complete else ", and more that it does not list"
            yield Check(terminal, "ok", f"{version} at {address}: {len(listing.panes)} panes{extent}")
        except SelfidError as error:
            yield Check(terminal, "problem", str(error))
    if not running:
        yield Check("terminals", "advice", "no server is running; start one, or add it to `servers` in the config")


def _daemons(snapshot: Snapshot) -> Iterator[Check]:
    processes = snapshot.processes

    def is_daemon(process: Process) -> bool:
        _, role = processes.agent_role(process) or (None, None)
        return role in ("daemon", "background") or processes.is_configured_daemon(process)

    daemons = [*filter(processes.is_of_this_home, processes.find(is_daemon))]
    for daemon in daemons:
        if any(ancestor in daemons for ancestor in processes.ancestors(daemon)):
            continue
        who = f"{daemon.program} (pid {daemon.pid})"
        if daemon.env is HIDDEN:
            yield Check("daemon", "advice", f"{who} hides its variables, and may leak a pane; {WRAP_TOOLS}")
        elif leaked := ", ".join(pane.ref for pane in terminals.named_panes(daemon.env) if pane.id):
            yield Check("daemon", "advice", f"{who} leaks {leaked} to all its sessions; {WRAP_TOOLS}")
        else:
            yield Check("daemon", "ok", f"{who} leaks no pane")


def _configured_programs(snapshot: Snapshot) -> Iterator[Check]:
    processes = snapshot.processes
    for key, entries in ("shared_hosts", snapshot.config.daemons), ("agents", snapshot.config.agents):
        for typed in entries:
            matches = filter(processes.is_of_this_home, processes.find(partial(runs_as_typed, typed=typed)))
            entry = f"`{shlex.join(typed)}`"
            if named := ", ".join(f"{process.program} (pid {process.pid})" for process in matches):
                yield Check(key, "ok", f"{entry} matches {named}")
            else:
                yield Check(key, "advice", f"{entry} matches no running process; write it as `ps` shows the command")


def _agents() -> Iterator[Check]:
    for agent in agents.AGENTS:
        if not os.path.isdir(agents.driver(agent).settings_folder()):
            yield Check(agent, "ok", "not in use")
            continue
        try:
            yield from _agents_settings(agents.driver(agent))
        except SelfidError as error:
            yield Check(agent, "problem", str(error))


def _agents_settings(driver: Agent) -> Iterator[Check]:
    agent, installed = driver.name, {setting.what: is_installed(setting) for setting in driver.settings()}
    for setting in driver.settings():
        if installed[setting.what]:
            yield Check(agent, "ok", f"{setting.path} has {setting.what}")
        else:
            yield Check(agent, "advice", f"{setting.path} lacks {setting.what}; run `selfid install {agent}`")
    for obstacle in dict.fromkeys(driver.hook_obstacles()) if any(installed.values()) else ():
        yield Check(agent, "problem" if obstacle.is_certain else "advice", obstacle.detail)
    if has_allowance(driver):
        yield Check(agent, "ok", "its seats may send messages from a sandbox")
    elif driver.allowance():
        yield Check(agent, "advice", allow_send_offer(driver))
