"""The places where a terminal's server can be heard of. None of this is checked."""

import os
from collections.abc import Collection, Iterator
from glob import escape, glob

from selfid import terminals
from selfid.decision.walk import terminal_served_by
from selfid.model import Server
from selfid.system.processes import ProcessTable
from selfid.terminals.base import named_panes


def inherited(processes: ProcessTable) -> list[Server]:
    """Named by the variables of this process or of an ancestor."""
    this = processes.this
    envs = [os.environ, *(ancestor.env for ancestor in (processes.ancestors(this) if this else ()))]
    return [pane.on for env in envs for pane in named_panes(env)]


def on_disk() -> Iterator[Server]:
    for name, row in terminals.TERMINALS.items():
        for folder, pattern in row.places():
            for path in sorted(glob(os.path.join(escape(folder), pattern))):
                if address := terminals.driver(name).address_at(path):
                    yield Server(name, address)


def running(processes: ProcessTable, known_pids: Collection[int | None]) -> Iterator[Server]:
    """The parents of panes' root processes. One under another HOME belongs with another store."""
    seen = set(known_pids)
    for root in processes.leaders():
        server = processes.parent_of(root)
        if server and server.pid not in seen and (name := terminal_served_by(server)):
            seen.add(server.pid)
            is_ours = server.is_mine and server.env.get("HOME") == os.environ.get("HOME")
            if is_ours and (address := next(terminals.driver(name).addresses_of(server, root), None)):
                yield Server(name, address)
