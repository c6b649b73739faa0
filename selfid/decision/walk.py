"""Walks from a process up to whatever started it: a terminal's server, a shared host, or nothing."""

import os
from itertools import takewhile
from typing import TYPE_CHECKING, Literal, NamedTuple

from selfid import agents
from selfid.config import Config
from selfid.system.processes import SHELLS, Process, ProcessTable
from selfid.terminals import TERMINALS

if TYPE_CHECKING:
    from selfid.agents.base import Role

ADOPTERS = {"systemd", "launchd", "init", "tini"}  # they take in orphans, and listen for other reasons
SANDBOXES = {"bwrap", "codex-linux-sandbox"}
REMOTE_LOGINS = {"sshd", "sshd-session", "mosh-server", "dropbear"}
NEVER_HOSTS = SHELLS | {"login", "sudo", "su", "doas"}
EDITORS = {"vi", "vim", "vim.basic", "vim.gtk3", "vim.nox", "nvim", "emacs", "emacs-nox"}
OTHER_TERMINALS = {
    *("Terminal", "iTerm2", "iTermServer", "ghostty", "cmux", "alacritty", "foot", "konsole", "xterm"),
    *("gnome-terminal-server", "code", "Code", "SCREEN", "screen"),
}

SANDBOXED = (
    "this command runs in a sandbox that hides its ancestors; "
    "run `selfid install codex` or `selfid install claude` outside it, then restart the agent"
)


class Client(NamedTuple):
    """An agent's process that holds a conversation."""

    agent: str
    process: Process
    headless: bool


class Origin(NamedTuple):
    # "top" means that nothing claims the caller; the variables may still name the server that did.
    end: Literal["terminal", "top", "host", "nowhere", "unseen"]
    reason: str
    detail: str
    chain: tuple[Process, ...]  # from the caller to the process that ended the walk
    clients: tuple[Client, ...]  # nearest first
    adrift: bool  # an orphan, or in an editor's terminal
    by: str | None = None  # the terminal or agent whose process ended the walk

    @property
    def is_guest(self) -> bool:
        """Inside a pane, but not its owner. `claude -p &` shares the pane with whatever is in front."""
        behind = (client.headless and client.process.in_foreground is False for client in self.clients)
        return self.adrift or len(self.clients) > 1 or any(behind)

    @property
    def is_of_the_owner(self) -> bool:
        """Under the one agent that could occupy the pane."""
        return bool(self.clients) and not self.is_guest


def agent_role(process: Process) -> "tuple[str, Role] | None":
    for name, row in agents.AGENTS.items():
        if row.runs_as(process) and (role := agents.driver(name).role(process)):
            return name, role
    return None


def terminal_served_by(process: Process) -> str | None:
    for name, row in TERMINALS.items():
        if process.name.partition(":")[0] in row.programs or process.program in row.programs:
            return name
    return None


def is_configured_host(process: Process, config: Config) -> bool:
    return any(
        os.path.basename(program) in (process.program, process.name) and set(words) <= set(process.command[1])
        for program, *words in config.shared_hosts
    )


def trace(caller: Process, processes: ProcessTable, config: Config) -> Origin:
    return _Walk(caller, processes, config).run()


class _Walk:
    def __init__(self, caller: Process, processes: ProcessTable, config: Config) -> None:
        self.processes = processes
        self.config = config
        self.chain = [caller]
        self.clients: list[Client] = []
        self.adrift = False
        self.relayed = False  # the caller sits on an inner PTY that something passes through
        self.in_editor = False

    def run(self) -> Origin:
        origin = self._judge_agent(self.chain[0], hides_client=False)
        while origin is None:
            child = self.chain[-1]
            parent = self.processes.parent_of(child)
            if parent is None or parent.name in ADOPTERS or (parent.pid == 1 and not _is_known(parent)):
                origin = self._at_top(child, parent)
            else:
                self.chain.append(parent)
                origin = self._judge(parent, child)
        return origin

    def _judge(self, ancestor: Process, child: Process) -> Origin | None:
        """End the walk at this ancestor, or return None to go on."""
        if terminal := terminal_served_by(ancestor):
            return self._end("terminal", "ancestry", "", terminal)
        if ancestor.name in REMOTE_LOGINS:
            return self._end("nowhere", "remote_login", f"this came in through {ancestor.name}, not from a pane here")
        starts_session = ancestor.leader != child.leader
        if agent_role(ancestor):
            return self._judge_agent(ancestor, hides_client=bool(self.clients and starts_session and child.tty))
        inner_tty = child.tty if starts_session else None
        if inner_tty and (terminal := _terminal_introduced(ancestor, child)):
            return self._end("terminal", "ancestry", "", terminal)
        if is_configured_host(ancestor, self.config):
            return self._hidden(ancestor) if inner_tty and self.clients else self._shared_host(ancestor)
        if ancestor.name in EDITORS:
            return self._judge_editor(ancestor, holds_pty=inner_tty is not None)
        if inner_tty and (origin := self._judge_pty(ancestor, inner_tty)):
            return origin
        return self._shared_host(ancestor) if self._serves_others(ancestor) else None

    def _judge_agent(self, process: Process, hides_client: bool) -> Origin | None:
        found = agent_role(process)
        if found is None:
            return None
        agent, role = found
        if role == "background":
            return self._end("nowhere", "background_session", f"a background {agent} session has no pane", agent)
        # An agent may give its own commands a PTY; but a session on one, or one that it relays, is unseen.
        if hides_client or (self.relayed and role == "interactive"):
            return self._hidden(process)
        if role == "host":
            return self._shared_host(process, agent)
        if self.clients and _launches(process, agent, self.clients[-1]):
            self.clients[-1] = self.clients[-1]._replace(process=process)
        else:
            self.clients.append(Client(agent, process, role == "headless"))
        return None

    def _judge_editor(self, editor: Process, holds_pty: bool) -> Origin | None:
        self.in_editor |= holds_pty
        self.adrift |= holds_pty
        parent = self.processes.parent_of(editor)
        if parent and parent.name in EDITORS:  # Neovim's core, whose screen is its parent
            return None
        if self.in_editor and not editor.in_foreground:
            return self._hidden(editor)
        return self._shared_host(editor) if self._serves_others(editor) else None

    def _judge_pty(self, holder: Process, inner_tty: str) -> Origin | None:
        shown = holder.relays(inner_tty) and holder.in_foreground
        if shown is None:
            detail = f"it cannot be told whether {holder.name} shows its PTY; run this outside {holder.name}"
            return self._end("unseen", "pty_unreadable", detail)
        if shown:
            self.relayed = True
            return None
        # A daemon may give each command a PTY. One with a shell's prompt or an agent on it is a terminal.
        first = self.chain[-2]
        runs_a_command = not self.clients and not _is_a_prompt(first) and holder.program not in OTHER_TERMINALS
        return self._shared_host(holder) if runs_a_command and self._serves_others(holder) else self._hidden(holder)

    def _serves_others(self, process: Process) -> bool:
        """An unknown shared host: it listens, and runs in the background or has clients elsewhere."""
        if process.name in NEVER_HOSTS or (listens := process.listens) is False:
            return False
        if listens is None or not process.in_foreground:  # hidden sockets may be anyone's way in
            return True
        clients = process.client_pids
        return clients is None or not all(self._descends_from_session(pid, process.leader) for pid in clients)

    def _descends_from_session(self, pid: int, leader: int) -> bool:
        process = self.processes.get(pid)
        lineage = [process, *self.processes.ancestors(process)] if process else []
        return any(each.leader == leader for each in takewhile(lambda each: not terminal_served_by(each), lineage))

    def _at_top(self, last: Process, parent: Process | None) -> Origin | None:
        if (parent or last).program in SANDBOXES or (parent or last).name in SANDBOXES:
            return self._end("unseen", "sandboxed", SANDBOXED)
        if parent is None and last.parent > 1:
            detail = f"its ancestor {last.parent} has vanished or is hidden; try again, or outside any sandbox"
            return self._end("unseen", "ancestor_unseen", detail)
        leader = self.processes.get(last.leader)
        if leader is None or leader in self.chain or not last.tty:
            return self._end("top", "no_terminal", "this process is in no pane of a known terminal")
        # An orphan keeps its tty. So would one that a daemon in the same session has left behind.
        for member in self.processes.session(leader.pid):
            role = agent_role(member)
            serves = role[1] == "host" if role else self._serves_others(member)
            if member not in self.chain and (serves or is_configured_host(member, self.config)):
                self.chain.append(member)
                return self._shared_host(member, role[0] if role else None)
        self.adrift = True
        self.chain.append(leader)
        return None

    def _hidden(self, holder: Process) -> Origin:
        if holder.program in OTHER_TERMINALS or self.chain[-2].name == "login":
            return self._end("nowhere", "other_terminal", f"this runs in {holder.name}, which has no driver")
        return self._end("nowhere", "hidden_pty", f"this runs on a PTY of {holder.name} that no pane shows")

    def _shared_host(self, host: Process, agent: str | None = None) -> Origin:
        detail = f"this runs under a shared host ({host.program}, pid {host.pid}) whose variables are not its own"
        return self._end("host", "shared_host", detail, agent)

    def _end(
        self,
        end: Literal["terminal", "top", "host", "nowhere", "unseen"],
        reason: str,
        detail: str,
        by: str | None = None,
    ) -> Origin:
        return Origin(end, reason, detail, tuple(self.chain), tuple(self.clients), self.adrift, by)


def _is_known(process: Process) -> bool:
    """Pid 1 of a container can be a terminal's server or an agent."""
    return bool(terminal_served_by(process) or agent_role(process))


def _is_a_prompt(process: Process) -> bool:
    program, arguments = process.command
    return process.name == "login" or (program in SHELLS and all(word.startswith("-") for word in arguments))


def _launches(process: Process, agent: str, client: Client) -> bool:
    """npm's launcher and the program that it starts are one client."""
    below = client.process
    return client.agent == agent and below.parent == process.pid and below.leader == process.leader


def _terminal_introduced(holder: Process, root: Process) -> str | None:
    """A server under an unforeseen name still gives itself away by the variable that it sets."""
    for name, row in TERMINALS.items():
        if root.env.get(row.pane_variable, "") not in ("", holder.env.get(row.pane_variable)) and not holder.tty:
            return name
    return None
