"""The plain values that are gathered, and that decisions are made from."""

from typing import Literal, NamedTuple

from selfid.model import Env, PaneRef, Server, Session


class ProcessId(NamedTuple):
    """A pid alone is reused; with its start time it names one process."""

    pid: int
    started: int


class Pane(NamedTuple):
    """A live pane as its terminal lists it."""

    ref: PaneRef
    root: int | None  # None where the terminal must be asked for it
    variables: Env  # what a process in this pane should have
    label: str = ""
    title: str | None = None  # as the program in it set it; None where the terminal does not tell
    session: str = ""  # what the terminal believes, which proves nothing
    takes_label: bool = True
    label_in_step: bool = True  # False where one of the label's copies is missing or differs
    shared_label: str = ""  # the title of a split tab, which names no pane until one is left


class Listing(NamedTuple):
    """One server's panes, or why it gave none."""

    server: Server
    pid: int | None = None  # None where the server's processes are out of sight, as from a container
    panes: tuple[Pane, ...] = ()
    complete: bool = True
    fault: str | None = None  # a stable code
    complaint: str = ""

    @property
    def is_absent(self) -> bool:
        """No server is at that address."""
        return self.fault in ("server_gone", "no_socket")

    @property
    def is_unreachable(self) -> bool:
        """A server may be there, and gave no answer."""
        return self.fault is not None and not self.is_absent

    @property
    def may_hide_seats(self) -> bool:
        """Unreachable, and not another user's."""
        return self.is_unreachable and self.fault != "foreign"


class Trace(NamedTuple):
    """Where the caller's ancestry leads."""

    to: Literal["pane", "host", "nowhere", "unseen"]
    reason: str
    detail: str
    pane: PaneRef | None = None
    host_agent: str | None = None


class Nominee(NamedTuple):
    """A pane that carries the seat's label, or that the store gives the seat."""

    pane: PaneRef
    agent: str | None = None  # whose live client is in it
    holder: str | None = None  # the seat whose live placement claims it
    outlived: bool = False  # the label was written for an occupant that has ended
    seen: bool = True  # its root process is in sight, so it is on this machine


class Witness(NamedTuple):
    """What an agent's live clients say of where a session is shown."""

    detail: str
    panes: tuple[PaneRef, ...] = ()
    # A proof overrules a label, a checked sighting stands by itself, and an unchecked one only confirms.
    weight: Literal["proof", "checked", "unchecked"] = "checked"
    others: frozenset[PaneRef] = frozenset()  # panes that are proven to show another session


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
