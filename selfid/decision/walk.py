"""Walks from a process up to whatever started it: a terminal's server, a shared daemon, or nothing."""

from typing import Generic

from selfid.decision.ancestry import Ancestry, End, P, ProcessFacts, ProcessTree
from selfid.observed import HIDDEN, SHELLS, Client
from selfid.reasons import Reason

ADOPTERS = {"systemd", "launchd", "init", "tini"}  # they take in orphans, and listen for other reasons
REMOTE_LOGINS = {"sshd", "sshd-session", "mosh-server", "dropbear"}
NEVER_DAEMONS = SHELLS | {"login", "sudo", "su", "doas"}
EDITORS = {"vi", "vim", "vim.basic", "vim.gtk3", "vim.nox", "nvim", "emacs", "emacs-nox"}

IN_A_SANDBOX = "this command runs in a sandbox that hides its ancestors"


def walk(caller: P, tree: ProcessTree[P]) -> Ancestry[P]:
    return _Walk(caller, tree).run()


class _Walk(Generic[P]):
    """Each `_judge` method ends the walk with its result, or returns None to go on to the next ancestor."""

    def __init__(self, caller: P, tree: ProcessTree[P]) -> None:
        self.tree = tree
        self.chain = [caller]
        self.clients: list[Client[P]] = []
        self.adrift = False
        self.relayed = False  # the caller is on an inner PTY that a program such as `script` shows
        self.in_editor = False
        self.through: P | None = None
        self.last_of_agent = caller  # the latest client, or its latest launcher

    def run(self) -> Ancestry[P]:
        result = self._judge_agent(self.chain[0], hides_client=False)
        if not self.tree.agent_role(self.chain[0]):
            self._note_if_unknown(self.chain[0])
        while result is None:
            child = self.chain[-1]
            parent = self.tree.parent_of(child)
            if parent is None or self._adopts_orphans(parent):
                result = self._judge_top(child, parent)
            else:
                self.chain.append(parent)
                result = self._judge(parent, child)
        return result

    def _adopts_orphans(self, process: P) -> bool:
        if process.pid == 1:  # in a container, it can be a terminal's server or an agent
            return not (self.tree.terminal_served_by(process) or self.tree.agent_role(process))
        return process.name in ADOPTERS

    def _judge(self, ancestor: P, child: P) -> Ancestry[P] | None:
        if terminal := self.tree.terminal_served_by(ancestor):
            return self._end("terminal", "ancestry", "", terminal)
        if ancestor.name in REMOTE_LOGINS:
            return self._end("nowhere", "remote_login", f"this came in through {ancestor.name}, not from a pane here")
        child_is_detached = ancestor.leader != child.leader
        inner_tty = child.tty if child_is_detached else None
        # An agent may run a command on a PTY, but no pane shows a second agent's screen there.
        hides_client = bool(inner_tty) and any(not client.headless for client in self.clients)
        if self.tree.agent_role(ancestor):
            return self._judge_agent(ancestor, hides_client=hides_client)
        if inner_tty and (terminal := self.tree.terminal_that_started(child, ancestor)):
            return self._end("terminal", "ancestry", "", terminal)
        if self.tree.is_configured_daemon(ancestor):
            return self._on_hidden_pty(ancestor) if inner_tty and self.clients else self._under_daemon(ancestor)
        if ancestor.name in EDITORS:
            return self._judge_editor(ancestor, holds_pty=inner_tty is not None)
        if self.tree.is_configured_agent(ancestor):
            if hides_client or self.relayed:
                return self._on_hidden_pty(ancestor)
        elif inner_tty and (result := self._judge_pty(ancestor, inner_tty)):
            return result
        self._note_if_unknown(ancestor)
        return self._under_daemon(ancestor) if self._serves_others(ancestor) else None

    def _note_if_unknown(self, process: P) -> None:
        """What started an agent's screen does not matter, since that screen is in the pane."""
        is_below_every_screen = all(client.headless for client in self.clients)
        if self.through is None and is_below_every_screen and not self.tree.only_passes_on(process):
            self.through = process

    def _judge_agent(self, process: P, *, hides_client: bool) -> Ancestry[P] | None:
        found = self.tree.agent_role(process)
        if found is None:
            return None
        agent, role = found
        if role == "background":
            return self._end("nowhere", "background_session", f"a background {agent} session has no pane", agent)
        if hides_client or (self.relayed and role == "interactive"):  # nor a relay that an agent runs
            return self._on_hidden_pty(process)
        if role == "daemon" or (role == "serving" and process is not self.chain[0]):
            return self._under_daemon(process, agent)
        if role == "helper":
            return None
        if not (self.clients and self.clients[-1].agent == agent and _launches(process, self.last_of_agent)):
            self.clients.append(Client(agent, process, headless=role == "headless"))
        elif self.tree.is_known_by_its_launcher(agent):
            self.clients[-1] = self.clients[-1]._replace(process=process)
        self.last_of_agent = process
        return None

    def _judge_editor(self, editor: P, *, holds_pty: bool) -> Ancestry[P] | None:
        self.in_editor |= holds_pty
        self.adrift |= holds_pty
        parent = self.tree.parent_of(editor)
        if parent and parent.name in EDITORS:  # Neovim is two processes, and the parent draws the screen
            return None
        if self.in_editor and editor.in_foreground is not True:
            return self._on_hidden_pty(editor)
        return self._under_daemon(editor) if self._serves_others(editor) else None

    def _judge_pty(self, holder: P, inner_tty: str) -> Ancestry[P] | None:
        if self.tree.is_plain_terminal(holder, self.chain[-2]):
            return self._end("terminal", "ancestry", "", "plain")
        relays = holder.relays(inner_tty)
        shown = holder.in_foreground if relays is True else relays
        if shown is HIDDEN:
            detail = f"it cannot be told whether {holder.name} shows its PTY; run this outside {holder.name}"
            return self._end("unseen", "pty_unreadable", detail)
        if shown:
            self.relayed = True
            return None
        # A daemon may give each command a PTY. A PTY with a shell's prompt or an agent on it is a terminal's.
        runs_a_command = not self.clients and not _is_a_prompt(self.chain[-2])
        if runs_a_command and self._serves_others(holder):
            return self._under_daemon(holder)
        return self._on_hidden_pty(holder, may_be_agent=runs_a_command)

    def _judge_top(self, last: P, parent: P | None) -> Ancestry[P] | None:
        if self.tree.is_sandbox(parent or last):
            return self._end("unseen", "sandboxed", IN_A_SANDBOX)
        if parent is None and last.parent > 1:
            detail = f"its ancestor {last.parent} has vanished or is hidden; try again, or outside any sandbox"
            return self._end("unseen", "ancestor_unseen", detail)
        leader = self.tree.get(last.leader)
        if leader is None or leader in self.chain or not last.tty:
            return self._end("top", "no_terminal", "this process is in no pane of a known terminal")
        # An orphan keeps the tty of its pane, so the walk can go on from that pane's root process.
        # But if a daemon runs on the same tty, the orphan may be one of the daemon's commands.
        for member in self.tree.led_by(leader.pid):
            role = self.tree.agent_role(member)
            serves = role[1] in ("daemon", "serving") if role else self._serves_others(member)
            if member not in self.chain and (serves or self.tree.is_configured_daemon(member)):
                self.chain.append(member)
                return self._under_daemon(member, role[0] if role else None)
        self.adrift = True
        self.chain.append(leader)
        return None

    def _serves_others(self, process: P) -> bool:
        """Whether an unknown program is a daemon: it listens, and runs in the background or has clients elsewhere."""
        if process.name in NEVER_DAEMONS or (listens := process.listens) is False:
            return False
        if listens is HIDDEN or process.in_foreground is not True:  # anyone may be connected to a hidden socket
            return True
        clients = process.client_pids
        return clients is HIDDEN or not all(self._runs_under(pid, process.leader) for pid in clients)

    def _runs_under(self, pid: int, leader: int) -> bool:
        """Whether a process descends from the leader's Unix session, with no terminal in between."""
        process = self.tree.get(pid)
        while process and not self.tree.terminal_served_by(process):
            if process.leader == leader:
                return True
            process = self.tree.parent_of(process)
        return False

    def _on_hidden_pty(self, holder: P, *, may_be_agent: bool = False) -> Ancestry[P]:
        detail = f"this runs on a PTY of {holder.program} that no pane shows"
        if may_be_agent:
            detail += f"; if that is a coding agent, add the line `agents: [{holder.program!r}]` to selfid's config"
        return self._end("nowhere", "hidden_pty", detail)

    def _under_daemon(self, daemon: P, agent: str | None = None) -> Ancestry[P]:
        detail = f"this runs under a shared daemon ({daemon.program}, pid {daemon.pid}) and has its variables"
        return self._end("daemon", "shared_host", detail, agent)

    def _end(self, end: End, reason: Reason, detail: str, by: str | None = None) -> Ancestry[P]:
        chain, clients = tuple(self.chain), tuple(self.clients)
        return Ancestry(
            end, reason, detail, chain=chain, clients=clients, adrift=self.adrift, by=by, through=self.through
        )


def _is_a_prompt(process: ProcessFacts) -> bool:
    arguments = process.arguments
    has_no_command = arguments is HIDDEN or all(word.startswith("-") for word in arguments)
    return process.name == "login" or (process.program in SHELLS and has_no_command)


def _launches(launcher: ProcessFacts, below: ProcessFacts) -> bool:
    """A launcher and the program that it starts are one client, also with a version manager's shim between them."""
    return below.leader == launcher.leader and (below.parent == launcher.pid or below.arguments == launcher.arguments)
