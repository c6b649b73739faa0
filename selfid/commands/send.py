"""Sends a message to a seat, or to a whole team."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from selfid.commands.env import corrected_env
from selfid.commands.exec import exec_command
from selfid.commands.sender import Sender, identify_sender
from selfid.commands.where import find_seat
from selfid.config import load
from selfid.delivery.keyboard import NoBox
from selfid.delivery.lock import sender_lock
from selfid.delivery.messages import check_message, compose
from selfid.delivery.recipient import Recipient, recipient_in
from selfid.delivery.routes import Delivery, deliver_to
from selfid.errors import Refusal, SelfidError, UsageError, unforeseen
from selfid.model import Answer
from selfid.names import check_seat, is_asked
from selfid.observe.snapshot import Snapshot
from selfid.seats.survey import survey

__all__ = ["Broadcast", "Delivery", "broadcast", "send"]

RETRY_SECONDS = 0.1
NEW_VIEW_SECONDS = 2.0


class Broadcast(NamedTuple):
    deliveries: list[Delivery]


def send(seat: str, message: str, *, submit: bool = False, paste: bool = False) -> Delivery:
    """Send from this process's seat, or as an operator. Raises Undelivered, or Refusal where the seat has no pane."""
    check_seat(seat)
    check_message(message)
    sender = identify_sender()
    return deliver(sender.name, seat, message, submit, paste, sender.reply())


def broadcast(team: str, message: str, *, submit: bool = False, paste: bool = False) -> Broadcast:
    """Send to each other seat of a team. A delivery that failed has a `hint`."""
    check_message(message)
    sender = identify_sender()
    return deliver_to_team(sender.name, team, message, submit, paste, sender.reply())


def hand_over_if_configured(words: list[str], sender: Sender, options: list[str]) -> None:
    """Become the config's `sender`, which knows none of the `options` that were given."""
    if program := load().sender:
        if options:
            raise UsageError(f"the config's `sender` delivers this, and takes no {options[0]}; leave that out")
        exec_command([*program, *words], corrected_env(sender.caller))


def deliver(
    sender: str, recipient: str, message: str, submit: bool = False, paste: bool = False, reply: str = ""
) -> Delivery:
    """The part of sending that is done on the recipient's host."""
    text = compose(sender, check_message(message), reply)
    found, snapshot = _once_started(check_seat(recipient), Snapshot.take(load()))
    return _deliver_patiently(found, text, snapshot, submit=submit, paste=paste)


def deliver_to_team(
    sender: str, team: str, message: str, submit: bool = False, paste: bool = False, reply: str = ""
) -> Broadcast:
    """All are sent at once, so that a seat that is slow to confirm holds up no other."""
    text, snapshot = compose(sender, check_message(message), reply), Snapshot.take(load(), "running")
    seats = [seat.name for seat in survey(snapshot).seats if is_asked(seat.name, None, team) and seat.name != sender]
    if not seats:
        hint = f"the team {team!r} has no other seat; `selfid status` lists the seats"
        raise Refusal(Answer("none", "no_such_seat", hint=hint))
    results: dict[str, Delivery] = {}
    threads = []

    def attempt(seat: str, step: Callable[[str], None]) -> None:
        try:
            step(seat)
        except (SelfidError, OSError) as raised:
            error = raised if isinstance(raised, SelfidError) else unforeseen(raised)
            results[seat] = Delivery(seat, None, hint=str(error), reason=error.reason)

    def finish(found: Recipient, moment: Snapshot, seat: str) -> None:
        results[seat] = _deliver_patiently(found, text, moment, submit=submit, paste=paste)

    def begin(seat: str) -> None:  # in this thread, which alone may use this snapshot's store
        nonlocal snapshot  # a wait for one seat to start leaves a later one for the rest
        found, snapshot = _once_started(seat, snapshot)
        threads.append(threading.Thread(target=attempt, args=(seat, partial(finish, found, snapshot))))
        threads[-1].start()

    for seat in seats:
        attempt(seat, begin)
    for thread in threads:
        thread.join()
    return Broadcast([results[seat] for seat in seats])


def _deliver_patiently(to: Recipient, text: str, snapshot: Snapshot, *, submit: bool, paste: bool) -> Delivery:
    """After any wait the recipient is found anew: the seat may have moved, and its pane may show something else."""
    give_up = time.monotonic() + NEW_VIEW_SECONDS
    while True:
        with sender_lock(queued_for := to) as has_waited:
            if has_waited:
                to, snapshot = _once_started(to.seat, Snapshot.take(snapshot.config))
            try:
                if to.root_pid == queued_for.root_pid:
                    return deliver_to(to, text, snapshot, submit=submit, paste=paste)
            except NoBox:
                if time.monotonic() > give_up:
                    raise
        time.sleep(RETRY_SECONDS)
        to, snapshot = _once_started(to.seat, Snapshot.take(snapshot.config))


def _once_started(seat: str, snapshot: Snapshot) -> tuple[Recipient, Snapshot]:
    """An agent that has only just been spawned is given time to open its session."""
    while True:
        answer = find_seat(seat, snapshot)
        pane = snapshot.panes.get(answer.pane) if answer.pane else None
        if pane is None:
            raise Refusal(answer)
        found = recipient_in(pane, seat, snapshot)
        if not found.is_starting:
            return found, snapshot
        time.sleep(RETRY_SECONDS)
        snapshot = snapshot.later()
