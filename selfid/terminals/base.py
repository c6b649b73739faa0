"""What a terminal's driver offers. It overrides what its capabilities declare; the rest refuses."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Literal, NamedTuple

from selfid.errors import TerminalError, Unsupported
from selfid.model import Env, PaneRef, Server, Session
from selfid.names import is_seat
from selfid.observed import HIDDEN, Direction, Listing, Pane, Tile
from selfid.system.machine import pid_space
from selfid.system.processes import Process, ProcessTable
from selfid.system.programs import is_interpreter
from selfid.system.sockets import peer_pid
from selfid.terminals import calls
from selfid.terminals.early import EarlyListing


class Capabilities(NamedTuple):
    proof: Literal["pid", "tty"]
    label_scope: Literal["pane", "tab"]
    writes_label: bool | str  # text gives the condition
    reports_session: bool
    spawns: bool | str
    sends: bool | str
    clears_session: bool = False
    label_is_title: bool = False  # so a label cannot be told from a title that a program set
    labels_outlive_server: bool = False


class Terminal:
    """One server. Every call has a checked target and a deadline, and fails with TerminalError."""

    name: ClassVar[str]
    capabilities: ClassVar[Capabilities]
    pane_id_pattern: ClassVar[str]
    can_be_started: ClassVar[bool] = False  # by selfid, at an address where no server runs
    client_beside_server: ClassVar[str | None] = None  # its command's file, where that is not the server's own
    # Shown when the caller's ancestry reaches a server that has no address.
    unaddressable: ClassVar[str] = "its server's socket cannot be found; add it to `servers` in the config"

    def __init__(
        self,
        address: str,
        processes: ProcessTable,
        *,
        deadline: float,
        reports: bool = True,
        early: EarlyListing | None = None,
    ) -> None:
        self.address = address
        self.processes = processes
        self.deadline = deadline  # seconds for one call
        self.reports = reports  # whether the terminal is told of seats and sessions, beside their labels
        self.early = early
        self._servers_client: str | None = None

    @classmethod
    def named_by(cls, env: Env) -> PaneRef | None:
        """The server and pane that the variables name. The id is empty where they name only a server."""
        raise NotImplementedError

    @classmethod
    def addresses_of(cls, server: Process, root: Process) -> Iterator[str]:
        """Where the server that started a pane's root process may listen, cheapest guess first."""
        if named := cls.named_by(root.env_hints):
            yield named.server
        yield from bound_by(server)

    @classmethod
    def address_at(cls, path: str) -> str | None:
        """The address that a file in one of the table's places stands for, if any."""
        return None if path.endswith(".lock") else path

    def list_panes(self, near: Process | None = None) -> Listing:
        """The live panes. Given a root process, the driver may list its pane alone."""
        raise NotImplementedError

    def version(self) -> str:
        raise NotImplementedError

    def roots(self, panes: Sequence[Pane]) -> dict[PaneRef, int]:
        """The root pids that the listing left out."""
        return {}

    def current_id(self, pane_id: str) -> str:
        """The id that a pane has now, where old ones stay valid."""
        return pane_id

    def foreground(self, pane: Pane) -> str | None:
        """The name of the program in front, for callers that cannot see processes."""
        return None

    def write_labels(self, labels: Sequence[tuple[Pane, str]]) -> None:
        """An empty label clears."""
        raise self.lacks("write a label")

    def stored_form(self, label: str) -> str:
        """The label as a listing gives it back."""
        return label

    def keeps_sessions_of(self, agent: str) -> bool:
        return self.capabilities.reports_session

    def report_sessions(self, sessions: Sequence[tuple[Pane, Session | None]]) -> Mapping[PaneRef, str]:
        """Tell the terminal each pane's session; return why, for those that it will not take."""
        raise self.lacks("record a session")

    def start_server(self, env: Env) -> None:
        """Where `can_be_started`, and unless opening the first pane does that."""

    def tiles(self, near: Pane) -> list[Tile]:
        """The panes of this one's session, in their windows' order; none where the terminal does not tell sizes."""
        return []

    # The next three run a command in a new pane without moving the focus. They return its id, if they are sure of it.

    def open_pane(self, beside: Pane, argv: Sequence[str], direction: Direction | None = None) -> str | None:
        raise self.lacks("split a pane for a seat")

    def open_window(self, beside: Pane, argv: Sequence[str], name: str) -> str | None:
        raise self.lacks("open a window for a seat")

    def open_first_pane(self, argv: Sequence[str], session: str, window: str, server_env: Env) -> str | None:
        raise TerminalError("no_panes", f"{self.name} at {self.address} has no pane; open one there first")

    def move_to_window(self, pane: Pane, name: str) -> None:
        raise self.lacks("move a pane")

    def rename_window(self, pane: Pane, old: str, new: str) -> None:
        """Only if the pane's window is named `old`."""

    def focus(self, pane: Pane) -> bool:
        """False where nobody is attached to see it."""
        raise self.lacks("move the focus")

    def attach_hint(self, pane: Pane | None) -> str | None:
        """How a person who is not attached gets to the pane, or to a server that `start_server` started."""
        return None

    def close_pane(self, pane: Pane) -> None:
        raise self.lacks("close a pane that is not in focus")

    def write(self, pane: Pane, text: str) -> None:
        """Put text on the pane's input as it is."""
        raise self.lacks("write to a pane that is not in focus")

    def paste(self, pane: Pane, text: str) -> None:
        """Paste one line. A terminal that knows whether the program wants brackets leaves them out if not."""
        self.write(pane, bracketed(text))

    def screen(self, pane: Pane) -> str:
        raise self.lacks("read a pane that is not in focus")

    @property
    def server(self) -> Server:
        return Server(self.name, self.address)

    def server_process(self) -> Process | None:
        with calls.connected(self.server, self.address, self.deadline) as connection:
            return self.processes.get(peer_pid(connection))

    def run(
        self, argv: Sequence[str], stdin: str | None = None, env: Env | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run the terminal's command. Hooks, cron and ssh often lack it on PATH, and then the server's own serves."""
        try:
            return calls.run(self.server, [self._servers_client or argv[0], *argv[1:]], self.deadline, stdin, env)
        except TerminalError as error:
            if error.reason != "no_program" or not self.switch_to_servers_client():
                raise
        return self.run(argv, stdin, env)

    def switch_to_servers_client(self) -> bool:
        """Have `run` use the program that the server runs, or the one beside it. False if that changes nothing."""
        server = None if self._servers_client else self.server_process()
        # The program of a server in a sandbox could be anything, and would run outside it.
        if server is None or not server.is_mine or pid_space(server.pid) != pid_space():
            return False
        if (program := server.executable) is HIDDEN or is_interpreter(program):
            return False
        path = os.path.join(os.path.dirname(program), self.client_beside_server or os.path.basename(program))
        self._servers_client = path if os.access(path, os.X_OK) else None
        return self._servers_client is not None

    def checked_ref(self, pane_id: str) -> PaneRef:
        """Every target comes from here, since terminals take an empty or odd one for the focused pane."""
        if not re.fullmatch(self.pane_id_pattern, pane_id):
            raise ValueError(f"not a {self.name} pane id: {pane_id!r}")
        return PaneRef(self.name, self.address, pane_id)

    def lacks(self, ability: str) -> Unsupported:
        return Unsupported(f"this {self.name} cannot {ability}; do that by hand, or run the seat in tmux")


def bound_by(server: Process) -> list[str]:
    """The sockets that a server is seen to listen on."""
    return [] if server.socket_paths is HIDDEN else server.socket_paths


def bracketed(text: str) -> str:
    return f"\x1b[200~{text}\x1b[201~"


def unless_label(title: str) -> str | None:
    """Where a label takes the title's place, what the program set cannot be read."""
    return None if " | " not in title and is_seat(title) else title
