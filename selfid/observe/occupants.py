"""Finds the agent in a pane from outside, by the rules that hold from inside."""

from collections.abc import Iterator

from selfid.model import PaneRef
from selfid.observe.panes import Panes
from selfid.observe.recognition import KnownProcesses
from selfid.observe.tracing import trace
from selfid.observed import SHELLS, Client, Pane
from selfid.system.processes import Process


class Occupants:
    def __init__(self, processes: KnownProcesses, panes: Panes) -> None:
        self._processes = processes
        self._panes = panes
        self._clients: dict[PaneRef, Client[Process] | None] = {}

    def client_in(self, pane: Pane) -> Client[Process] | None:
        if pane.ref not in self._clients:
            root = self._panes.root(pane)
            self._clients[pane.ref] = self._client_under(root) if root else None
        return self._clients[pane.ref]

    def pane_owned_by(self, process: Process) -> PaneRef | None:
        """The pane of which this agent's process is the one client."""
        ancestry = self._processes.ancestry(process)
        return trace(ancestry, self._panes).pane if ancestry.is_of_the_owner else None

    def _client_under(self, root: Process) -> Client[Process] | None:
        """Of several, one that runs rather than one that is suspended, and then the newest."""
        for members in self._processes_by_tty(root):
            ancestries = (self._processes.ancestry(each) for each in members if self._processes.agent_role(each))
            inside = (each for each in ancestries if each.end in ("terminal", "top") and root in each.chain)
            if clients := {each.clients[0] for each in inside if each.is_of_the_owner}:
                return max(
                    clients,
                    key=lambda client: (not client.process.stopped, client.process.id.started, client.process.pid),
                )
        return None

    def _processes_by_tty(self, root: Process) -> Iterator[list[Process]]:
        """The pane's own processes, then those on each PTY that one of them holds."""
        members = self._processes.led_by(root.pid) or [root]
        yield members
        for holder in members:
            if holder.name not in SHELLS and not self._processes.terminal_served_by(holder):
                for leader in self._processes.leaders_under(holder.pid):
                    yield from self._processes_by_tty(leader)
