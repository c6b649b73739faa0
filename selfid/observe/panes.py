"""What the terminals' servers say at one moment. Each is asked when first needed, and once."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import pairwise

from selfid import terminals
from selfid.config import Config
from selfid.errors import TerminalError, Unseen
from selfid.model import PaneRef, Server
from selfid.observe.recognition import KnownProcesses
from selfid.observed import HIDDEN, Listing, Pane
from selfid.system.files import is_foreign
from selfid.system.processes import Process
from selfid.terminals.base import Terminal
from selfid.terminals.calls import failure
from selfid.terminals.early import EarlyListing


class Panes:
    def __init__(
        self,
        processes: KnownProcesses,
        config: Config,
        *,
        before: "Panes | None" = None,
        early: EarlyListing | None = None,
    ) -> None:
        """A server that hung at the moment `before` is not waited for again."""
        self.began = early.began if early else time.time()  # no listing here is older
        self._early = early
        self._processes = processes
        self._config = config
        self._terminals: dict[Server, Terminal] = {}
        self._listings: dict[Server, Listing] = {}
        self._server_pids: dict[Server, int | None] = {}
        self._panes: dict[PaneRef, Pane] = {}
        self._roots: dict[PaneRef, int | None] = {}
        self._root_errors: dict[Server, TerminalError] = {}
        if before:
            self._listings = {server: seen for server, seen in before._listings.items() if seen.fault == "timeout"}

    def terminal(self, server: Server) -> Terminal:
        if server not in self._terminals:
            driver, config = terminals.driver(server.terminal), self._config
            terminal = driver(
                server.address, self._processes, deadline=config.deadline, reports=config.report, early=self._early
            )
            self._terminals[server] = terminal
        return self._terminals[server]

    def listing(self, server: Server) -> Listing:
        return self._list(server, near=None)

    def listings(self, servers: Iterable[Server]) -> list[Listing]:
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

    def listing_with_roots(self, server: Server) -> Listing:
        """The listing once every pane's root has been asked for, which can fail by itself."""
        listing = self.listing(server)
        self.read_roots(listing.panes)
        return _failed(listing, error) if (error := self._root_errors.get(listing.server)) else listing

    def get(self, ref: PaneRef, root: Process | None = None) -> Pane | None:
        """Given the pane's root process, the server may be able to answer without listing all its panes."""
        if ref not in self._panes:
            self._list(ref.on, near=root)
        return self._panes.get(ref)

    def rooted_at(self, server: Server, root: Process, *, alone: bool = False) -> Pane | None:
        """The pane whose first process is `root`. `alone` says that no other pane will be needed."""
        listing = self._list(server, near=root if alone else None)
        if listing.pid is None:
            return None
        # Where each root costs a question, the pane that the root's variables name is asked about first.
        named = self._processes.pane_hint(root, terminals.TERMINALS[server.terminal].pane_variable)
        for pane in listing.panes:
            if pane.root == root.pid or (pane.ref.id == named and self.root_pid(pane) == root.pid):
                return pane
        self.read_roots(listing.panes)
        return next((pane for pane in listing.panes if self.root_pid(pane) == root.pid), None)

    def has_label(self, pane: Pane, seat: str) -> bool:
        return bool(pane.label) and pane.label == self.terminal(pane.ref.on).stored_form(seat)

    def server_process(self, pane: Pane) -> Process | None:
        return self._processes.get(self._server_pids.get(pane.ref.on))

    def root(self, pane: Pane) -> Process | None:
        """None where the server is out of sight, since its pids may then name other processes here."""
        return self._processes.get(self.root_pid(pane)) if self._server_pids.get(pane.ref.on) else None

    def root_pid(self, pane: Pane) -> int | None:
        self.read_roots([pane])
        return pane.root or self._roots[pane.ref]

    def read_roots(self, panes: Iterable[Pane]) -> None:
        """Ask for the root pids that the listings left out, with one call for each server."""
        unknown: dict[Server, list[Pane]] = {}
        for pane in panes:
            if pane.root is None and pane.ref not in self._roots:
                unknown.setdefault(pane.ref.on, []).append(pane)
        for server, asked in unknown.items():
            try:
                roots = self.terminal(server).roots(asked)
            except TerminalError as error:
                roots, self._root_errors[server] = {}, error
            self._roots.update((pane.ref, roots.get(pane.ref)) for pane in asked)

    def addresses_of(self, terminal: str, server: Process, root: Process) -> Iterator[str]:
        """Where the server that started a pane's root process may listen."""
        driver = terminals.driver(terminal)
        yield from driver.addresses_of(server, root)
        if root.env is HIDDEN and (named := driver.named_by(os.environ)):
            yield named.server
        yield from (each.address for each in self._config.servers if each.terminal == terminal)

    def _list(self, server: Server, near: Process | None) -> Listing:
        if server in self._listings:
            return self._listings[server]
        try:
            if "/" in server.address and is_foreign(server.address) and not self._is_an_ancestor(server):
                raise failure(server, "foreign")
            listing = self.terminal(server).list_panes(near)
        except (TerminalError, Unseen) as error:
            listing = _failed(Listing(server), error)
        # The listing may spell the server's address another way.
        self._terminals.setdefault(listing.server, self.terminal(server))
        self._server_pids[listing.server] = listing.pid
        self._panes.update((pane.ref, pane) for pane in listing.panes)
        if near is None or listing.complete or listing.fault:
            self._listings[server] = self._listings[listing.server] = listing
        return listing

    def _is_an_ancestor(self, server: Server) -> bool:
        """Such a server is trusted whoever owns it, as under sudo."""
        this = self._processes.this
        return any(
            os.path.realpath(address) == os.path.realpath(server.address)
            for child, parent in pairwise([this, *self._processes.ancestors(this)] if this else [])
            if self._processes.terminal_served_by(parent) == server.terminal
            for address in self.addresses_of(server.terminal, parent, child)
        )


def _failed(listing: Listing, error: TerminalError | Unseen) -> Listing:
    return listing._replace(complete=False, fault=error.reason, complaint=str(error))
