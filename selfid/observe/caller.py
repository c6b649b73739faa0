"""The caller's own pane: from a ticket inside a sandbox, else from the live world."""

from typing import TYPE_CHECKING, NamedTuple

from selfid.errors import UsageError
from selfid.model import Answer, Env
from selfid.names import check_seat, is_session_id
from selfid.observe import tickets

if TYPE_CHECKING:
    from selfid.config import Config
    from selfid.decision.walk import Client
    from selfid.observe.snapshot import World
else:  # a quoted annotation in a named tuple would start the compiler, at a millisecond a run
    Client = World = object


class Told(NamedTuple):
    """A session that the caller was told is its own, by a hook's payload or by `--session`."""

    id: str
    agent: str | None = None
    subagent: bool = False


class Identity(NamedTuple):
    answer: Answer
    variables: Env  # those of the pane that was found
    world: World | None = None  # None where a ticket answered
    client: Client | None = None  # the agent in the caller's ancestry that occupies the pane


def told_session(session: str | None) -> Told | None:
    if session is not None and not is_session_id(session):
        raise UsageError(f"{session[:40]!r} is not a session id; give the agent's own id for the conversation")
    return Told(session) if session else None


def identify(seat: str | None = None, told: Told | None = None, config: "Config | None" = None) -> Identity:
    if seat is not None:
        check_seat(seat)
    ticket = tickets.find()
    if ticket and told and told.id != getattr(ticket.answer.session, "id", None):
        ticket = None
    if ticket and tickets.is_untouched(ticket):
        return Identity(ticket.answer, ticket.variables)

    from selfid.observe.gather import locate_self

    identity = locate_self(config, seat, told)
    if ticket and identity.answer.reason == "sandboxed":
        nested = identity.answer.session is not None
        return Identity(ticket.answer._replace(owner=ticket.answer.owner and not nested), ticket.variables)
    return identity


def whoami(seat: str | None = None, session: str | None = None) -> Answer:
    """Which pane this process is in. It changes nothing.

    `seat` lets the label route run, and `session` stands in for the agent's session variable.
    """
    answer, _, world, _ = identify(seat, told_session(session))
    pane = world.pane(answer.pane) if world and answer.pane and seat is None else None
    if world is None or pane is None:
        return answer._replace(seat=seat or answer.seat)

    from selfid.observe.liveness import holder

    placement = holder(pane, world, world.store.leniently)
    return answer._replace(seat=placement.seat if placement else None)
