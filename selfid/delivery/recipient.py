"""Finds what is in a seat's pane, and which conversation is the seat's own."""

import time
from typing import NamedTuple

from selfid import agents
from selfid.agents.base import Agent
from selfid.errors import Undelivered, Unseen
from selfid.observe.sessions import sessions_shown
from selfid.observe.snapshot import Snapshot
from selfid.observed import HIDDEN, SHELLS, Client, Pane
from selfid.store.placement import Placement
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
    def root_pid(self) -> int | None:
        return self.root.pid if self.root else self.pane.root

    @property
    def has_a_program_in_front(self) -> bool:
        """On the terminal's word, for a sandbox that hides the foreground job."""
        return self.terminal.foreground(self.pane) not in (None, "", *SHELLS)

    @property
    def is_starting(self) -> bool:
        if self.agent is None or self.client is None:
            return False
        is_young = abs(time.time() - self.client.created) < self.agent.start_up_seconds
        return is_young and (self.session is None or self.agent.awaits_its_inbox(self.client))


def recipient_in(pane: Pane, seat: str, snapshot: Snapshot) -> Recipient:
    found = Recipient(seat, pane, snapshot.panes.terminal(pane.ref.on), snapshot.panes.root(pane))
    own = snapshot.store.of_seat(seat)
    if own and own.root.pid != snapshot.panes.root_pid(pane):  # it was found by its label or its session
        own = None
    try:
        client = snapshot.occupants.client_in(pane) if found.root else None
    except Unseen:
        found, client = found._replace(root=None), None
    if client and client.headless:
        cure = "send again when the seat has an interactive session"
        raise Undelivered("not_ready", f"{seat} runs {client.agent} without a screen, and takes no messages; {cure}")
    if client:
        recorded = own.session if own and own.occupant == client.process.id else None
        session, shows_anothers = _conversation(found, client, recorded, snapshot)
        agent = agents.driver(client.agent)
        return found._replace(agent=agent, client=client.process, session=session, shows_anothers=shows_anothers)
    if name := _agent_seen_from_a_sandbox(found, own, snapshot):
        shows_anothers = pane.session in _others_sessions(seat, snapshot) - {own.session if own else None}
        return found._replace(agent=agents.driver(name), shows_anothers=shows_anothers)
    if own is None or own.agent not in agents.AGENTS:
        return found
    raise Undelivered("not_ready", f"{seat}'s {own.agent} is not running in {pane.ref}; start it, then send again")


def _agent_seen_from_a_sandbox(to: Recipient, own: Placement | None, snapshot: Snapshot) -> str | None:
    """Linux's sandboxes hide the pane's processes, and macOS's shows only their names. The terminal says more."""
    if to.root is None:
        if own is None or own.agent not in agents.AGENTS:
            return None
        occupant = snapshot.processes.get(own.occupant.pid)  # on macOS, tmux gives a program's file name
        names = (own.program, own.agent, *([occupant.name] if occupant and occupant.id == own.occupant else []))
        return own.agent if to.terminal.foreground(to.pane) in names else None
    hidden = (each for each in snapshot.processes.led_by(to.root.pid) if each.argv is HIDDEN and not each.stopped)
    role = next(filter(None, map(snapshot.processes.agent_role, hidden)), None)
    return role[0] if role and to.has_a_program_in_front else None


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
