"""Any terminal that has no driver of its own. A pane is a tty, and all is read from the process table."""

from collections.abc import Iterator

from selfid.errors import Unsupported
from selfid.model import Env, PaneRef
from selfid.observed import Listing, Pane
from selfid.system.processes import Process
from selfid.terminals import is_plain_terminal
from selfid.terminals.base import Capabilities, Terminal


class Plain(Terminal):
    """The address is the terminal's program, however many of its processes there are."""

    name = "plain"
    capabilities = Capabilities(
        proof="tty", label_scope="pane", writes_label=False, reports_session=False, spawns=False, sends=False
    )
    pane_id_pattern = r"/dev/[a-zA-Z0-9/]+"

    @classmethod
    def named_by(cls, env: Env) -> PaneRef | None:
        return None

    @classmethod
    def addresses_of(cls, server: Process, root: Process) -> Iterator[str]:
        yield _address_of(server)

    def list_panes(self, near: Process | None = None) -> Listing:
        if near and (terminal := self._terminal_of(near)):
            return Listing(self.server, terminal.pid, (self._pane(near),), complete=False)
        roots = [root for root in self.processes.leaders() if (each := self._terminal_of(root)) and each.is_mine]
        # With no pane there is no pid, as from a sandbox: so an empty listing never says that a seat has gone.
        return Listing(self.server, roots[0].parent if roots else None, tuple(map(self._pane, roots)))

    def version(self) -> str:
        return "ttys"

    def lacks(self, ability: str) -> Unsupported:
        cause = f"selfid cannot {ability.removesuffix(' that is not in focus')} in {self.address}, which has no driver"
        return Unsupported(f"{cause}; do that by hand, or run the seat in tmux")

    def _terminal_of(self, root: Process) -> Process | None:
        parent = self.processes.parent_of(root)
        return parent if parent and _address_of(parent) == self.address and is_plain_terminal(parent, root) else None

    def _pane(self, root: Process) -> Pane:
        return Pane(self.checked_ref(root.tty or ""), root.pid, {}, takes_label=False)


def _address_of(terminal: Process) -> str:
    program = terminal.program.lower()
    return "iterm" if program.startswith("iterm") else program.replace(":", "-")  # iTerm2's server has its version
