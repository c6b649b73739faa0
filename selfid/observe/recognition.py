"""Tells which processes are terminals' servers, agents and daemons, and walks ancestries with that knowledge."""

from collections.abc import Sequence
from itertools import pairwise

from selfid import agents
from selfid.config import Config
from selfid.decision.ancestry import Ancestry
from selfid.decision.walk import walk
from selfid.log import debug
from selfid.observed import HIDDEN, SHELLS, Role
from selfid.system.processes import Process, ProcessTable
from selfid.system.programs import is_typed_as, program_name
from selfid.terminals import PLAIN_PROGRAMS, TERMINALS, is_plain_terminal

# Beside the shells, these start one command for whoever started them.
PASS_ON = SHELLS | {
    *("csh", "tcsh", "mksh", "nu", "elvish", "pwsh", "xonsh"),
    *("doas", "env", "login", "nice", "nohup", "script", "setsid", "su", "sudo", "time", "timeout"),
}


class KnownProcesses(ProcessTable):
    """The process table, as the `ProcessTree` that the walk asks."""

    def __init__(self, config: Config) -> None:
        super().__init__(agents.SANDBOX_CURE)
        self._config = config
        self._agent_processes: dict[str, list[Process]] = {}

    def ancestry(self, process: Process) -> Ancestry[Process]:
        found = walk(process, self)
        debug("ancestry %s ends at: %s", found.chain, found.end)
        return found

    def of_agent(self, agent: str) -> list[Process]:
        if agent not in self._agent_processes:
            self._agent_processes[agent] = [*filter(self.is_of_this_home, self.find(agents.AGENTS[agent].runs_as))]
        return self._agent_processes[agent]

    def is_of_this_home(self, process: Process) -> bool:
        """Under another HOME, a process belongs with another store, unless something of this HOME started it."""
        starters = (ancestor for ancestor in self.ancestors(process) if ancestor.env is not HIDDEN)
        return process.may_share_my_home or any(starter.may_share_my_home for starter in starters)

    def is_known_by_its_launcher(self, agent: str) -> bool:
        return not agents.AGENTS[agent].registers_its_pid

    def only_passes_on(self, process: Process) -> bool:
        """Whether it is known to run commands only for its own pane."""
        argv = [process.name] if process.argv is HIDDEN else process.argv
        is_selfid = process.program == "selfid" or ("-m", "selfid") in pairwise(argv)
        return is_selfid or program_name(argv[0]) in PASS_ON or self.is_configured_agent(process)

    def agent_role(self, process: Process) -> tuple[str, Role] | None:
        for name, row in agents.AGENTS.items():
            if row.runs_as(process) and (role := agents.driver(name).role(process)):
                return name, role
        return None

    def terminal_served_by(self, process: Process) -> str | None:
        names = {program_name(process.name), process.program}
        return next((name for name, row in TERMINALS.items() if names.intersection(row.programs)), None)

    def terminal_that_started(self, root: Process, parent: Process) -> str | None:
        """A server under an unforeseen name is still known by the variable that it sets for a pane."""
        if parent.env is HIDDEN or parent.tty or parent.program in PLAIN_PROGRAMS:
            return None
        if (variables := self.variables_under(root)) is HIDDEN:
            return None
        for name, row in TERMINALS.items():
            if variables.get(row.pane_variable, "") not in ("", parent.env.get(row.pane_variable)):
                return name
        return None

    def is_plain_terminal(self, parent: Process, root: Process) -> bool:
        return is_plain_terminal(parent, root)

    def is_configured_daemon(self, process: Process) -> bool:
        return any(runs_as_typed(process, typed) for typed in self._config.daemons)

    def is_configured_agent(self, process: Process) -> bool:
        return any(runs_as_typed(process, typed) for typed in self._config.agents)

    def is_sandbox(self, process: Process) -> bool:
        return any({process.program, process.name} & set(sandbox.programs) for sandbox in agents.SANDBOXES.values())


def runs_as_typed(process: Process, typed: Sequence[str]) -> bool:
    """Where its arguments are hidden, its program alone must do."""
    if process.argv is HIDDEN:
        return is_typed_as(typed[:1], process.name, [process.name])
    return is_typed_as(typed, process.name, process.argv)
