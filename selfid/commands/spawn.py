"""Starts a seat in a new pane."""

import os
import shlex
import shutil
from collections.abc import Sequence

from selfid import agents
from selfid.commands.starting.arrival import await_agents
from selfid.commands.starting.destination import caller_outside_a_sandbox, choose_destination
from selfid.commands.starting.opening import Wish
from selfid.commands.starting.start import Order, Start, start
from selfid.commands.starting.variables import account_variables, of_the_caller, session_variables
from selfid.config import load
from selfid.errors import Refusal, SelfidError, UsageError
from selfid.model import Answer, Env, PaneRef
from selfid.names import check_seat
from selfid.observe.snapshot import Snapshot
from selfid.seats.launches import launch_of_command

ARRIVAL_SECONDS = 8
FAILURE_SECONDS = 1  # in which a command that cannot start has ended


def spawn(
    seat: str,
    command: str | Sequence[str],
    server: str | PaneRef | None = None,
    *,
    window: bool = False,
    split: str | None = None,
    cwd: str | os.PathLike[str] | None = None,
    env: Env | None = None,
) -> Answer:
    """Run a command in a new pane near this one, or on `server`. Raises Conflict where the seat is live.

    A command that is one string is split as a shell would split it; no shell runs it.
    """
    asked = _start_of(check_seat(seat), _words_of(command), _folder(cwd), _checked(env or {}))
    wish = _wish(window, split)
    snapshot = Snapshot.take(load())
    try:
        destination = choose_destination(caller_outside_a_sandbox(snapshot), snapshot, server)
    except Refusal as refusal:
        return refusal.answer
    site, changes, notes = start(asked, destination, wish, snapshot)
    if agent := asked.launch.agent:
        is_awaited = agents.driver(agent).shows_session_at_start
        seconds = ARRIVAL_SECONDS if is_awaited else FAILURE_SECONDS
        arrival = await_agents({seat: site}, "spawn", seconds, snapshot)[seat]
        if arrival == "ended":
            notes = [f"{agent} has ended already; if it should not have, run it by hand to see why"]
        elif arrival == "not yet" and is_awaited:
            notes.append(
                f"{agent} shows no session yet; once it does, its hook or `selfid repair` records it for `resume`"
            )
    hint = "; ".join(notes) or None
    return Answer("found", "placed", pane=site.pane.ref, route="placement", seat=seat, hint=hint, changes=changes)


def spawn_from_afar(
    seat: str,
    command: list[str],
    server: str | None = None,
    window: bool = False,
    split: str | None = None,
    cwd: str | None = None,
    env: Env | None = None,
) -> Answer:
    """For a caller on another host, which has no pane here to spawn beside."""
    if server is None:
        listings = Snapshot.take(load(), "running").servers.listings
        running = [":".join(each.server) for each in listings if each.panes and each.server.terminal != "plain"]
        if len(running) != 1:
            raise UsageError(f"that host runs {', '.join(running) or 'no known server'}; name one with --server")
        server = running[0]
    return spawn(seat, command, server, window=window, split=split, cwd=cwd, env=env)


def _start_of(seat: str, command: list[str], folder: str, given: Env) -> Start:
    name = command[0]
    program = shutil.which(os.path.join(folder, name) if "/" in name else name, path=given.get("PATH"))
    if program is None:
        raise SelfidError(f"cannot run {name}; check its path and its mode")
    program = os.path.abspath(program)
    agent = os.path.basename(name)
    variables = {**of_the_caller(account_variables(agent if agent in agents.AGENTS else None)), **given}
    order = Order(program, argv=command, folder=folder, variables=variables, removed=session_variables())
    return Start(seat, order, launch_of_command(program, command[1:], folder, variables, given), writer="spawn")


def _words_of(command: str | Sequence[str]) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError:
        raise UsageError("the command has an unclosed quote; close it") from None
    if not words:
        raise UsageError("there is nothing to run; put the command after `--`")
    return words


def _folder(cwd: str | os.PathLike[str] | None) -> str:
    try:
        folder = os.getcwd() if cwd is None else os.path.abspath(os.path.expanduser(cwd))
    except FileNotFoundError:
        raise SelfidError("the working directory has been removed; change to another, or name one with --cwd") from None
    if cwd == "" or not os.path.isdir(folder):
        raise UsageError(f"{str(cwd)!r} is not a folder; give --cwd one that exists")
    return folder


def _checked(env: Env) -> Env:
    for name in env:
        if not (name.isidentifier() and name.isascii()):
            raise UsageError(f"{name[:40]!r} is not a variable's name; write --env NAME=VALUE")
    return env


def _wish(window: bool, split: str | None) -> Wish:
    match split:
        case None:
            return "window" if window else None
        case "right" | "down" if not window:
            return "right" if split == "right" else "down"
    raise UsageError("give either --window, or --split with right or down")
