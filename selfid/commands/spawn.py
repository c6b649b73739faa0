"""Opens a pane for a seat, and places the seat there before its command starts."""

import json
import os
import shlex
import shutil
import socket
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from selfid.commands import gate
from selfid.config import load
from selfid.errors import Refusal, SelfidError, TerminalError, UsageError
from selfid.model import Answer, PaneRef
from selfid.names import check_seat
from selfid.observe.caller import identify
from selfid.observe.liveness import liveness
from selfid.observe.references import find_server
from selfid.observe.snapshot import Snapshot
from selfid.observe.tickets import Ticket
from selfid.observe.tracing import trace
from selfid.observed import Pane
from selfid.seats.guard import seat_taken
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import place
from selfid.seats.site import Site
from selfid.system.sockets import peer_pid

START_SECONDS = 20  # some terminals start a shell first, with all of its start-up files


def spawn(seat: str, command: str | Sequence[str], server: str | PaneRef | None = None) -> Answer:
    """Run a command in a new pane beside this one, or on `server`. Raises Conflict where the seat is live.

    A command that is one string is split as a shell would split it; no shell runs it.
    """
    check_seat(seat)
    command = _words_of(command)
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
    snapshot = Snapshot.take(load())
    try:
        beside = _first_pane_on(server, snapshot) if server is not None else _own_pane(snapshot)
    except Refusal as refusal:
        return refusal.answer
    _check_free(seat, snapshot)
    order = {"program": os.path.abspath(program), "argv": list(command), "folder": folder}
    # Under /tmp, since TMPDIR can be too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="selfid-", dir="/tmp") as scratch, socket.socket(socket.AF_UNIX) as door:
        address = os.path.join(scratch, "gate")
        door.bind(address)
        door.listen()
        door.settimeout(START_SECONDS)
        opened = snapshot.panes.terminal(beside.ref.on).open_pane(
            beside, [sys.executable, "-IS", gate.__file__, address]
        )
        try:
            return _admit(door, seat, order, snapshot)
        except BaseException:
            if opened:
                _close(beside.ref._replace(id=opened), snapshot.later())
            raise


def spawn_from_afar(seat: str, command: list[str], server: str | None = None) -> Answer:
    """For a caller on another host, which has no pane here to spawn beside."""
    if server is None:
        snapshot = Snapshot.take(load(), "running")
        running = [":".join(listing.server) for listing in snapshot.servers.listings if listing.panes]
        if len(running) != 1:
            raise UsageError(f"that host runs {', '.join(running) or 'no known server'}; name one with --server")
        server = running[0]
    return spawn(seat, command, server)


def _words_of(command: str | Sequence[str]) -> list[str]:
    try:
        return shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError:
        raise UsageError("the command has an unclosed quote; close it") from None


def _own_pane(snapshot: Snapshot) -> Pane:
    caller = identify(config=snapshot.config)
    if caller.answer.pane is None:
        raise Refusal(caller.answer, also="or name a server with --server")
    if isinstance(caller.source, Ticket):
        raise SelfidError("a pane cannot be spawned from a sandbox, which it would escape; spawn from outside it")
    return Site.of(snapshot, caller.answer.pane).pane


def _first_pane_on(server: str | PaneRef, snapshot: Snapshot) -> Pane:
    listing = snapshot.panes.listing(find_server(server, snapshot))
    if listing.fault:
        raise Refusal(Answer("unknown", listing.fault, hint=listing.complaint))
    if not listing.panes:
        raise TerminalError("no_panes", f"{server} has no pane to open one beside; start one there first")
    return Site.of(snapshot, listing.panes[0].ref).pane


def _admit(door: socket.socket, seat: str, order: Mapping[str, object], snapshot: Snapshot) -> Answer:
    try:
        connection, _ = door.accept()
    except TimeoutError:
        raise TerminalError("timeout", "the new pane did not start; check what its shell runs at start-up") from None
    with connection:
        # The gate's own ancestry names the pane, so no terminal's word for it is needed.
        snapshot = snapshot.later()
        waiting = snapshot.processes.get(peer_pid(connection))
        traced = trace(snapshot.processes.ancestry(waiting), snapshot.panes) if waiting else None
        if traced is None or traced.pane is None:
            raise TerminalError("pane_unseen", traced.detail if traced else "the new pane closed at once; try again")
        site = Site.of(snapshot, traced.pane)
        changes = carry_out(partial(_placing, seat, site), snapshot).changes
        connection.settimeout(START_SECONDS)
        try:
            connection.sendall(json.dumps(order).encode() + b"\n")
            failure = connection.recv(1024).decode()
        except OSError:
            failure = "its pane closed"
    if failure:
        with suppress(SelfidError):
            carry_out(partial(_withdrawing, seat, site), snapshot.later())
        raise SelfidError(f"cannot run {order['program']}: {failure}; check that it runs by itself")
    return Answer("found", "placed", pane=site.pane.ref, route="placement", seat=seat, changes=changes)


def _check_free(seat: str, snapshot: Snapshot, site: Site | None = None) -> None:
    own = snapshot.store.of_seat(seat)
    if own and own.root != (site and site.root.id) and liveness(own, snapshot).state != "dead":
        raise seat_taken(own)


def _placing(seat: str, site: Site, snapshot: Snapshot) -> Plan:
    plan, here = Plan(snapshot, "spawn"), site.as_of(snapshot)
    _check_free(seat, snapshot, here)  # the guard alone would take the seat from a spawn that has just won it
    place(plan, seat, here, "placed from outside by `selfid spawn`")
    return plan


def _withdrawing(seat: str, site: Site, snapshot: Snapshot) -> Plan:
    """Only from this site: the seat may be somebody else's by now."""
    plan, own = Plan(snapshot, "spawn"), snapshot.store.of_seat(seat)
    if own and own.root == site.root.id:
        plan.retire(own, "released", "its command did not start")
        if pane := snapshot.panes.get(own.pane):
            plan.unlabel(pane, seat, "its command did not start")
    return plan


def _close(ref: PaneRef, snapshot: Snapshot) -> None:
    with suppress(SelfidError):
        if pane := snapshot.panes.get(ref):
            snapshot.panes.terminal(ref.on).close_pane(pane)
