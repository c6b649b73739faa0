"""How tmux is asked for its panes, and how its reply is read. It is apart from the driver, which is slow to import."""

import os
import re
from collections.abc import Sequence

from selfid.model import Env

LABEL, SESSION, AGMSG_LABEL = "@selfid_label", "@selfid_session", "@agmsg_agent"
# A format cannot tell a pane's own option from an inherited one. This copy, "%ID LABEL", vouches for ours.
VOUCHER = "@selfid_pane"
COLUMNS = (
    *("pid", "socket_path", "version", "session_id", "pane_id", "pane_pid", "pane_dead", "pane_title"),
    *(LABEL, AGMSG_LABEL, VOUCHER, SESSION),
)
MARK_LENGTH = 9

Row = dict[str, str]  # by column


def instance(env: Env) -> tuple[str, str]:
    """The server's socket and pid, or two empty strings. TMUX is "SOCKET,PID,SESSION", and a path may hold commas."""
    parts = env.get("TMUX", "").rsplit(",", 2)
    is_tmux = len(parts) == 3 and parts[1].isdigit() and parts[1] != "0"  # 0: another program posing as tmux
    return (parts[0], parts[1]) if is_tmux else ("", "")


def command_line(address: str, *words: str) -> list[str]:
    # Without -u and a locale, tmux prints all that is not ASCII as underscores.
    return ["tmux", "-u", "-S", address, *words]


def new_mark() -> str:
    """Values may hold any separator that can be foreseen, line feeds included."""
    return f"<{os.urandom(MARK_LENGTH // 2).hex()}"


def list_panes(scope: list[str]) -> list[str]:
    mark = new_mark()
    return ["list-panes", *scope, "-F", mark + "".join(f"#{{{column}}}{mark}" for column in COLUMNS)]


def rows_in(output: str, command: Sequence[str]) -> list[Row]:
    """Raises ValueError for a reply of another shape than the command asked for."""
    mark = command[-1][:MARK_LENGTH]
    before, *cells = output.split(mark)
    width = len(COLUMNS) + 1  # a row's last cell is its line feed
    if before or len(cells) % width:
        raise ValueError(output)
    if cells:
        _, *cells = as_stored(output, cells[COLUMNS.index("version")]).split(mark)
    return [dict(zip(COLUMNS, cells[at : at + width], strict=False)) for at in range(0, len(cells), width)]


def as_stored(printed: str, version: str) -> str:
    """tmux 3.4 alone puts a backslash before what looks like a variable."""
    return re.sub(r"\\(?=\$[A-Za-z_{])", "", printed) if version == "3.4" else printed
