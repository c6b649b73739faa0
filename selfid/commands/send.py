"""Pastes a message into a seat's pane, as text that can run nothing."""

import time
from collections.abc import Callable
from typing import NamedTuple

from selfid import agents
from selfid.agents.base import Agent
from selfid.commands.claim import claim_as
from selfid.commands.env import corrected_env
from selfid.commands.exec import exec_command
from selfid.commands.messages import check_message
from selfid.commands.where import find_seat
from selfid.config import load
from selfid.errors import Refusal, SelfidError, Unsupported
from selfid.model import PaneRef
from selfid.names import check_seat, printable
from selfid.observe import liveness
from selfid.observe.caller import Caller, identify
from selfid.observe.snapshot import Snapshot
from selfid.observed import Pane
from selfid.terminals.base import Terminal, bracketed

ARRIVAL_SECONDS = 3.0
TELLING_LENGTH = 40  # characters; a tall paste scrolls, so its end is what stays in view


class Delivery(NamedTuple):
    seat: str
    pane: PaneRef
    submitted: bool
    hint: str | None = None  # why Enter was asked for and not pressed


def claim_for_sending(seat: str, warn: Callable[[str], None]) -> Caller:
    """A refused claim is only a warning."""
    caller = identify(seat, config=load())
    try:
        refusal = claim_as(caller, seat).hint
    except SelfidError as error:
        refusal = str(error)
    if refusal:
        warn(f"warning: {seat} was not claimed: {refusal}")
    return caller


def hand_over_if_configured(words: list[str], caller: Caller) -> None:
    if sender := load().sender:
        exec_command([*sender, *words], corrected_env(caller))


def send(sender: str, recipient: str, message: str, submit: bool = False) -> Delivery:
    check_seat(sender)
    check_message(message)
    snapshot = Snapshot.take(load())
    answer = find_seat(check_seat(recipient), snapshot)
    pane = snapshot.panes.get(answer.pane) if answer.pane else None
    if pane is None:
        raise Refusal(answer)
    terminal, agent = snapshot.panes.terminal(pane.ref.on), _agent_in_front(pane, snapshot)
    # The name goes first, where a leading "!" or "/" would be a command to an agent.
    lines = [printable(line.expandtabs(4)) for line in f"[{sender}] {message.rstrip()}".splitlines()]
    if agent is None:  # it may not know a paste, and then a line feed would be Enter
        terminal.paste(pane, "␊".join(lines))
        hint = "the message was pasted but not submitted: no recognised agent is in front; press Enter there"
        return Delivery(recipient, pane.ref, False, hint if submit else None)
    # The space keeps a last word such as $HOME from opening a pop-up that would take the Enter.
    text = "\n".join(lines) + " "
    screen = terminal.screen(pane) if submit else _screen_if_readable(terminal, pane)
    if agent.shows_dialog(screen):
        raise SelfidError(f"nothing was sent: {recipient} has a dialog open; answer it, then send again")
    terminal.write(pane, bracketed(text))
    if not submit:
        return Delivery(recipient, pane.ref, False)
    if _arrives(terminal, pane, text, agent, screen):
        terminal.write(pane, "\r")
        return Delivery(recipient, pane.ref, True)
    hint = "the message was not submitted: it did not appear, or a dialog has opened; look at that pane"
    return Delivery(recipient, pane.ref, False, hint)


def _agent_in_front(pane: Pane, snapshot: Snapshot) -> Agent | None:
    if client := snapshot.occupants.client_in(pane):
        agent = agents.driver(client.agent)
        takes_prompts = not client.headless and not agent.is_viewer(client.process)
        return agent if takes_prompts and client.process.in_foreground else None
    holder = liveness.holder(pane, snapshot, leniently=True)
    if snapshot.panes.root(pane) is None and holder and holder.agent in agents.AGENTS:  # from a sandbox
        in_front = snapshot.panes.terminal(pane.ref.on).foreground(pane) in (holder.program, holder.agent)
        return agents.driver(holder.agent) if in_front else None
    return None


def _screen_if_readable(terminal: Terminal, pane: Pane) -> str:
    try:
        return terminal.screen(pane)
    except Unsupported:
        return ""


def _arrives(terminal: Terminal, pane: Pane, text: str, agent: Agent, before: str) -> bool:
    """Whether the screen gains the text's end, or the agent's placeholder for it, and no dialog."""
    signs = (_squeezed(text)[-TELLING_LENGTH:], _squeezed(agent.paste_placeholder))

    def sightings(screen: str) -> int:
        return sum(map(_squeezed(screen).count, signs))

    give_up = time.monotonic() + ARRIVAL_SECONDS
    while sightings(screen := terminal.screen(pane)) <= sightings(before):
        if time.monotonic() > give_up:
            return False
        time.sleep(0.02)
    return not agent.shows_dialog(screen)


def _squeezed(text: str) -> str:
    """Without what wrapping adds."""
    return "".join(text.replace("│", " ").split())
