"""Runs tmux's commands on one server."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress

from selfid.errors import TerminalError, Unseen
from selfid.observed import Pane
from selfid.system.processes import Process
from selfid.terminals import calls
from selfid.terminals.base import Terminal, bound_by
from selfid.terminals.tmux_listing import command_line

MAX_CALL_BYTES, MAX_CALL_WORDS = 15_000, 1_000  # tmux refuses a longer command line


class TmuxClient(Terminal):
    def server_process(self) -> Process | None:
        try:
            return super().server_process()
        except TerminalError as error:
            # A cleaner of /tmp can remove the socket of a server that lives. One that is there now is a new server's.
            pid = self._pid_bound_to_address() if error.reason == "no_socket" else None
            if pid and not os.path.exists(self.address):
                cause = f"tmux at {self.address} is running, but its socket has been removed"
                cure = f"run `kill -USR1 {pid}`, since SIGUSR1 has tmux make it again"
                raise TerminalError("socket_removed", f"{cause}; {cure}") from None
            raise

    def _pid_bound_to_address(self) -> int | None:
        with suppress(Unseen):
            for process in self.processes.leaders():
                if process.name.startswith("tmux") and self.address in map(process.absolute, bound_by(process)):
                    return process.pid
        return None

    def _describe(self, pane: Pane, field: str) -> str:
        # For a missing pane, display prints empty fields and succeeds.
        shown = self._run(["display", "-p", "-t", pane.ref.id, f"#{{pane_id}} #{{{field}}}"])
        pane_id, _, value = shown.strip().partition(" ")
        if pane_id != pane.ref.id:
            raise calls.failure(self.server, "unreachable", f"pane {pane.ref.id} has closed")
        return value

    def _run_all(self, groups: Sequence[list[list[str]]]) -> str:
        return "".join(self._run(*commands) for commands in _batches(groups))

    def _run(self, *commands: list[str], stdin: str | None = None) -> str:
        return self._output(self._call(*commands, stdin=stdin))

    def _output(self, done: subprocess.CompletedProcess[str]) -> str:
        if done.returncode:
            raise calls.failure(self.server, "unreachable", done.stderr)
        return done.stdout

    def _call(self, *commands: list[str], stdin: str | None = None) -> subprocess.CompletedProcess[str]:
        words = [word for command in commands for word in (";", *map(literal, command))][1:]
        argv = command_line(self.address, *words)
        done = self.run(argv, stdin)
        if done.returncode == 0:
            return done
        self.server_process()  # which fails with the cause, if the fault is the socket's
        # An old client fails against a newer server, whose own program is a client that matches.
        mismatch = "server exited unexpectedly" in done.stderr or "protocol version" in done.stderr
        return self.run(argv, stdin) if mismatch and self.switch_to_servers_client() else done


def literal(word: str) -> str:
    """A trailing semicolon would end the command."""
    return word[:-1] + r"\;" if word.endswith(";") else word


def _batches(groups: Sequence[list[list[str]]]) -> Iterator[list[list[str]]]:
    batch: list[list[str]] = []
    size = words = 0
    for group in groups:
        group_words = [word for command in group for word in (*command, ";")]
        group_size = sum(len(word.encode()) + 2 for word in group_words)
        if batch and (size + group_size > MAX_CALL_BYTES or words + len(group_words) > MAX_CALL_WORDS):
            yield batch
            batch, size, words = [], 0, 0
        batch += group
        size, words = size + group_size, words + len(group_words)
    if batch:
        yield batch
