"""Finds the client that shows a thread: by the id in its title, else by asking the daemon."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from selfid.agents import AGENTS
from selfid.agents.base import Finder, Surroundings
from selfid.agents.codex.launch import Address, address_of, has_activity_in_title, may_be_client, role_of
from selfid.agents.codex.sightings import NoAnswer, Thread, View, sight
from selfid.agents.codex.titles import SHOWN_ID_LENGTH, is_busy, is_waiting, shows_name, thread_id_in
from selfid.model import PaneRef, State
from selfid.names import is_session_id
from selfid.observed import HIDDEN, Pane, Witness
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.codex.daemon import Daemon

NAME = "codex"


class ThreadFinder(Finder):
    def __init__(self, around: Surroundings) -> None:
        super().__init__(around)
        self._connections: dict[Address, Daemon] = {}

    def witness(self, session: str, daemon: Process | None) -> Witness:
        titled = {pane.ref: (pane, shown) for pane in self.around.panes() if (shown := thread_id_in(pane.title))}
        ours = [pane for pane, shown in titled.values() if session.startswith(shown)]
        others = frozenset(titled) - {pane.ref for pane in ours}
        if panes := tuple(self._screen_clients(ours)):  # a killed client leaves its title behind
            where = "the title of a live client" if len(panes) == 1 else f"the titles of {len(panes)} live clients"
            return Witness(f"the thread's id is in {where}", panes, "proof", others=others)
        asked = self._ask_daemons(session, [daemon] if daemon else self._daemons(), without=titled)
        return asked._replace(others=others | asked.others, may_change=asked.may_change or bool(daemon and others))

    def hosted_sessions(self) -> Mapping[str, Process]:
        threads: dict[str, Process] = {}
        for connection, daemon in self._connections_to(self._daemons()).items():
            with suppress(NoAnswer):
                threads.update((thread.id, daemon) for thread in connection.threads())
        return threads

    def candidates(self, panes: Collection[Pane], suggested: Collection[str]) -> Collection[str]:
        """Where every title names a suggested thread, the daemon need not be asked for more."""
        shown = {thread_id_in(pane.title) for pane in panes}
        named = [(start, each) for each in suggested for start in (each, each[:SHOWN_ID_LENGTH]) if start in shown]
        if {start for start, _ in named} == shown:
            return {session for _, session in named}
        return super().candidates(panes, suggested)

    def session_held_by(self, client: Process, title: str | None) -> str | None:
        held = [thread for thread in self._locked_by(client) if thread.startswith(thread_id_in(title) or "")]
        return held[0] if len(held) == 1 else None

    def clients_of(self, session: str) -> list[Process]:
        port = thread.port if (thread := self._loaded(session)) else None
        clients = (process for process in self.around.processes_of(NAME) if role_of(process) == "interactive")
        return [each for each in clients if (port and port in self._ports_of(each)) or session in self._locked_by(each)]

    def state(self, client: Process, title: str | None, session: str | None) -> State | None:
        if title and is_busy(title):
            return "waiting" if is_waiting(title) else "busy"
        if thread_id_in(title) and has_activity_in_title(client):  # so the title is Codex's own, and tells
            return "idle"
        if session and (thread := self._loaded(session)):
            return "waiting" if thread.waits else "busy" if thread.active else "idle"
        return "idle" if session and title and has_activity_in_title(client) else None

    def _loaded(self, session: str) -> Thread | None:
        for connection in self._connections_to(self._daemons()):
            with suppress(NoAnswer):
                if thread := connection.thread(session):
                    return thread
        return None

    def _daemons(self) -> list[Process]:
        return [process for process in self.around.processes_of(NAME) if role_of(process) == "daemon"]

    def _connections_to(self, daemons: Sequence[Process]) -> "dict[Daemon, Process]":
        from selfid.agents.codex.daemon import Daemon  # it imports the WebSocket library

        addresses = {address: daemon for daemon in daemons if (address := address_of(daemon))}
        for address in addresses.keys() - self._connections.keys():
            self._connections[address] = Daemon(address, self.around.deadline)
        return {self._connections[address]: daemon for address, daemon in addresses.items()}

    def _ask_daemons(self, session: str, daemons: Sequence[Process], without: Collection[PaneRef]) -> Witness:
        detail = "no title has the thread's id, and no daemon knows the thread"
        for connection in self._connections_to(daemons):
            try:
                if thread := connection.thread(session):
                    witness = self._sight(thread, connection, without)
                    return witness._replace(may_change=bool(thread.port or thread.name))
            except NoAnswer as error:
                detail = str(error)
        return Witness(detail)

    def _sight(self, thread: Thread, connection: "Daemon", without: Collection[PaneRef]) -> Witness:
        def may_show_it(pane: Pane) -> bool:
            return not (thread.name and pane.title) or shows_name(pane.title, thread.name)

        panes = {pane.ref: pane for pane in self.around.panes() if pane.ref not in without and may_show_it(pane)}
        views = [
            View(ref, panes[ref].title, self._ports_of(client))
            for ref, client in self._screen_clients(panes.values()).items()
            if may_be_client(client, connection.address)  # a name is unique only among one server's threads
        ]
        return sight(thread, views, lambda: [other for other in connection.threads() if other.id != thread.id])

    def _screen_clients(self, panes: Iterable[Pane]) -> dict[PaneRef, Process]:
        clients = self.around.clients_in(panes).items()
        return {ref: client.process for ref, client in clients if client.agent == NAME and not client.headless}

    def _locked_by(self, client: Process) -> list[str]:
        """A client that uses no daemon keeps a lock on each thread that it has shown, the present one included."""
        files = native_program(client, self.around).open_files
        names = (path.partition("/thread-writer-locks/")[2] for path in ([] if files is HIDDEN else files))
        return [thread for name in names if is_session_id(thread := name.removesuffix(".lock"))]

    def _ports_of(self, client: Process) -> frozenset[int]:
        ports = native_program(client, self.around).ports
        return frozenset(() if ports is HIDDEN else ports)


def native_program(client: Process, around: Surroundings) -> Process:
    """Where the client is npm's launcher, the program itself is its child."""
    neighbours = around.processes.led_by(client.leader)
    launched = (process for process in neighbours if process.parent == client.pid and AGENTS[NAME].runs_as(process))
    return next(launched, client)
