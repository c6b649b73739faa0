"""The narrow view that agents' drivers get of a snapshot, and their finders over it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from selfid import agents
from selfid.model import PaneRef
from selfid.observe.occupants import Occupants
from selfid.observe.panes import Panes
from selfid.observe.recognition import KnownProcesses
from selfid.observe.servers import Servers
from selfid.observed import Client, Pane
from selfid.system.processes import Process, ProcessTable

if TYPE_CHECKING:
    from selfid.agents.base import Finder


class LiveSurroundings:
    def __init__(
        self, processes: KnownProcesses, panes: Panes, servers: Servers, occupants: Occupants, deadline: float
    ) -> None:
        self.processes: ProcessTable = processes
        self.deadline = deadline
        self._known = processes
        self._panes = panes
        self._servers = servers
        self._occupants = occupants
        self._finders: dict[str, Finder] = {}

    def finder(self, agent: str) -> "Finder":
        if agent not in self._finders:
            self._finders[agent] = agents.driver(agent).finder(self)
        return self._finders[agent]

    def panes(self) -> list[Pane]:
        return self._servers.panes

    def clients_in(self, panes: Iterable[Pane]) -> dict[PaneRef, Client[Process]]:
        asked = list(panes)
        self._panes.read_roots(asked)
        return {pane.ref: client for pane in asked if (client := self._occupants.client_in(pane))}

    def processes_of(self, agent: str) -> list[Process]:
        return self._known.of_agent(agent)

    def pane_owned_by(self, process: Process) -> PaneRef | None:
        return self._occupants.pane_owned_by(process)
