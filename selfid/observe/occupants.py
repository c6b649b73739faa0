"""Finds the agent in a pane from outside, by the rules that hold from inside."""

from collections.abc import Iterator

from selfid.config import Config
from selfid.decision.walk import Client, agent_role, terminal_served_by, trace
from selfid.system.processes import SHELLS, Process, ProcessTable


def client_under(root: Process, processes: ProcessTable, config: Config) -> Client | None:
    """Of several, one that runs rather than one that is suspended, and then the newest."""
    for members in _sessions_under(root, processes):
        origins = (trace(process, processes, config) for process in members if agent_role(process))
        inside = (origin for origin in origins if origin.end in ("terminal", "top") and root in origin.chain)
        clients = {origin.clients[0] for origin in inside if origin.is_of_the_owner}
        if clients:
            return max(clients, key=lambda client: (not client.process.stopped, client.process.id.started))
    return None


def _sessions_under(root: Process, processes: ProcessTable) -> Iterator[list[Process]]:
    """The pane's own processes, then those on each PTY that one of them holds."""
    members = processes.session(root.pid) or [root]
    yield members
    for holder in members:
        if holder.name not in SHELLS and not terminal_served_by(holder):
            for leader in processes.leaders_under(holder.pid):
                yield from _sessions_under(leader, processes)
