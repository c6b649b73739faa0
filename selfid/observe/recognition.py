"""Tells which processes are terminals' servers, agents and daemons, and walks ancestries with that knowledge."""

import os
from collections.abc import Sequence

from selfid import agents
from selfid.config import Config
from selfid.decision.ancestry import Ancestry
from selfid.decision.walk import walk
from selfid.log import debug
from selfid.observed import HIDDEN, Role
from selfid.system.processes import Process, ProcessTable
from selfid.terminals import TERMINALS, is_plain_terminal


class KnownProcesses(ProcessTable):
    """The process table, as the `ProcessTree` that the walk asks."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self._config = config
        self._agent_processes: dict[str, list[Process]] = {}

    def ancestry(self, process: Process) -> Ancestry[Process]:
        found = walk(process, self)
        debug("ancestry %s ends at: %s", found.chain, found.end)
        return found

    def of_agent(self, agent: str) -> list[Process]:
        if agent not in self._agent_processes:
            self._agent_processes[agent] = self.find(agents.AGENTS[agent].runs_as)
        return self._agent_processes[agent]

    def agent_role(self, process: Process) -> tuple[str, Role] | None:
        for name, row in agents.AGENTS.items():
            if row.runs_as(process) and (role := agents.driver(name).role(process)):
                return name, role
        return None

    def terminal_served_by(self, process: Process) -> str | None:
        for name, row in TERMINALS.items():
            if process.name.partition(":")[0] in row.programs or process.program in row.programs:
                return name
        return None

    def terminal_that_started(self, root: Process, parent: Process) -> str | None:
        """A server under an unforeseen name is still known by the variable that it sets for a pane."""
        if root.env is HIDDEN or parent.env is HIDDEN or parent.tty:
            return None
        for name, row in TERMINALS.items():
            if root.env.get(row.pane_variable, "") not in ("", parent.env.get(row.pane_variable)):
                return name
        return None

    def is_plain_terminal(self, parent: Process, root: Process) -> bool:
        return is_plain_terminal(parent, root)

    def is_configured_daemon(self, process: Process) -> bool:
        return _is_among(process, self._config.daemons)

    def is_configured_agent(self, process: Process) -> bool:
        return _is_among(process, self._config.agents)

    def is_sandbox(self, process: Process) -> bool:
        return any({process.program, process.name} & set(sandbox.programs) for sandbox in agents.SANDBOXES.values())


def _is_among(process: Process, commands: Sequence[Sequence[str]]) -> bool:
    return any(
        os.path.basename(program) in (process.program, process.name)
        and (process.arguments is HIDDEN or set(words) <= set(process.arguments))
        for program, *words in commands
    )
