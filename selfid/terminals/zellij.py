"""zellij. A server is one session, addressed by its name, and its panes' ids come from their root processes.

Before 0.44 every action lands on the focused pane, so there the driver only reads, and opens panes.
"""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from glob import escape, glob
from itertools import pairwise
from typing import Any

from selfid.errors import TerminalError, Unsupported
from selfid.model import Env, PaneRef
from selfid.observed import HIDDEN, Direction, Listing, Pane
from selfid.system.files import cache_folder, is_foreign
from selfid.system.processes import Process
from selfid.system.sockets import peer_pid
from selfid.terminals import TERMINALS, calls
from selfid.terminals.base import Capabilities, Terminal, unless_label
from selfid.terminals.zellij_ids import ListedPane, numbers_of

_CACHED_PANE = re.compile(
    r'^\s*id (\d+)\n\s*is_plugin false\n(?:\s*is_\w+ \w+\n)*\s*title "(.*)"\n((?:\s*\w+ .*\n)*)', re.MULTILINE
)
CACHE_LAG_SECONDS = 0.2  # a pane's process starts before the pane is in the cache


class Zellij(Terminal):
    name = "zellij"
    capabilities = Capabilities(
        proof="pid",
        label_scope="pane",
        writes_label="from 0.44",
        reports_session=False,
        spawns="when attached",
        sends="from 0.44",
        label_is_title=True,
    )
    pane_id_pattern = r"terminal_[0-9]+"

    @classmethod
    def named_by(cls, env: Env) -> PaneRef | None:
        session, number = env.get("ZELLIJ_SESSION_NAME"), env.get("ZELLIJ_PANE_ID")
        return PaneRef(cls.name, session, f"terminal_{number}" if number else "") if session else None

    @classmethod
    def addresses_of(cls, server: Process, root: Process) -> Iterator[str]:
        # A renamed session's socket moves, while its old name stays in the arguments and the variables.
        folder, first_name = os.path.split(_first_socket(server))
        yield first_name
        yield from map(os.path.basename, glob(os.path.join(escape(folder), "*")))

    @classmethod
    def address_at(cls, path: str) -> str | None:
        # On macOS the folder of its log is among those of its sockets.
        return None if path.endswith("/web_server_bus") or "/zellij-log/" in path else os.path.basename(path)

    @cached_property
    def _listener(self) -> tuple[str, int | None]:
        """The session's socket and its server's pid. Another version may have left a dead one of the same name."""
        fault = calls.failure(self.server, "no_socket")
        for folder in self._socket_folders():
            if is_foreign(path := os.path.join(folder, self.address)):
                raise calls.failure(self.server, "foreign")
            try:
                with calls.connected(self.server, path, self.deadline) as connection:
                    return path, peer_pid(connection)
            except TerminalError as error:
                if error.reason == "server_gone":
                    fault = error
                elif os.path.exists(path):
                    raise
        raise fault

    @property
    def _socket(self) -> str:
        return self._listener[0]

    def server_process(self) -> Process | None:
        return self.processes.get(self._listener[1])

    def _socket_folders(self) -> Iterator[str]:
        for folder, pattern in TERMINALS[self.name].places():
            yield from sorted(glob(os.path.join(escape(folder), os.path.dirname(pattern))))
        for root in self.processes.leaders():  # this process may have lost the variable that names the folder
            server = self.processes.parent_of(root)
            is_ours = server and server.program == self.name and server.may_share_my_home
            if server and is_ours and (path := _first_socket(server)):
                yield os.path.dirname(path)

    @property
    def _addresses_panes(self) -> bool:
        return os.path.basename(os.path.dirname(self._socket)).startswith("contract_version")

    def list_panes(self, near: Process | None = None) -> Listing:
        _, pid = self._listener
        listed, listed_at = self._ask_for_panes() if self._addresses_panes else self._cached_panes()
        # A closed pane's process can outlive it. It then loses its tty, though not at once.
        roots = [root for root in self.processes.leaders_under(pid or -1) if root.tty]
        panes = tuple(
            self._pane(number, root, listed[number].title if number in listed else None)
            for root, number in numbers_of(roots, listed, listed_at, self.processes).items()
            if number in listed or not self._addresses_panes
        )
        return Listing(self.server, pid, panes, complete=pid is not None and len(panes) == len(roots))

    def _pane(self, number: int, root: int, title: str | None) -> Pane:
        variables = {"ZELLIJ": "0", "ZELLIJ_SESSION_NAME": self.address, "ZELLIJ_PANE_ID": str(number)}
        ref, shown = self.checked_ref(f"terminal_{number}"), title and unless_label(title)
        return Pane(ref, root, variables, label=title or "", title=shown, takes_label=self._addresses_panes)

    def _ask_for_panes(self) -> tuple[dict[int, ListedPane], float]:
        """The panes by number, and a time at which they were so."""
        asked_at = time.time()
        with calls.understood(self.server):
            rows = json.loads(self._run("action", "list-panes", "--json"))
            return {int(row["id"]): _listed(row) for row in rows if not row["is_plugin"]}, asked_at

    def _cached_panes(self) -> tuple[dict[int, ListedPane], float]:
        version = os.path.basename(os.path.dirname(self._socket))
        cache = cache_folder(macos="org.Zellij-Contributors.Zellij", linux="zellij")
        path = os.path.join(cache, version, "session_info", self.address, "session-metadata.kdl")
        with suppress(OSError):
            written_at = os.stat(path).st_mtime
            # It is rewritten in place every second, and outlives its session for a moment.
            for _ in range(5):
                with open(path, encoding="utf-8", errors="replace") as file:
                    if text := file.read():
                        break
                time.sleep(0.002)
            if written_at >= os.stat(self._socket).st_mtime:
                panes = {int(number): _cached(title, rest) for number, title, rest in _CACHED_PANE.findall(text)}
                return panes, written_at - CACHE_LAG_SECONDS
        return {}, 0.0

    def version(self) -> str:
        return self._run("--version").strip()

    def write_labels(self, labels: Sequence[tuple[Pane, str]]) -> None:
        for pane, label in labels:  # an empty name clears, where an undo would bring an earlier one back
            self._act_on(pane, "rename-pane", label)

    def open_pane(self, beside: Pane, argv: Sequence[str], direction: Direction | None = None) -> str | None:
        # With no client, zellij starts the process and gives it no pane.
        if len(self._run("action", "list-clients").splitlines()) < 2:
            raise Unsupported(f"zellij cannot open a pane while detached; run `zellij attach {self.address}` first")
        unfocused = ["--no-focus"] if self._addresses_panes and "--no-focus" in self._run("run", "--help") else []
        way = ["--direction", direction] if direction else []
        return self._run("run", "--close-on-exit", *unfocused, *way, "--", *argv, **beside.variables).strip() or None

    def close_pane(self, pane: Pane) -> None:
        self._act_on(pane, "close-pane")

    def write(self, pane: Pane, text: str) -> None:
        self._act_on(pane, "write-chars", text)

    def paste(self, pane: Pane, text: str) -> None:
        self._act_on(pane, "paste", text)

    def screen(self, pane: Pane) -> str:
        return self._act_on(pane, "dump-screen")

    def _act_on(self, pane: Pane, action: str, *text: str) -> str:
        if not self._addresses_panes:
            raise Unsupported("zellij before 0.44 can only act on the focused pane; upgrade it")
        return self._run("action", action, "--pane-id", pane.ref.id, *(["--", *text] if text else []))

    def _run(self, *words: str, **variables: str) -> str:
        # Without the name, an action goes to whichever session happens to be the only one.
        env = calls.environment_with(ZELLIJ_SOCKET_DIR=os.path.dirname(os.path.dirname(self._socket)), **variables)
        done = self.run(["zellij", f"--session={self.address}", *words], env=env)
        if done.returncode:
            raise calls.failure(self.server, "unreachable", done.stderr[-200:])
        return done.stdout


def _listed(row: Mapping[str, Any]) -> ListedPane:
    runs = not (row.get("exited") or row.get("is_held"))
    return ListedPane(calls.text_of(row["title"]), runs=runs, is_command=bool(row.get("terminal_command")))


def _cached(title: str, further_lines: str) -> ListedPane:
    fields = dict(line.split(maxsplit=1) for line in further_lines.splitlines() if " " in line.strip())
    runs = "true" not in (fields.get("exited"), fields.get("is_held"))
    return ListedPane(re.sub(r"\\(.)", r"\1", title), runs=runs, is_command="terminal_command" in fields)


def _first_socket(server: Process) -> str:
    """The path at which a server was told to listen."""
    argv = [] if server.argv is HIDDEN else server.argv
    return next((path for option, path in pairwise(argv) if option == "--server"), "")
