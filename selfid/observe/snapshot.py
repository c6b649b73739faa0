"""The live facts of one moment: processes, panes, their agents and the store, each read at most once."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from selfid.agents import AGENTS
from selfid.config import Config
from selfid.decision import walk as ancestry
from selfid.decision.facts import Listing, Pane, Trace
from selfid.decision.walk import Client, Origin
from selfid.model import PaneRef, Server
from selfid.observe import tracing
from selfid.observe.panes import Listings
from selfid.system.processes import Process
from selfid.terminals import TERMINALS

if TYPE_CHECKING:
    from selfid.store.records import Store

T = TypeVar("T")


class World(Listings):
    """What only some answers need is imported where it is first asked for."""

    def __init__(self, config: Config, store: "Store | None" = None) -> None:
        super().__init__(config)
        self._store = store
        self._clients: dict[PaneRef, Client | None] = {}
        self._agent_processes: dict[str, list[Process]] = {}
        self._notes: dict[object, Any] = {}

    def anew(self, store: "Store | None" = None) -> "World":
        """A later moment."""
        later = World(self.config, store or self._store)
        later.start_over(self)
        return later

    def forget_panes(self) -> None:
        """Have the next question list the panes again, for a title that was not there yet."""
        self.start_over(self)
        self._notes.clear()

    def note(self, key: object, first: T) -> T:
        """What an agent's driver has kept under this key for this moment; else `first`, from now on."""
        kept: T = self._notes.setdefault(key, first)
        return kept

    @property
    def store(self) -> "Store":
        if self._store is None:
            from selfid.store.records import Store

            self._store = Store()
        return self._store

    @cached_property
    def inherited_servers(self) -> list[Server]:
        from selfid.observe.servers import inherited

        return inherited(self.processes)

    @cached_property
    def known_servers(self) -> list[Server]:
        from selfid.observe.servers import on_disk

        recorded = (server for server in self.store.leniently.servers() if server.terminal in TERMINALS)
        return [*self.inherited_servers, *recorded, *self.config.servers, *on_disk()]

    def add_running_servers(self) -> bool:
        """Also know the servers that only the process table shows, and say whether there were any."""
        from selfid.observe.servers import running

        found = running(self.processes, [listing.pid for listing in self.listings()])
        new = [server for server in found if server not in self.known_servers]
        self.known_servers.extend(new)
        return bool(new)

    def listings(self) -> list[Listing]:
        return self.list_all(self.known_servers)

    def panes(self) -> list[Pane]:
        """Every live pane on every known server."""
        return [pane for listing in self.listings() for pane in listing.panes]

    def origin(self, process: Process) -> Origin:
        return ancestry.trace(process, self.processes, self.config)

    def follow(self, origin: Origin, alone: bool = False) -> Trace:
        return tracing.follow(origin, self, alone)

    def pane_owned_by(self, process: Process) -> PaneRef | None:
        """The pane of which this agent's process is the one client."""
        origin = self.origin(process)
        return self.follow(origin).pane if origin.is_of_the_owner else None

    def client_in(self, pane: Pane) -> Client | None:
        from selfid.observe.occupants import client_under

        if pane.ref not in self._clients:
            root = self.root(pane)
            self._clients[pane.ref] = client_under(root, self.processes, self.config) if root else None
        return self._clients[pane.ref]

    def processes_of(self, agent: str) -> list[Process]:
        if agent not in self._agent_processes:
            self._agent_processes[agent] = self.processes.find(AGENTS[agent].runs_as)
        return self._agent_processes[agent]
