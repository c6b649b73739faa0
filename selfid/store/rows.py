"""Turns the store's rows into values, and back."""

import os
from sqlite3 import Row
from typing import TypeVar

from selfid.model import PaneRef, Server
from selfid.observed import ProcessId
from selfid.store.database import damage
from selfid.store.placement import Past, Placement

T = TypeVar("T")


def placement(row: Row) -> Placement:
    return Placement(
        seat=_cell(row, "seat", str),
        pane=PaneRef(*server(row), id=_cell(row, "pane", str), host=_cell(row, "host", str)),
        server=_process(row, "server"),
        root=_process(row, "root"),
        occupant=_process(row, "occupant"),
        pid_space=_cell(row, "pid_space", str),
        program=_cell(row, "program", str),
        agent=_optional_text(row, "agent"),
        session=_optional_text(row, "session"),
        claimed=bool(_cell(row, "claimed", int)),
        writer=_cell(row, "writer", str),
        evidence=_cell(row, "evidence", str),
        written_at=_cell(row, "written_at", float),
        machine=_cell(row, "machine", str),
        from_shell=bool(_cell(row, "from_shell", int)),
        launch=_optional_text(row, "launch"),
    )


def past(row: Row) -> Past:
    return Past(
        placement=placement(row),
        ended_at=_cell(row, "ended_at", float),
        ended_by=_cell(row, "ended_by", str),
        cause=_cell(row, "cause", str),
    )


def server(row: Row) -> Server:
    return Server(_cell(row, "terminal", str), _cell(row, "server", str))


def columns_of(placement: Placement) -> dict[str, object]:
    columns = placement._asdict()
    columns["boot"] = placement.root.boot
    for role in ("server", "root", "occupant"):
        process = columns.pop(role)
        columns |= {f"{role}_pid": process.pid, f"{role}_started": process.started}
    pane = placement.pane
    return columns | {"terminal": pane.terminal, "server": pane.server, "pane": pane.id, "host": pane.host}


def bindable(value: object) -> object:
    """A path or a program's name that is not UTF-8 is kept as its bytes."""
    is_raw = isinstance(value, str) and not value.isascii() and any("\udc80" <= char <= "\udcff" for char in value)
    return os.fsencode(str(value)) if is_raw else value


def _process(row: Row, role: str) -> ProcessId:
    return ProcessId(_cell(row, f"{role}_pid", int), _cell(row, f"{role}_started", int), _cell(row, "boot", str))


def _optional_text(row: Row, column: str) -> str | None:
    return None if _value(row, column) is None else _cell(row, column, str)


def _cell(row: Row, column: str, kind: type[T]) -> T:
    """SQLite keeps no checksums, so a damaged row can come back with any types."""
    if not isinstance(value := _value(row, column), kind):
        raise damage()
    return value


def _value(row: Row, column: str) -> object:
    try:
        value = row[column]
    except IndexError:
        raise damage() from None
    return os.fsdecode(value) if isinstance(value, bytes) else value
