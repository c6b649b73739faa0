"""Opens a pane for a seat, and places the seat there before its command starts."""

import json
import os
import select
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from selfid.commands.starting import gate
from selfid.commands.starting.destination import Destination
from selfid.commands.starting.opening import Opening, Wish
from selfid.errors import SelfidError, TerminalError
from selfid.model import Change, Env, Session
from selfid.observe.liveness import liveness
from selfid.observe.snapshot import Snapshot
from selfid.observe.tracing import trace
from selfid.seats.guard import seat_taken
from selfid.seats.launches import Launch
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import place
from selfid.seats.site import Site
from selfid.system.files import make_state_folder, only_writer
from selfid.system.sockets import peer_pid

START_SECONDS = 20  # some terminals start a shell first, with all of its start-up files
GRACE_SECONDS = 2  # for a pane to turn up although its terminal reported a failure
QUEUE_SECONDS = 120


class Order(NamedTuple):
    """What the gate is told."""

    program: str
    argv: list[str]
    folder: str
    variables: Env
    removed: list[str]  # patterns of the pane's own variables


class Start(NamedTuple):
    seat: str
    order: Order
    launch: Launch
    writer: str
    session: Session | None = None


class Started(NamedTuple):
    site: Site
    changes: tuple[Change, ...]
    notes: list[str]


def start(asked: Start, destination: Destination, wish: Wish, snapshot: Snapshot) -> Started:
    """Raises Conflict where the seat is live. A failure leaves no pane and no placement."""
    check_free(asked.seat, snapshot)
    with _one_at_a_time(), _door() as door:
        snapshot = snapshot.later()
        opening = Opening(asked.seat, destination, wish, snapshot)
        opener = _Opener(partial(opening.open, [sys.executable, "-IS", gate.__file__, door.getsockname()]))
        site = None
        try:
            with opener.wait_at(door) as connection:
                snapshot = snapshot.later()
                site = _site_of_the_gate(connection, snapshot)
                opener.join(GRACE_SECONDS)
                opening.finish(site.pane)
                changes = carry_out(partial(_placing, asked, site), snapshot).changes
                _let_through(connection, asked.order)
        except BaseException:
            with suppress(SelfidError):
                _undo(asked, site, destination, opener.pane_id, snapshot.later())
            raise
    return Started(site, changes, opening.notes)


def check_free(seat: str, snapshot: Snapshot) -> None:
    own = snapshot.store.of_seat(seat)
    if own and liveness(own, snapshot).state != "dead":
        raise seat_taken(own)


def withdraw(asked: Start, site: Site, snapshot: Snapshot) -> None:
    """End the placement of a command that did not start. What the seat was before can still be resumed."""

    def make_plan(snapshot: Snapshot) -> Plan:
        plan, own = Plan(snapshot, asked.writer), snapshot.store.of_seat(asked.seat)
        if own and own.root == site.root.id:  # the seat may be somebody else's by now
            plan.retire(own, "failed", "its command did not start")
            if pane := snapshot.panes.get(own.pane):
                plan.unlabel(pane, asked.seat, "its command did not start")
        return plan

    carry_out(make_plan, snapshot)


class _Opener(threading.Thread):
    """Asks the terminal for the pane. Its reply is not waited for: the user's own hooks can delay it, or fail it."""

    def __init__(self, open_pane: Callable[[], str | None]) -> None:
        super().__init__(daemon=True)
        self._open_pane = open_pane
        self._error: Exception | None = None
        self.pane_id: str | None = None
        self.start()

    def run(self) -> None:
        try:
            self.pane_id = self._open_pane()
        except Exception as error:
            self._error = error

    def wait_at(self, door: socket.socket) -> socket.socket:
        give_up = time.monotonic() + START_SECONDS
        while not select.select([door], [], [], 0.05)[0]:
            if isinstance(self._error, TerminalError) and self._error.reason in ("unreachable", "timeout"):
                give_up = min(give_up, time.monotonic() + GRACE_SECONDS)
            elif self._error:
                raise self._error
            if time.monotonic() > give_up:
                late = TerminalError("timeout", "the new pane did not start; check what its shell runs at start-up")
                raise self._error or late
        return door.accept()[0]


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Two at once would halve the same pane. It is not the writers' lock, which a terminal's hook may want."""
    with ExitStack() as held:
        try:
            held.enter_context(only_writer(os.path.dirname(make_state_folder()), QUEUE_SECONDS))
        except TimeoutError:
            raise SelfidError(f"another spawn has been running for {QUEUE_SECONDS} s; end it, and try again") from None
        except OSError:
            pass  # placing the seat will say what is wrong with that folder
        yield


@contextmanager
def _door() -> Iterator[socket.socket]:
    # Under /tmp, since TMPDIR can be too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="selfid-", dir="/tmp") as scratch, socket.socket(socket.AF_UNIX) as door:
        door.bind(os.path.join(scratch, "gate"))
        door.listen()
        yield door


def _site_of_the_gate(connection: socket.socket, snapshot: Snapshot) -> Site:
    """The gate's own ancestry names the pane, so no terminal's word for it is needed."""
    waiting = snapshot.processes.get(peer_pid(connection))
    traced = trace(snapshot.processes.ancestry(waiting), snapshot.panes) if waiting else None
    if traced is None or traced.pane is None:
        raise TerminalError("pane_unseen", traced.detail if traced else "the new pane closed at once; try again")
    return Site.of(snapshot, traced.pane)


def _placing(asked: Start, site: Site, snapshot: Snapshot) -> Plan:
    plan, own = Plan(snapshot, asked.writer), snapshot.store.of_seat(asked.seat)
    if own and own.root != site.root.id:  # the guard alone would take the seat from a spawn that has just won it
        check_free(asked.seat, snapshot)
    why = f"placed from outside by `selfid {asked.writer}`"
    place(plan, asked.seat, site.as_of(snapshot), why, session=asked.session, launch=asked.launch)
    return plan


def _let_through(connection: socket.socket, order: Order) -> None:
    connection.settimeout(START_SECONDS)
    try:
        connection.sendall(json.dumps(order._asdict()).encode() + b"\n")
        failure = connection.recv(1024).decode()
    except OSError:
        failure = "its pane closed"
    if failure:
        raise SelfidError(f"cannot run {order.program}: {failure}; check that it runs by itself")


def _undo(asked: Start, site: Site | None, destination: Destination, pane_id: str | None, snapshot: Snapshot) -> None:
    """A pane can outlive its gate, as with tmux's remain-on-exit. One that has been respawned is no longer ours."""
    listed = {pane.ref.id: pane for pane in snapshot.panes.listing(destination.server).panes}
    pane = listed.get(pane_id or "")
    if site:
        with suppress(SelfidError):
            withdraw(asked, site, snapshot)
        now = listed.get(site.pane.ref.id)
        pane = site.pane if now is None or snapshot.panes.root_pid(now) == site.root.pid else None
    if pane:
        snapshot.panes.terminal(pane.ref.on).close_pane(pane)
