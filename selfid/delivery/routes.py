"""Chooses the route to a recipient, and takes it."""

from contextlib import suppress
from typing import Literal, NamedTuple

from selfid.agents.base import Letter, NoInbox
from selfid.agents.sandboxes import allow_send_cure
from selfid.delivery import keyboard, screen
from selfid.delivery.recipient import Recipient
from selfid.errors import Undelivered
from selfid.model import PaneRef
from selfid.observe.snapshot import Snapshot
from selfid.reasons import Reason

Via = Literal["inbox", "keyboard", "screen"]

CONFIRMATION_DEADLINES = 2.5  # an agent gets this many of the config's deadlines to confirm a message


class Delivery(NamedTuple):
    """Unless it has a `hint`, all that was asked for was done."""

    seat: str
    pane: PaneRef | None
    submitted: bool = False  # the agent has it as a prompt
    hint: str | None = None
    via: Via | None = None
    reason: Reason | None = None


def deliver_to(to: Recipient, text: str, snapshot: Snapshot, *, submit: bool, paste: bool) -> Delivery:
    """Call it under `sender_lock`. Raises Undelivered, unless the text has reached the pane or the agent."""
    seconds = snapshot.config.deadline * CONFIRMATION_DEADLINES
    if not paste and to.agent and to.client and to.session:
        with suppress(NoInbox):
            to.agent.post(Letter(to.session, text, seconds), to.client, snapshot.surroundings)
            return Delivery(to.seat, to.pane.ref, submitted=True, via="inbox")
    if to.agent:
        obstacle = keyboard.enter(to, to.agent, text, seconds, submit=submit)
        via: Via = "keyboard"
    else:
        via = _to_another_program(to, text, snapshot, paste=paste)
        obstacle = "no recognised agent is in front; leave --submit out" if submit else None
    if obstacle:
        hint = f"the message to {to.seat} was not submitted: {obstacle}"
        return Delivery(to.seat, to.pane.ref, hint=hint, via=via, reason="not_submitted")
    return Delivery(to.seat, to.pane.ref, submitted=submit, via=via)


def _to_another_program(to: Recipient, text: str, snapshot: Snapshot, *, paste: bool) -> Via:
    if to.root is None or to.root.tty is None:
        cause = f"what runs in {to.pane.ref} cannot be seen from this sandbox"
        raise Undelivered("sandboxed", f"{cause}; {allow_send_cure()}")
    if screen.is_read_by_lines(to.root.tty, snapshot.processes.led_by(to.root.leader)):
        screen.show(to.root.tty, text, snapshot.config.deadline)
        return "screen"
    if not paste:
        cure = "leave it, or add --paste to paste the message into it"
        raise Undelivered("not_ready", f"{to.seat} has a program in front that takes every key; {cure}")
    # One line, since the program may not know a paste, and would then take a line feed for Enter.
    to.terminal.paste(to.pane, text.expandtabs(4).replace("\n", "␊"))
    return "keyboard"
