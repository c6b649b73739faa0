"""The plain values that the system and the drivers pass up to the decisions."""

from enum import Enum
from typing import Final, Generic, Literal, NamedTuple, TypeVar

from selfid.model import Env, PaneRef, Server
from selfid.reasons import Reason

P = TypeVar("P")

SHELLS = frozenset({"sh", "ash", "bash", "dash", "fish", "ksh", "zsh"})

# A client holds a conversation, with a screen or headless. A daemon runs commands for clients elsewhere.
# A background process runs sessions that no pane owns. A serving client is also a daemon for others.
# A helper runs commands for the one client that started it.
Role = Literal["interactive", "headless", "daemon", "background", "serving", "helper"]
Direction = Literal["right", "down"]  # of a new pane, from the one that is split


class Hidden(Enum):
    """A fact that the system does not tell. It is neither empty nor false, so test for it with `is`."""

    HIDDEN = "hidden"


HIDDEN: Final = Hidden.HIDDEN


class ProcessId(NamedTuple):
    """A pid alone is reused. Linux counts start times from boot, so they repeat too, and the boot is named."""

    pid: int
    started: int
    boot: str = ""


class Client(NamedTuple, Generic[P]):
    """An agent's process that holds a conversation."""

    agent: str
    process: P
    headless: bool


class Told(NamedTuple):
    """A session that the caller was told is its own, by a hook's payload or by `--session`."""

    id: str
    agent: str | None = None
    subagent: bool = False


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


class Tile(NamedTuple):
    """A pane's share of its window. herdr's windows are called tabs."""

    pane: str
    window: str
    columns: int
    rows: int
    border: int  # the cells that a split takes from the two halves
    zoomed: bool = False


class Listing(NamedTuple):
    """One server's panes, or why it gave none."""

    server: Server
    pid: int | None = None  # None where the server's processes are out of sight, as from a container
    panes: tuple[Pane, ...] = ()
    complete: bool = True
    fault: Reason | None = None
    complaint: str = ""  # the fault's cause and cure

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


class Witness(NamedTuple):
    """What an agent's live clients say of where a session is shown."""

    detail: str
    panes: tuple[PaneRef, ...] = ()
    # A proof overrules a label, a checked sighting stands by itself, and an unchecked one only confirms.
    weight: Literal["proof", "checked", "unchecked"] = "checked"
    others: frozenset[PaneRef] = frozenset()  # panes that are proven to show another session
    may_change: bool = False  # a title follows its session a moment late, so a second look could do better
    may_be_glance: bool = False  # the one pane may only be looking at a session that is another seat's
