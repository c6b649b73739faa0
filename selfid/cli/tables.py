"""Values as tables for people. Every cell is plain text: never markup, never an escape sequence."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from selfid.cli.status_table import ShortPanes, short_id
from selfid.model import LOCAL
from selfid.names import printable

if TYPE_CHECKING:
    from selfid.commands.demo import Outcome
    from selfid.commands.doctor import Diagnosis
    from selfid.commands.history import History
    from selfid.commands.sessions import LiveSession, Sessions
    from selfid.remote.client import HostState

GOOD, DOUBTFUL, BAD = "green", "yellow", "red"

View = Sequence[Table | Text]


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False)


def show(view: View) -> None:
    screen = console()
    for part in view:
        screen.print(part, soft_wrap=isinstance(part, Text))


@contextmanager
def redrawn(live: bool) -> Iterator[Callable[[str], None]]:
    """Draws each text, which may have colours, over the last on a terminal, and after it in a pipe."""
    screen = console()
    if not (live and screen.is_terminal):
        yield print
        return

    from rich.live import Live

    with Live(console=screen, auto_refresh=False) as area:
        yield lambda text: area.update(Text.from_ansi(text), refresh=True)


def _text(text: str | None, style: str = "") -> Text:
    return Text(printable(text or "-"), style)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | Text | None]], whole: Sequence[str] = ()) -> Table:
    """The columns in `whole` are never broken; the others fold to fit."""
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", no_wrap=heading in whole)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else _text(cell) for cell in row))
    return table


def _with_hosts(
    hosts: Sequence[str], headings: Sequence[str], rows: list[list[str | Text | None]], whole: Sequence[str]
) -> Table:
    if all(host == LOCAL for host in hosts):
        return _table(headings, rows, whole)
    return _table(["host", *headings], ([host, *row] for host, row in zip(hosts, rows, strict=True)), whole)


def history(found: "History") -> View:
    def when(moment: float) -> str:
        return time.strftime("%F %T", time.localtime(min(max(moment, 0), 2**37)))

    lines = []
    for entry in found.history:
        session = f" with session {entry.session}" if entry.session else ""
        lines.append(
            _text(f"{when(entry.written_at)}  {entry.writer} placed it in {entry.pane}{session}: {entry.evidence}")
        )
        if entry.ended_at is not None:
            lines.append(_text(f"{when(entry.ended_at)}  {entry.ended_by} ended that: {entry.cause}", "dim"))
    return lines or [_text(f"{found.seat} has never been placed")]


def sessions(found: "Sessions") -> View:
    servers = ShortPanes(session.pane for session in found.sessions)

    def table(listed: list["LiveSession"]) -> Table:
        rows: list[list[str | Text | None]] = [
            [
                each.agent,
                short_id(each.id),
                _text("hidden PTY", BAD) if each.kind == "hidden" else each.kind,
                servers.short(each.pane) or "none",
                str(each.pid),
                _age(each.age),
                " < ".join(ancestor.name for ancestor in each.chain),
            ]
            for each in listed
        ]
        headings = ("agent", "session", "kind", "pane", "pid", "age", "started by")
        return _with_hosts([each.host for each in listed], headings, rows, whole=("session", "kind", "pid", "age"))

    def starter(session: "LiveSession") -> str:
        return session.starter.name if session.starter else ""

    view: list[Table | Text] = []
    for name, group in groupby(sorted(found.sessions, key=starter), starter):
        listed = list(group)
        if name:
            pids = ", ".join(sorted({str(each.starter.pid) for each in listed if each.starter}))
            view += [Text(), _text(f"{len(listed)} on PTYs that nobody sees, started by {name} (pid {pids}):", BAD)]
        view.append(table(listed))
    return [*view, *(_text(line, "dim") for line in servers.legend())] or [_text("no agent sessions are running")]


def _age(seconds: float) -> str:
    size, unit = next(((s, u) for s, u in ((86400, "d"), (3600, "h"), (60, "m")) if seconds >= s), (1, "s"))
    return f"{seconds // size:.0f}{unit}"


def hosts(states: Sequence["HostState"]) -> View:
    rows = (
        (s.host, s.label, _text(s.health, GOOD if s.health == "ok" else BAD), s.version, " ".join(s.capabilities))
        for s in states
    )
    table = _table(("host", "label", "health", "version", "capabilities"), rows, whole=("health",))
    return [table, *(_text(f"{state.host}: {state.detail}") for state in states if state.detail)]


def doctor(diagnosis: "Diagnosis") -> View:
    from selfid.commands.doctor import CAPABILITY_HEADINGS, capability_row

    styles = {"ok": GOOD, "advice": DOUBTFUL, "problem": BAD}
    lines = (_text(f"{c.level:<8}", styles[c.level]) + _text(f"{c.topic}: {c.detail}") for c in diagnosis.checks)
    capabilities = (capability_row(name, can) for name, can in diagnosis.capabilities.items())
    return [*lines, Text(), _table(CAPABILITY_HEADINGS, capabilities)] if diagnosis.capabilities else [*lines]


def demo(outcomes: Sequence["Outcome"]) -> View:
    def judged(answer: str, truth: str) -> Text:
        return _text(f"{answer} right", GOOD) if answer == truth else _text(f"{answer} wrong", BAD)

    rows = ((o.seat, judged(o.environment, o.truth), judged(o.selfid, o.truth), o.truth) for o in outcomes)
    return [
        _text("Three seats ask which pane they are in, through one daemon that the first started."),
        _table(("seat", "the environment says", "selfid says", "the truth"), rows),
    ]
