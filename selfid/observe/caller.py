"""The caller's own pane: from a ticket inside a sandbox, else from live facts.

A ticket needs neither psutil nor a terminal, so all that does is imported only where there is no ticket.
"""

from typing import TYPE_CHECKING

from selfid.decision.sandbox import answer_inside
from selfid.errors import UsageError
from selfid.model import Answer, Env
from selfid.names import check_seat, is_session_id
from selfid.observe import tickets
from selfid.observed import Told

if TYPE_CHECKING:
    from selfid.config import Config
    from selfid.observe.gather import Located


class Caller:
    def __init__(self, answer: Answer, variables: Env, source: "Located | tickets.Ticket") -> None:
        self.answer = answer
        self.variables = variables  # those of the pane that was found
        self.source = source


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
    ticket = tickets.find(told.id if told else None)
    if ticket and tickets.is_untouched(ticket):
        return Caller(answer_inside(ticket.answer, seat or ticket.holder), ticket.variables, ticket)

    from selfid.config import load
    from selfid.observe.gather import locate
    from selfid.observe.snapshot import Snapshot

    found = locate(Snapshot.take(config or load()), seat, told, with_holder=with_holder, trust_ancestry=trust_ancestry)
    if ticket and found.answer.reason == "sandboxed":
        answer = answer_inside(ticket.answer, seat or ticket.holder, nested=found.answer.session is not None)
        return Caller(answer, ticket.variables, ticket)
    return Caller(found.answer, found.pane.variables if found.pane else {}, found)
