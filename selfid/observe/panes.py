"""What the terminals' servers say at one moment. Each is asked when first needed, and once."""

import threading
from collections.abc import Iterable

from selfid import terminals
from selfid.config import Config
from selfid.decision.facts import Listing, Pane
from selfid.errors import TerminalError
from selfid.model import PaneRef, Server
from selfid.system.files import is_foreign
from selfid.system.processes import Process, ProcessTable
from selfid.terminals.base import Terminal
from selfid.terminals.calls import failure


class Listings:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.processes = ProcessTable()
        self.vouched: set[Server] = set()  # an ancestor is trusted whoever owns it, as under sudo
        self._terminals: dict[Server, Terminal] = {}
        self._listings: dict[Server, Listing] = {}
        self._panes: dict[PaneRef, Pane] = {}
        self._roots: dict[PaneRef, int | None] = {}
        self._server_pids: dict[Server, int | None] = {}

    def start_over(self, earlier: "Listings") -> None:
        """Ask every server anew, but for one that has just hung."""
        self._listings = {server: seen for server, seen in earlier._listings.items() if seen.fault == "timeout"}
        self._panes = {}
        self.vouched = earlier.vouched

    def terminal(self, server: Server) -> Terminal:
        if server not in self._terminals:
            self._terminals[server] = terminals.driver(server.terminal)(server.address, self.config, self.processes)
        return self._terminals[server]

    def listing(self, server: Server, near: Process | None = None) -> Listing:
        """A server's panes. With `near`, perhaps only the pane that has this root process."""
        if server in self._listings:
            return self._listings[server]
        try:
            if server not in self.vouched and "/" in server.address and is_foreign(server.address):
                raise failure(server, "foreign")
            listing = self.terminal(server).list_panes(near)
        except TerminalError as error:
            listing = Listing(server, complete=False, fault=error.reason, complaint=str(error))
        # The listing may spell the server's address another way.
        self._terminals.setdefault(listing.server, self.terminal(server))
        self._server_pids[listing.server] = listing.pid
        self._panes.update((pane.ref, pane) for pane in listing.panes)
        if near is None or listing.complete or listing.fault:
            self._listings[server] = self._listings[listing.server] = listing
        return listing

    def list_all(self, servers: Iterable[Server]) -> list[Listing]:
        """Ask at once, so that several frozen servers cost one deadline."""
        wanted = list(dict.fromkeys(servers))
        unasked = [server for server in wanted if server not in self._listings]
        threads = [threading.Thread(target=self.listing, args=(server,)) for server in unasked[1:]]
        for thread in threads:
            thread.start()
        for server in unasked[:1]:
            self.listing(server)
        for thread in threads:
            thread.join()
        return list({listing.server: listing for listing in map(self.listing, wanted)}.values())

    def pane(self, ref: PaneRef, near: Process | None = None) -> Pane | None:
        if ref not in self._panes:
            self.listing(ref.on, near)
        return self._panes.get(ref)

    def is_labelled(self, pane: Pane, seat: str) -> bool:
        return bool(pane.label) and pane.label == self.terminal(pane.ref.on).stored_form(seat)

    def server_pid(self, listed: Server) -> int | None:
        return self._server_pids.get(listed)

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

    def root_pid(self, pane: Pane) -> int | None:
        self.read_roots([pane])
        return pane.root or self._roots[pane.ref]

    def root(self, pane: Pane) -> Process | None:
        """None where the server is out of sight, since its pids may then name other processes here."""
        return self.processes.get(self.root_pid(pane)) if self.server_pid(pane.ref.on) else None

    def pane_rooted_at(self, server: Server, root: Process, alone: bool = False) -> Pane | None:
        """`alone` says that the server's other panes will not be needed."""
        listing = self.listing(server, near=root if alone else None)
        if listing.pid is None:
            return None
        # Where each root costs a question, the pane that the root's variables name is asked about first.
        named = root.env.get(terminals.TERMINALS[server.terminal].pane_variable)
        for pane in listing.panes:
            if pane.root == root.pid or (pane.ref.id == named and self.root_pid(pane) == root.pid):
                return pane
        self.read_roots(listing.panes)
        return next((pane for pane in listing.panes if self.root_pid(pane) == root.pid), None)
