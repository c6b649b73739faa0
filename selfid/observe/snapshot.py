"""The live facts of one moment. Each part reads a fact when it is first asked, and keeps it.

A caller whose ancestry proves its pane needs only the processes and the panes, so the other parts are loaded on use.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from selfid.config import Config
from selfid.model import Server
from selfid.observe.panes import Panes
from selfid.observe.recognition import KnownProcesses
from selfid.terminals.early import EarlyListing

if TYPE_CHECKING:
    from selfid.observe.occupants import Occupants
    from selfid.observe.servers import Servers
    from selfid.observe.surroundings import LiveSurroundings
    from selfid.store.records import Store

# "known" is the servers that variables, the store, the config or a socket folder name.
# "running" adds those that only the process table shows, which takes a scan of it.
Scope = Literal["known", "running"]


class Snapshot:
    def __init__(
        self, config: Config, scope: Scope, processes: KnownProcesses, panes: Panes, store: "Store | None" = None
    ) -> None:
        self.config = config
        self.scope = scope
        self.processes = processes
        self.panes = panes
        self._store = store

    @classmethod
    def take(cls, config: Config, scope: Scope = "known", *, early: EarlyListing | None = None) -> "Snapshot":
        processes = KnownProcesses(config)
        return cls(config, scope, processes, Panes(processes, config, early=early))

    def later(self, store: "Store | None" = None) -> "Snapshot":
        """A new moment, with the same scope. `store` is an open transaction to read the records from."""
        processes = KnownProcesses(self.config)
        return Snapshot(self.config, self.scope, processes, Panes(processes, self.config, before=self.panes), store)

    def widened(self) -> "Snapshot":
        """The same moment, with every running server in scope."""
        if self.scope == "running":
            return self
        return Snapshot(self.config, "running", self.processes, self.panes, self._store)

    @cached_property
    def servers(self) -> "Servers":
        from selfid.observe.servers import Servers

        return Servers(self.processes, self.panes, self._recorded_servers, with_running=self.scope == "running")

    @cached_property
    def occupants(self) -> "Occupants":
        from selfid.observe.occupants import Occupants

        return Occupants(self.processes, self.panes)

    @cached_property
    def surroundings(self) -> "LiveSurroundings":
        from selfid.observe.surroundings import LiveSurroundings

        return LiveSurroundings(self.processes, self.panes, self.servers, self.occupants, self.config.deadline)

    @property
    def store(self) -> "Store":
        if self._store is None:
            from selfid.store.records import Store

            self._store = Store()
        return self._store

    def _recorded_servers(self) -> list[Server]:
        return [*self.store.leniently.servers(), *self.config.servers]
