"""Opens a pane for a seat, and places the seat there before its command starts."""

import json
import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from selfid.commands import gate
from selfid.config import load
from selfid.decision.facts import Pane
from selfid.errors import Refusal, SelfidError, TerminalError, UsageError
from selfid.model import Answer, PaneRef
from selfid.names import check_seat
from selfid.observe import liveness as placements
from selfid.observe.caller import identify
from selfid.observe.references import find_server
from selfid.observe.snapshot import World
from selfid.seats import rules as seating
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import Site
from selfid.store.records import RELEASED
from selfid.terminals.calls import peer_pid

START_SECONDS = 20  # some terminals start a shell first, with all of its start-up files


def spawn(seat: str, command: Sequence[str], server: str | None = None) -> Answer:
    """Run a command in a new pane beside this one, or on `server`. Raises Conflict where the seat is live."""
    check_seat(seat)
    if not command:
        raise UsageError("there is nothing to run; put the command after `--`")
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        raise SelfidError(
            "the working directory has been removed; change to the one the command should run in"
        ) from None
    program = shutil.which(command[0])
    if program is None:
        raise SelfidError(f"cannot run {command[0]}; check its path and its mode")
    world = World(load())
    beside = _first_pane_on(server, world) if server is not None else _own_pane(world)
    _check_free(seat, world)
    order = {"program": os.path.abspath(program), "argv": list(command), "folder": folder}
    # Under /tmp, since TMPDIR can be too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="selfid-", dir="/tmp") as scratch, socket.socket(socket.AF_UNIX) as door:
        address = os.path.join(scratch, "gate")
        door.bind(address)
        door.listen()
        door.settimeout(START_SECONDS)
        opened = world.terminal(beside.ref.on).open_pane(beside, [sys.executable, "-IS", gate.__file__, address])
        try:
            return _admit(door, seat, order, world)
        except BaseException:
            if opened:
                _close(beside.ref._replace(id=opened), world.anew())
            raise


def spawn_from_afar(seat: str, command: list[str], server: str | None = None) -> Answer:
    """For a caller on another host, which has no pane here to spawn beside."""
    if server is None:
        world = World(load())
        world.add_running_servers()
        running = [":".join(listing.server) for listing in world.listings() if listing.panes]
        if len(running) != 1:
            raise UsageError(f"that host runs {', '.join(running) or 'no known server'}; name one with --server")
        server = running[0]
    return spawn(seat, command, server)


def _own_pane(world: World) -> Pane:
    answer, _, live_world, _ = identify(config=world.config)
    if answer.pane is None:
        raise Refusal(answer._replace(hint=f"{answer.hint}; or name a server with --server"))
    if live_world is None:
        raise SelfidError("a pane cannot be spawned from a sandbox, which it would escape; spawn from outside it")
    return Site.of(world, answer.pane).pane


def _first_pane_on(server: str, world: World) -> Pane:
    listing = world.listing(find_server(server, world))
    if listing.fault:
        raise TerminalError(listing.fault, listing.complaint)
    if not listing.panes:
        raise TerminalError("no_panes", f"{server} has no pane to open one beside; start one there first")
    return Site.of(world, listing.panes[0].ref).pane


def _admit(door: socket.socket, seat: str, order: Mapping[str, object], world: World) -> Answer:
    try:
        connection, _ = door.accept()
    except TimeoutError:
        raise TerminalError("timeout", "the new pane did not start; check what its shell runs at start-up") from None
    with connection:
        # The gate's own ancestry names the pane, so no terminal's word for it is needed.
        world = world.anew()
        waiting = world.processes.get(peer_pid(connection))
        trace = world.follow(world.origin(waiting)) if waiting else None
        if trace is None or trace.pane is None:
            raise TerminalError("pane_unseen", trace.detail if trace else "the new pane closed at once; try again")
        site = Site.of(world, trace.pane)
        changes = carry_out(partial(_placing, seat, site), world).changes
        connection.settimeout(START_SECONDS)
        try:
            connection.sendall(json.dumps(order).encode() + b"\n")
            failure = connection.recv(1024).decode()
        except OSError:
            failure = "its pane closed"
    if failure:
        with suppress(SelfidError):
            carry_out(partial(_withdrawing, seat, site), world.anew())
        raise SelfidError(f"cannot run {order['program']}: {failure}; check that it runs by itself")
    return Answer("found", "placed", site.pane.ref, "placement", seat=seat, changes=changes)


def _check_free(seat: str, world: World, site: Site | None = None) -> None:
    own = world.store.of_seat(seat)
    if own and own.root != (site and site.root.id) and placements.standing(own, world).state != "dead":
        raise seating.seat_taken(own)


def _placing(seat: str, site: Site, world: World) -> Plan:
    plan, here = Plan(world, "spawn"), site.in_(world)
    _check_free(seat, world, here)  # the guard alone would take the seat from a spawn that has just won it
    seating.guard(plan, seat, here, force=False)
    seating.clear_old_labels(plan, seat, here)
    seating.settle(plan, seat, here, None, "placed from outside by `selfid spawn`")
    return plan


def _withdrawing(seat: str, site: Site, world: World) -> Plan:
    """Only from this site: the seat may be somebody else's by now."""
    plan, own = Plan(world, "spawn"), world.store.of_seat(seat)
    if own and own.root == site.root.id:
        plan.retire(own, RELEASED, "its command did not start")
        if pane := world.pane(own.pane):
            plan.unlabel(pane, seat, "its command did not start")
    return plan


def _close(ref: PaneRef, world: World) -> None:
    with suppress(SelfidError):
        if pane := world.pane(ref):
            world.terminal(ref.on).close_pane(pane)
