"""Finds what is in a seat's pane, and which conversation is the seat's own."""

import time
from typing import NamedTuple

from selfid import agents
from selfid.agents.base import Agent
from selfid.errors import Undelivered
from selfid.observe.sessions import sessions_shown
from selfid.observe.snapshot import Snapshot
from selfid.observed import Client, Pane
from selfid.system.processes import Process
from selfid.terminals.base import Terminal


class Recipient(NamedTuple):
    seat: str
    pane: Pane
    terminal: Terminal
    root: Process | None  # None from a sandbox, which hides the pane's processes
    agent: Agent | None = None
    client: Process | None = None
    session: str | None = None  # the seat's own, if it can be told
    shows_anothers: bool = False  # the pane shows another seat's conversation

    @property
    def is_starting(self) -> bool:
        if self.agent is None or self.client is None or self.session:
            return False
        return 0 <= time.time() - self.client.created < self.agent.start_up_seconds


def recipient_in(pane: Pane, seat: str, snapshot: Snapshot) -> Recipient:
    found = Recipient(seat, pane, snapshot.panes.terminal(pane.ref.on), snapshot.panes.root(pane))
    own = snapshot.store.of_seat(seat)
    if own and own.root.pid != snapshot.panes.root_pid(pane):  # it was found by its label or its session
        own = None
    client = snapshot.occupants.client_in(pane) if found.root else None
    if client and client.headless:
        cure = "send again when the seat has an interactive session"
        raise Undelivered("not_ready", f"{seat} runs {client.agent} without a screen, and takes no messages; {cure}")
    if client:
        recorded = own.session if own and own.occupant == client.process.id else None
        session, shows_anothers = _conversation(found, client, recorded, snapshot)
        agent = agents.driver(client.agent)
        return found._replace(agent=agent, client=client.process, session=session, shows_anothers=shows_anothers)
    if own is None or own.agent not in agents.AGENTS:
        return found
    if found.root is None and found.terminal.foreground(pane) in (own.program, own.agent):
        shows_anothers = pane.session in _others_sessions(seat, snapshot) - {own.session}
        return found._replace(agent=agents.driver(own.agent), shows_anothers=shows_anothers)
    raise Undelivered("not_ready", f"{seat}'s {own.agent} is not running in {pane.ref}; start it, then send again")


def _conversation(
    recipient: Recipient, client: Client[Process], recorded: str | None, snapshot: Snapshot
) -> tuple[str | None, bool]:
    """The seat's session, and whether the pane shows another seat's instead.

    A pane that shows a conversation which is nobody's has begun a new one for its seat, as with `/new`.
    """
    finder, ref = snapshot.surroundings.finder(client.agent), recipient.pane.ref
    shown = agents.driver(client.agent).session_under(client.process, {})
    witness = finder.witness(recorded, None) if recorded and not shown else None
    if recorded and (shown == recorded or (witness and ref in witness.panes)):
        return recorded, False
    others = _others_sessions(recipient.seat, snapshot)
    if not shown and (session := sessions_shown(snapshot, others).get(ref)):
        shown = session.id
    if shown:
        return (recorded, True) if shown in others else (shown, False)
    if any(ref in finder.witness(other, None).panes for other in others):  # in two panes at once
        return recorded, True
    return None if witness and ref in witness.others else recorded, False


def _others_sessions(seat: str, snapshot: Snapshot) -> set[str]:
    return {each.session for each in snapshot.store.all() if each.session and each.seat != seat}
