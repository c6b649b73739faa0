"""The table of `selfid status`. It is laid out here, since importing Rich takes as long as checking twenty seats."""

import os
import shlex
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import TYPE_CHECKING
from unicodedata import combining, east_asian_width

from selfid.model import LOCAL, PaneRef
from selfid.names import printable, team_of

if TYPE_CHECKING:
    from selfid.commands.status import SeatStatus, Status

GREEN, YELLOW, RED, DIM = 32, 33, 31, 2
COLOURS = {
    "verdict": lambda cell: (
        GREEN if cell == "ok" else YELLOW if cell in ("unreachable", "unrecorded", "unchecked") else RED
    ),
    "state": lambda cell: YELLOW if cell in ("waiting", "suspended") else 0,
}
DISPENSABLE = ("label", "session")  # where one is wrong, the note below the table has it whole
GAP = "  "
NARROWEST_COLUMN = 8
SHOWN_ID_LENGTH = 8  # the last characters: ids made at one time share their first


class ShortPanes:
    """Short names for panes: the id alone, led by a number where there are several servers."""

    def __init__(self, panes: Iterable[PaneRef | None]) -> None:
        servers = sorted({pane._replace(id="") for pane in panes if pane})
        self._numbers = {server: f"{at}/" if len(servers) > 1 else "" for at, server in enumerate(servers, 1)}

    def short(self, pane: PaneRef | None) -> str | None:
        return pane and self._numbers[pane._replace(id="")] + pane.id.partition("-")[0]

    def legend(self) -> list[str]:
        return [f"{number or 'panes'} on {server.ref[:-1]}" for server, number in self._numbers.items()]


def short_id(session: str | None) -> str | None:
    return session and (session if len(session) <= SHOWN_ID_LENGTH else "…" + session[1 - SHOWN_ID_LENGTH :])


def status_text(found: "Status", host: str | None = None) -> str:
    """With colours where stdout is a terminal. The table fits that terminal, and 80 columns in a pipe."""
    panes = ShortPanes(pane for seat in found.seats for pane in (seat.recorded, seat.actual))
    rows = [_cells(seat, panes) for seat in found.seats]
    if all(seat.host == LOCAL for seat in found.seats):
        for row in rows:
            del row["host"]
    notes = [
        *([] if rows else [("no seats to show; `selfid claim TEAM:AGENT` in a pane makes one", 0)]),
        *((line, DIM) for line in panes.legend()),
        *((note, 0) for note in dict.fromkeys(_note(seat) for seat in found.seats if seat.detail)),
        *((line, YELLOW) for line in (*found.unchecked, found.not_found) if line),
        *((f"missing {each.detail}", YELLOW) for each in found.missing_hosts),
        *([(resume_advice(found.resumable, host), 0)] if found.resumable else []),
    ]
    width = _screen_width()
    wrapped = (_painted(line, colour) for note, colour in notes for line in _wrapped(printable(note), width))
    return "\n".join([*(_table(rows, width) if rows else ()), *wrapped])


def resume_advice(seats: Sequence[str], host: str | None) -> str:
    teams = {*map(team_of, seats)}
    words = [*seats] if len(seats) == 1 else ["--team", *teams] if len(teams) == 1 else []
    there = "" if host in (None, LOCAL) else f" on {host}"
    whom = seats[0] if len(seats) == 1 else f"{len(seats)} gone seats"
    return f"`{shlex.join(['selfid', 'resume', *words])}`{there} brings back {whom}"


def _cells(seat: "SeatStatus", panes: ShortPanes) -> dict[str, str]:
    cells = {
        "host": seat.host,
        "seat": seat.seat,
        "agent": seat.agent,
        "state": seat.state or ("unknown" if seat.agent and seat.verdict != "gone" else None),
        "recorded": panes.short(seat.recorded),
        "label": "same" if seat.label == seat.seat else seat.label,
        "session": short_id(seat.believed_session),
        "actual": panes.short(seat.actual),
        "verdict": seat.verdict,
    }
    return {heading: printable(cell or "-") for heading, cell in cells.items()}


def _note(seat: "SeatStatus") -> str:
    host = "" if seat.host == LOCAL or seat.verdict == "clash" else f" on {seat.host}"
    return f"{seat.seat}{host}: {seat.detail}"


def _table(rows: list[dict[str, str]], width: int) -> Iterator[str]:
    widths = {heading: max(len(heading), *(_width(row[heading]) for row in rows)) for heading in rows[0]}

    def excess() -> int:
        return sum(widths.values()) + len(GAP) * (len(widths) - 1) - width

    for heading in DISPENSABLE:
        if excess() > 0:
            del widths[heading]
    folding = widths.keys() - COLOURS.keys()
    while excess() > 0 and widths[widest := max(sorted(folding), key=widths.__getitem__)] > NARROWEST_COLUMN:
        widths[widest] -= 1
    yield GAP.join(heading.ljust(size) for heading, size in widths.items()).rstrip()
    for row in rows:
        for line in zip_longest(*(_folded(row[heading], size) for heading, size in widths.items()), fillvalue=""):
            cells = zip(widths.items(), line, strict=True)
            yield GAP.join(_cell(heading, cell, size) for (heading, size), cell in cells).rstrip()


def _cell(heading: str, text: str, size: int) -> str:
    return _painted(text, COLOURS[heading](text) if heading in COLOURS else 0) + " " * (size - _width(text))


def _folded(text: str, size: int) -> list[str]:
    if _width(text) <= size:
        return [text]
    lines = [""]
    for char in text:
        if _width(lines[-1] + char) > size:
            lines.append("")
        lines[-1] += char
    return lines


def _wrapped(note: str, width: int) -> list[str]:
    """A path, an id or a quoted command stays whole, so that it can be copied."""
    glued = "`".join(part.replace(" ", "\0") if at % 2 else part for at, part in enumerate(note.split("`")))
    lines = textwrap.wrap(glued, width, subsequent_indent=GAP, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(char) else 2 if east_asian_width(char) in "WF" else 1 for char in text)


def _screen_width() -> int:
    if (columns := os.environ.get("COLUMNS", "")).isdecimal() and int(columns):
        return int(columns)
    with suppress(OSError):
        return os.get_terminal_size().columns or 80
    return 80


def _painted(text: str, colour: int) -> str:
    is_wanted = (
        sys.stdout and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return f"\x1b[{colour}m{text}\x1b[0m" if text and colour and is_wanted else text
