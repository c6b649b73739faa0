"""Chooses the server on which a seat's pane is opened."""

import os
from typing import NamedTuple

from selfid import terminals
from selfid.errors import Refusal, SelfidError
from selfid.model import Answer, PaneRef, Server
from selfid.observe.caller import identify
from selfid.observe.references import find_server
from selfid.observe.snapshot import Snapshot

FALLBACK = "tmux"  # for a caller that is in no terminal which can open panes


class Destination(NamedTuple):
    server: Server
    caller: PaneRef | None = None  # the caller's pane, if it is on that server
    is_named: bool = False  # by the user, who then knows how to reach it


def caller_outside_a_sandbox(snapshot: Snapshot) -> Answer:
    caller = identify(config=snapshot.config)
    if caller.located is None:
        raise SelfidError("a pane cannot be spawned from a sandbox, which it would escape; spawn from outside it")
    if caller.answer.reason == "sandboxed":
        raise Refusal(caller.answer)
    return caller.answer


def choose_destination(
    caller: Answer, snapshot: Snapshot, named: str | PaneRef | None, former: Server | None = None
) -> Destination:
    """The named server, else the seat's former one if it runs, else the caller's, else one that can be started."""
    own = caller.pane if caller.pane and terminals.driver(caller.pane.terminal).capabilities.spawns else None
    if former and not (
        former.terminal in terminals.TERMINALS and terminals.driver(former.terminal).capabilities.spawns
    ):
        former = None
    if named is not None:
        server = _named(named, snapshot, former)
    elif former and not snapshot.panes.listing(former).is_absent:
        server = former
    elif own:
        server = own.on
    elif former and terminals.driver(former.terminal).can_be_started:
        server = former
    elif caller.status in ("found", "none"):
        server = _fallback(snapshot)
    else:
        raise Refusal(caller, also="or name a server with --server")
    listing = snapshot.panes.listing(server)
    if listing.fault and not (listing.is_absent and terminals.driver(server.terminal).can_be_started):
        raise Refusal(Answer("unknown", listing.fault, hint=listing.complaint))
    return Destination(listing.server, own if own and own.on == listing.server else None, named is not None)


def _named(named: str | PaneRef, snapshot: Snapshot, former: Server | None) -> Server:
    """Where nothing listens at a bare path, its terminal cannot be told. For `spawn` that is more likely a slip."""
    try:
        return find_server(named, snapshot)
    except Refusal as refusal:
        if refusal.reason not in ("no_socket", "server_gone"):
            raise
        address = os.path.realpath(str(named))
        if former and (former.address == address or former.terminal == FALLBACK):
            return Server(former.terminal, address)
        raise Refusal(refusal.answer, also=f"to start {FALLBACK} there, write {FALLBACK}:{address}") from None


def _fallback(snapshot: Snapshot) -> Server:
    """A popup or a key binding has no pane, but its variables name its server."""
    named = terminals.driver(FALLBACK).named_by(os.environ)
    if named and not snapshot.panes.listing(named.on).is_absent:
        return named.on
    ((folder, _),) = terminals.TERMINALS[FALLBACK].places()
    return Server(FALLBACK, os.path.join(os.path.realpath(folder), "default"))
