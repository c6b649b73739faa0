"""What is gathered about a caller, for `routes.decide`."""

from typing import Literal, NamedTuple

from selfid.model import PaneRef, Session
from selfid.observed import Listing, Witness
from selfid.reasons import Reason


class Trace(NamedTuple):
    """Where the caller's ancestry leads, once its terminal has been asked."""

    to: Literal["pane", "daemon", "nowhere", "unseen"]
    reason: Reason
    detail: str
    pane: PaneRef | None = None
    daemon_agent: str | None = None  # whose daemon it is; None for one that no agent's driver knows
    through: str | None = None  # an unknown program on the way to the pane, which could be running another's job


class Nominee(NamedTuple):
    """A pane that carries the seat's label, or that the store gives the seat."""

    pane: PaneRef
    agent: str | None = None  # whose live client is in it
    holder: str | None = None  # the seat whose live placement claims it
    outlived: bool = False  # the label was written for an occupant that has ended
    seen: bool = True  # its root process is in sight, so it is on this machine


class Facts(NamedTuple):
    trace: Trace
    seat: str | None = None
    session: Session | None = None
    guest: bool = False  # inside the pane, but not its owner
    named: tuple[PaneRef, ...] = ()  # by the caller's variables
    labelled: tuple[Nominee, ...] = ()
    placed: Nominee | None = None  # the seat's live placement
    witness: Witness | None = None
    session_placed: PaneRef | None = None  # the pane of a live placement that records this session
    gap: Listing | None = None  # a server that could hold the caller's pane, and was not seen whole
    marked_sandboxed: bool = False  # by a variable, where no PID namespace gives the sandbox away
    sandbox_cure: str = ""
