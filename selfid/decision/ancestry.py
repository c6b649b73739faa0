"""What the walk up an ancestry may ask about processes, and what it finds."""

from collections.abc import Iterable
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from selfid.observed import Client, Hidden, Role
from selfid.reasons import Reason

# "top" means that no ancestor settles it; the variables may still name a server that has the caller's pane.
End = Literal["terminal", "top", "daemon", "nowhere", "unseen"]


class ProcessFacts(Protocol):
    """One process. Some of these are slow to read, so the walk asks only when the answer matters."""

    pid: int
    parent: int
    leader: int  # of its Unix session
    name: str

    @property
    def program(self) -> str: ...
    @property
    def arguments(self) -> list[str] | Hidden: ...
    @property
    def tty(self) -> str | None: ...
    @property
    def in_foreground(self) -> bool | Hidden: ...
    @property
    def listens(self) -> bool | Hidden: ...
    @property
    def client_pids(self) -> set[int] | Hidden: ...
    def relays(self, inner_tty: str) -> bool | Hidden: ...


P = TypeVar("P", bound=ProcessFacts)


class ProcessTree(Protocol[P]):
    """The processes of one moment, and which of them selfid knows."""

    def get(self, pid: int) -> P | None: ...
    def parent_of(self, child: P) -> P | None: ...
    def led_by(self, leader: int) -> Iterable[P]: ...
    def agent_role(self, process: P) -> tuple[str, Role] | None: ...
    def terminal_served_by(self, process: P) -> str | None: ...
    def terminal_that_started(self, root: P, parent: P) -> str | None: ...
    def is_plain_terminal(self, parent: P, root: P) -> bool: ...
    def is_configured_daemon(self, process: P) -> bool: ...
    def is_configured_agent(self, process: P) -> bool: ...
    def only_passes_on(self, process: P) -> bool: ...
    def is_known_by_its_launcher(self, agent: str) -> bool: ...
    def is_sandbox(self, process: P) -> bool: ...


class Ancestry(NamedTuple, Generic[P]):
    end: End
    reason: Reason
    detail: str
    chain: tuple[P, ...]  # from the caller to the process that ended the walk
    clients: tuple[Client[P], ...]  # nearest first
    adrift: bool  # an orphan, or in an editor's terminal
    by: str | None = None  # the terminal or agent whose process ended the walk
    through: P | None = None  # the nearest unknown program, which could be running a job from anywhere

    @property
    def is_guest(self) -> bool:
        """Inside a pane, but not its owner. A headless agent in a background job shares the pane with its shell."""
        behind = (client.headless and client.process.in_foreground is False for client in self.clients)
        return self.adrift or len(self.clients) > 1 or any(behind)

    @property
    def is_of_the_owner(self) -> bool:
        """Under the one agent that could occupy the pane."""
        return bool(self.clients) and not self.is_guest
