"""Pane and server references as people type them."""

import os
import re
import stat

from selfid import terminals
from selfid.errors import Refusal, TerminalError, UsageError
from selfid.model import LOCAL, Answer, PaneRef, Server
from selfid.observe.snapshot import Snapshot
from selfid.observed import Pane
from selfid.system.sockets import peer_pid
from selfid.terminals import TERMINALS, calls


def parse(text: str) -> PaneRef:
    """The server is empty where the text leaves it out."""
    terminal, _, rest = text.partition(":")
    if terminal not in TERMINALS:
        terminal, rest = "", text
    for name in [terminal] if terminal else TERMINALS:
        pattern = rf"(?:([^\x00-\x1f]+):)?({terminals.driver(name).pane_id_pattern})"
        match = re.fullmatch(pattern, rest)
        if match and (terminal or not match[1]):
            return PaneRef(name, match[1] or "", match[2])
    raise UsageError(f"{text[:80]!r} is not a pane; write it as `selfid whoami` prints it, or as %3 or herdr:w1:p2")


def find_pane(given: str | PaneRef, snapshot: Snapshot) -> Pane:
    """The one live pane that is meant, or a Refusal."""
    text = _local_text(given)
    wanted = parse(text)
    if wanted.server:
        listings = [snapshot.panes.listing(Server(wanted.terminal, _absolute(wanted.server)))]
    else:
        listings = [each for each in snapshot.widened().servers.listings if each.server.terminal == wanted.terminal]
    fits = []
    for listing in listings:
        if listing.fault and (wanted.server or listing.may_hide_seats):
            raise Refusal(Answer("unknown", listing.fault, hint=listing.complaint))
        if not listing.fault:
            current = snapshot.panes.terminal(listing.server).current_id(wanted.id)
            fits += [pane for pane in listing.panes if pane.ref.id == current]
    if len(fits) > 1:
        refs = tuple(pane.ref for pane in fits)
        hint = f"{text} is on several servers ({', '.join(map(str, refs))}); name one of these"
        raise Refusal(Answer("ambiguous", "several_servers", hint=hint, candidates=refs))
    if not fits:
        raise Refusal(Answer("none", "no_such_pane", hint=f"there is no live pane {text}; name one that exists"))
    return fits[0]


def find_server(given: str | PaneRef, snapshot: Snapshot) -> Server:
    """A pane's server, `TERMINAL:ADDRESS`, or an address alone, whose terminal is that of the process listening."""
    if isinstance(given, PaneRef):
        return parse(_local_text(given)).on
    terminal, _, address = given.partition(":")
    if terminal in TERMINALS and address:
        return Server(terminal, _absolute(address))
    if not given:
        raise UsageError("the server is empty; give its socket, such as /tmp/tmux-1000/default")
    unknown = Server("the server", _absolute(given))
    try:
        with calls.connected(unknown, unknown.address, snapshot.config.deadline) as connection:
            process = snapshot.processes.get(peer_pid(connection))
    except TerminalError as error:
        raise error.as_refusal() from None
    if process and (name := snapshot.processes.terminal_served_by(process)):
        return Server(name, unknown.address)
    raise UsageError(f"it is not clear which terminal listens at {given}; write it as TERMINAL:{given}")


def _local_text(pane: str | PaneRef) -> str:
    if isinstance(pane, PaneRef) and pane.host != LOCAL:
        raise UsageError(f"{pane} is on another host; use the command, with --host")
    return str(pane)


def _absolute(address: str) -> str:
    """An address can also be a bare name, which a folder here may happen to share."""
    is_path = "/" in address or (os.path.exists(address) and stat.S_ISSOCK(os.stat(address).st_mode))
    return os.path.abspath(address) if is_path else address
