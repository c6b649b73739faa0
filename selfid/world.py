"""The live facts of one moment: processes, panes and placements, each read when first needed, and once."""

import os
import threading
from collections.abc import Iterable, Iterator
from functools import cached_property
from glob import escape, glob
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from selfid import ancestry, terminals
from selfid.agents import AGENTS
from selfid.ancestry import Client, Origin
from selfid.config import Config
from selfid.errors import TerminalError
from selfid.facts import Listing, Pane, Trace
from selfid.model import Env, PaneRef, Server
from selfid.paths import is_foreign
from selfid.processes import SHELLS, Process, ProcessTable
from selfid.terminals import TERMINALS
from selfid.terminals.base import Terminal
from selfid.terminals.calls import failure

if TYPE_CHECKING:
    from selfid.store import Store

T = TypeVar("T")

ENDED = ("server_gone", "no_socket")  # faults that show no live server at the address


def named_panes(env: Env) -> list[PaneRef]:
    """What the variables say, terminal by terminal. None of it is checked."""
    present = (name for name, row in TERMINALS.items() if any(map(env.get, (row.pane_variable, *row.other_variables))))
    return [pane for name in present if (pane := terminals.driver(name).named_by(env))]


class World:
    def __init__(self, config: Config, store: "Store | None" = None) -> None:
        self.config = config
        self.processes = ProcessTable()
        self._store = store
        self._terminals: dict[Server, Terminal] = {}
        self._listings: dict[Server, Listing] = {}
        self._panes: dict[PaneRef, Pane] = {}
        self._roots: dict[PaneRef, int | None] = {}
        self._clients: dict[PaneRef, Client | None] = {}
        self._server_pids: dict[Server, int | None] = {}
        self._vouched: set[Server] = set()
        self._agent_processes: dict[str, list[Process]] = {}
        self._notes: dict[object, Any] = {}

    def anew(self, store: "Store | None" = None) -> "World":
        """A later moment. A server that has just hung is not waited for again."""
        later = World(self.config, store or self._store)
        later._listings = self._hung()
        later._vouched = self._vouched
        return later

    def forget_panes(self) -> None:
        """Have the next question list the panes again, for a title that was not there yet."""
        self._listings = self._hung()
        self._panes.clear()
        self._notes.clear()

    def _hung(self) -> dict[Server, Listing]:
        return {server: listing for server, listing in self._listings.items() if listing.fault == "timeout"}

    def note(self, key: object, first: T) -> T:
        """What an agent's driver has kept under this key for this moment; else `first`, from now on."""
        kept: T = self._notes.setdefault(key, first)
        return kept

    @property
    def store(self) -> "Store":
        if self._store is None:
            from selfid.store import Store

            self._store = Store()
        return self._store

    def terminal(self, server: Server) -> Terminal:
        if server not in self._terminals:
            self._terminals[server] = terminals.driver(server.terminal)(server.address, self.config, self.processes)
        return self._terminals[server]

    def listing(self, server: Server, near: Process | None = None) -> Listing:
        """A server's panes. With `near`, perhaps only the pane that has this root process."""
        if server in self._listings:
            return self._listings[server]
        try:
            if server not in self._vouched and "/" in server.address and is_foreign(server.address):
                raise failure(server, "foreign")
            listing = self.terminal(server).list_panes(near)
            self._terminals.setdefault(listing.server, self.terminal(server))  # it may have another spelling
        except TerminalError as error:
            listing = Listing(server, complete=False, fault=error.reason, complaint=str(error))
        self._panes.update((pane.ref, pane) for pane in listing.panes)
        self._server_pids[listing.server] = listing.pid
        if near is None or listing.complete or listing.fault:
            self._listings[server] = self._listings[listing.server] = listing
        return listing

    def list_all(self, servers: Iterable[Server]) -> list[Listing]:
        """Ask at once, so that several frozen servers cost one deadline."""
        wanted = list(dict.fromkeys(servers))
        unasked = [server for server in wanted if server not in self._listings]
        helpers = [threading.Thread(target=self.listing, args=(server,)) for server in unasked[1:]]
        for helper in helpers:
            helper.start()
        for server in unasked[:1]:
            self.listing(server)
        for helper in helpers:
            helper.join()
        return list({listing.server: listing for listing in map(self.listing, wanted)}.values())

    @cached_property
    def inherited_servers(self) -> list[Server]:
        """Named by the variables of this process or of an ancestor."""
        this = self.processes.get(os.getpid())
        envs = [os.environ, *(ancestor.env for ancestor in (self.processes.ancestors(this) if this else ()))]
        return [pane.on for env in envs for pane in named_panes(env)]

    @cached_property
    def known_servers(self) -> list[Server]:
        on_disk = (
            Server(name, terminals.driver(name).address_at(path))
            for name, row in TERMINALS.items()
            for folder, pattern in row.places()
            for path in sorted(glob(os.path.join(escape(folder), pattern)))
            if not path.endswith((".lock", "/web_server_bus"))
        )
        recorded = (server for server in self.store.leniently.servers() if server.terminal in TERMINALS)
        return [*self.inherited_servers, *recorded, *self.config.servers, *on_disk]

    def add_running_servers(self) -> bool:
        """Also know the servers that only the process table shows, and say whether there were any."""
        listed = {listing.pid for listing in self.listings()}
        found: list[Server] = []
        for root in self.processes.leaders():
            server = self.processes.parent_of(root)
            if server and server.pid not in listed and (name := ancestry.terminal_served_by(server)):
                listed.add(server.pid)
                # Under another HOME it belongs with another store.
                if server.is_mine and server.env.get("HOME") == os.environ.get("HOME"):
                    address = next(terminals.driver(name).addresses_of(server, root), None)
                    found += [Server(name, address)] if address else []
        found = [server for server in found if server not in self.known_servers]
        self.known_servers.extend(found)
        return bool(found)

    def listings(self) -> list[Listing]:
        return self.list_all(self.known_servers)

    def panes(self) -> list[Pane]:
        """Every live pane on every known server."""
        return [pane for listing in self.listings() for pane in listing.panes]

    def pane(self, ref: PaneRef, near: Process | None = None) -> Pane | None:
        if ref not in self._panes:
            self.listing(ref.on, near)
        return self._panes.get(ref)

    def is_labelled(self, pane: Pane, seat: str) -> bool:
        return bool(pane.label) and pane.label == self.terminal(pane.ref.on).stored_form(seat)

    def read_roots(self, panes: Iterable[Pane]) -> None:
        """Ask for the root pids that the listings left out, once per server."""
        unknown: dict[Server, list[Pane]] = {}
        for pane in panes:
            if pane.root is None and pane.ref not in self._roots:
                unknown.setdefault(pane.ref.on, []).append(pane)
        for server, asked in unknown.items():
            try:
                roots = self.terminal(server).roots(asked)
            except TerminalError as error:
                roots = {}
                broken = self.listing(server)._replace(complete=False, fault=error.reason, complaint=str(error))
                self._listings[server] = broken
            self._roots.update((pane.ref, roots.get(pane.ref)) for pane in asked)

    def server_pid(self, listed: Server) -> int | None:
        return self._server_pids.get(listed)

    def root_pid(self, pane: Pane) -> int | None:
        self.read_roots([pane])
        return pane.root or self._roots[pane.ref]

    def root(self, pane: Pane) -> Process | None:
        return self.processes.get(self.root_pid(pane)) if self.server_pid(pane.ref.on) else None

    def pane_rooted_at(self, server: Server, root: Process, alone: bool = False) -> Pane | None:
        listing = self.listing(server, near=root if alone else None)
        if listing.pid is None:
            return None
        named = root.env.get(TERMINALS[server.terminal].pane_variable)
        for pane in listing.panes:
            if (pane.root or pane.ref.id == named) and self.root_pid(pane) == root.pid:
                return pane
        self.read_roots(listing.panes)
        return next((pane for pane in listing.panes if self.root_pid(pane) == root.pid), None)

    def origin(self, process: Process) -> Origin:
        return ancestry.trace(process, self.processes, self.config)

    def follow(self, origin: Origin, alone: bool = False) -> Trace:
        """Ask the terminal at the end of an ancestry which pane that is."""
        if origin.end == "terminal":
            return self._follow_to_server(origin, alone)
        if origin.end == "top":
            return self._follow_variables(origin)
        return Trace(origin.end, origin.reason, origin.detail, host_agent=origin.by)

    def _follow_to_server(self, origin: Origin, alone: bool) -> Trace:
        assert origin.by
        *_, root, parent = origin.chain
        driver = terminals.driver(origin.by)
        unseen = Trace("unseen", "no_address", f"this runs under {driver.name}, but {driver.unaddressable}")
        named = driver.named_by(origin.chain[0].env)  # for a system that hides other processes' variables and sockets
        fallback = [named.server] if named and not root.env else []
        for address in chain(driver.addresses_of(parent, root), fallback):
            server = Server(driver.name, address)
            self._vouched.add(server)  # an ancestor is trusted whoever owns it, as under sudo
            if pane := self.pane_rooted_at(server, root, alone):
                return Trace("pane", "ancestry", "", pane.ref)
            listing = self.listing(server)
            if listing.fault:
                unseen = Trace("unseen", listing.fault, listing.complaint)
                if listing.fault not in ENDED:
                    break
            elif not listing.complete or (not all(map(self.root_pid, listing.panes)) and root.tty):
                return Trace("unseen", "partial_listing", f"{driver.name} did not show all its panes; try again")
            elif listing.pid in (parent.pid, parent.parent):
                return Trace("nowhere", "not_in_a_pane", f"this is a job or popup of {driver.name}, not a pane")
        return unseen

    def _follow_variables(self, origin: Origin) -> Trace:
        """A root process can outlive the server that started it, as in herdr's handoff."""
        caller, root = origin.chain[0], origin.chain[-1]
        trace = Trace("nowhere", origin.reason, origin.detail)
        for listing in self.list_all(pane.on for process in (root, caller) for pane in named_panes(process.env)):
            if pane := self.pane_rooted_at(listing.server, root):
                return Trace("pane", "ancestry", "", pane.ref)
            if listing.fault not in (None, "server_gone"):
                trace = Trace("unseen", listing.fault or "", listing.complaint)
            elif listing.panes and listing.pid is None:
                trace = Trace("unseen", "sandboxed", ancestry.SANDBOXED)
        return trace

    def pane_owned_by(self, process: Process) -> PaneRef | None:
        """The pane of which this agent's process is the one client."""
        origin = self.origin(process)
        return self.follow(origin).pane if len(origin.clients) == 1 and not origin.guest else None

    def client_in(self, pane: Pane) -> Client | None:
        """The agent that occupies a pane, found from outside by the rules that hold from inside."""
        if pane.ref not in self._clients:
            root = self.root(pane)
            self._clients[pane.ref] = self._find_client(root) if root else None
        return self._clients[pane.ref]

    def _find_client(self, root: Process) -> Client | None:
        for members in self._sessions_under(root):
            origins = (self.origin(process) for process in members if ancestry.agent_role(process))
            inside = (o for o in origins if o.end in ("terminal", "top") and root in o.chain and not o.guest)
            clients = {origin.clients[0] for origin in inside if len(origin.clients) == 1}
            if clients := {c for c in clients if not c.headless or c.process.in_foreground}:
                return max(clients, key=lambda client: (not client.process.stopped, client.process.id.started))
        return None

    def _sessions_under(self, root: Process) -> Iterator[list[Process]]:
        """The pane's own processes, then those on each PTY that one of them holds."""
        members = self.processes.session(root.pid) or [root]
        yield members
        for holder in members:
            if holder.name not in SHELLS and not ancestry.terminal_served_by(holder):
                for leader in self.processes.leaders_under(holder.pid):
                    yield from self._sessions_under(leader)

    def processes_of(self, agent: str) -> list[Process]:
        if agent not in self._agent_processes:
            self._agent_processes[agent] = self.processes.find(AGENTS[agent].runs_as)
        return self._agent_processes[agent]
