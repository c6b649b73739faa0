"""Shows a message as output on a pane's tty, as write(1) does. No program there can read it."""

from collections.abc import Iterable

from selfid.errors import Undelivered
from selfid.observed import SHELLS
from selfid.system import display
from selfid.system.processes import Process

# At its prompt a shell takes every key, as a full-screen program does, so it is known by name.
PROMPTING_SHELLS = SHELLS | {"csh", "tcsh", "mksh", "nu", "pwsh", "xonsh", "elvish"}


def is_read_by_lines(tty: str, processes: Iterable[Process]) -> bool:
    """Whether what is in front is a shell, or leaves the editing of a line to the tty."""
    if display.is_in_line_mode(tty):
        return True
    others = (process for process in processes if PROMPTING_SHELLS.isdisjoint((process.name, process.program)))
    return all(process.in_foreground is False for process in others)


def show(tty: str, text: str, seconds: float) -> None:
    if not display.write(tty, f"\n{text}\n".replace("\n", "\r\n").encode(), seconds):
        cure = "press Ctrl-Q there if its output is paused, then send again"
        raise Undelivered("unconfirmed", f"{tty} did not take the whole message; {cure}")
