"""Which terminal servers a search looks in."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from glob import escape, glob

from selfid import terminals
from selfid.model import Server
from selfid.observe.panes import Panes
from selfid.observe.recognition import KnownProcesses
from selfid.observed import Listing, Pane
from selfid.system.processes import Process


class Servers:
    def __init__(
        self, processes: KnownProcesses, panes: Panes, recorded: Callable[[], list[Server]], *, with_running: bool
    ) -> None:
        self._processes = processes
        self._panes = panes
        self._with_running = with_running
        self._recorded = recorded

    @cached_property
    def inherited(self) -> list[Server]:
        """Those that the variables of this process or of an ancestor name."""
        this = self._processes.this
        envs = [os.environ, *(ancestor.env_hints for ancestor in (self._processes.ancestors(this) if this else ()))]
        return [pane.on for env in envs for pane in terminals.named_panes(env)]

    @cached_property
    def listings(self) -> list[Listing]:
        recorded = (server for server in self._recorded() if server.terminal in terminals.TERMINALS)
        known = self._panes.listings([*self.inherited, *recorded, *_on_disk()])
        if not self._with_running:
            return known
        unknown = self._running(without={listing.pid for listing in known})
        return self._panes.listings([*(listing.server for listing in known), *unknown])

    @property
    def panes(self) -> list[Pane]:
        """Every live pane of every server in scope."""
        return [pane for listing in self.listings for pane in listing.panes]

    def _running(self, without: set[int | None]) -> Iterator[Server]:
        """The parents of panes' root processes. One under another HOME belongs with another store."""
        seen = set(without)
        for root in self._processes.leaders():
            server = self._processes.parent_of(root)
            if server and server.pid not in seen and (name := self._terminal_of(server, root)):
                seen.add(server.pid)
                is_ours = server.is_mine and server.may_share_my_home
                if is_ours and (address := next(terminals.driver(name).addresses_of(server, root), None)):
                    yield Server(name, address)

    def _terminal_of(self, server: Process, root: Process) -> str | None:
        name = self._processes.terminal_served_by(server)
        if name or not root.tty:
            return name
        name = self._processes.terminal_that_started(root, server)
        return "plain" if name is None and terminals.is_plain_terminal(server, root) else name


def _on_disk() -> Iterator[Server]:
    for name, row in terminals.TERMINALS.items():
        for folder, pattern in row.places():
            for path in sorted(glob(os.path.join(escape(folder), pattern))):
                if address := terminals.driver(name).address_at(path):
                    yield Server(name, address)
