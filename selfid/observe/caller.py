"""The caller's own pane: from a ticket inside a sandbox, else from live facts.

Each way imports only what it needs: a ticket needs neither psutil nor a terminal.
"""

import os
from typing import TYPE_CHECKING

from selfid.agents import may_have_a_ticket
from selfid.errors import UsageError
from selfid.model import Answer, Env
from selfid.names import check_seat, is_session_id
from selfid.observed import Told

if TYPE_CHECKING:
    from selfid.config import Config
    from selfid.observe.gather import Located
    from selfid.observe.tickets import Ticket


class Caller:
    def __init__(
        self, answer: Answer, variables: Env, *, located: "Located | None" = None, holder: str | None = None
    ) -> None:
        self.answer = answer
        self.variables = variables  # those of the pane that was found
        self.located = located  # None in a sandbox, where the answer is a ticket's
        self.holder = holder  # there, the seat that holds the pane


def told_session(session: str | None) -> Told | None:
    if session is not None and not is_session_id(session):
        raise UsageError(f"{session[:40]!r} is not a session id; give the agent's own id for the conversation")
    return Told(session) if session else None


def identify(
    seat: str | None = None,
    told: Told | None = None,
    *,
    config: "Config | None" = None,
    with_holder: bool = False,
    trust_ancestry: bool = False,
) -> Caller:
    """The last two options are those of `gather.locate`."""
    if seat is not None:
        check_seat(seat)
    ticket = None
    if may_have_a_ticket(os.environ):
        from selfid.observe import tickets

        ticket = tickets.find(told.id if told else None)
        if ticket and tickets.is_untouched(ticket):
            return _by_ticket(ticket, seat)

    from selfid.terminals.early import EarlyListing

    with EarlyListing() as early:
        from selfid.config import load
        from selfid.observe.gather import locate
        from selfid.observe.snapshot import Snapshot

        snapshot = Snapshot.take(config or load(), early=early)
        found = locate(snapshot, seat, told, with_holder=with_holder, trust_ancestry=trust_ancestry)
    if ticket and found.answer.reason == "sandboxed":
        return _by_ticket(ticket, seat, nested=found.answer.session is not None)
    return Caller(found.answer, found.pane.variables if found.pane else {}, located=found)


def _by_ticket(ticket: "Ticket", seat: str | None, *, nested: bool = False) -> Caller:
    from selfid.decision.sandbox import answer_inside

    answer = answer_inside(ticket.answer, seat or ticket.holder, nested=nested)
    return Caller(answer, ticket.variables, holder=ticket.holder)
