"""The live facts of one moment. Each part reads a fact when it is first asked, and keeps it."""

from typing import TYPE_CHECKING

from selfid.config import Config
from selfid.model import Server
from selfid.observe.occupants import Occupants
from selfid.observe.panes import Panes
from selfid.observe.recognition import KnownProcesses
from selfid.observe.servers import Scope, Servers
from selfid.observe.surroundings import LiveSurroundings

if TYPE_CHECKING:
    from selfid.store.records import Store


class Snapshot:
    def __init__(
        self, config: Config, scope: Scope, processes: KnownProcesses, panes: Panes, store: "Store | None" = None
    ) -> None:
        self.config = config
        self.scope = scope
        self.processes = processes
        self.panes = panes
        self.servers = Servers(processes, panes, scope, self._recorded_servers)
        self.occupants = Occupants(processes, panes)
        self.surroundings = LiveSurroundings(processes, panes, self.servers, self.occupants, config.deadline)
        self._store = store

    @classmethod
    def take(cls, config: Config, scope: Scope = "known") -> "Snapshot":
        processes = KnownProcesses(config)
        return cls(config, scope, processes, Panes(processes, config))

    def later(self, store: "Store | None" = None) -> "Snapshot":
        """A new moment, with the same scope. `store` is an open transaction to read the records from."""
        processes = KnownProcesses(self.config)
        return Snapshot(self.config, self.scope, processes, Panes(processes, self.config, self.panes), store)

    def widened(self) -> "Snapshot":
        """The same moment, with every running server in scope."""
        if self.scope == "running":
            return self
        return Snapshot(self.config, "running", self.processes, self.panes, self._store)

    @property
    def store(self) -> "Store":
        if self._store is None:
            from selfid.store.records import Store  # it imports SQLite

            self._store = Store()
        return self._store

    def _recorded_servers(self) -> list[Server]:
        return [*self.store.leniently.servers(), *self.config.servers]
