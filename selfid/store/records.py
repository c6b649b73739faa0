"""The records: which seat is in which pane, and a bounded history of the placements before."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from selfid.decision.facts import ProcessId
from selfid.errors import DamagedStore, StoreError
from selfid.model import PaneRef, Server
from selfid.store import database

if TYPE_CHECKING:
    import sqlite3

T = TypeVar("T")

HISTORY_ROWS = 10_000
BRIEF_WAIT_SECONDS = 2

# Why a placement ended. One that was released or forced does not come back when its session is resumed.
GONE, RELEASED, FORCED, REPLACED = "gone", "released", "forced", "replaced"

_PLACEMENT_TYPES: tuple[Any, ...] = (*[str] * 5, *[int] * 6, str, str, str | None, str | None, int, str, str, float)
_ENDING_TYPES = (float, str, str)


class Placement(NamedTuple):
    seat: str
    pane: PaneRef
    lifetime: ProcessId  # the server's process
    root: ProcessId
    occupant: ProcessId
    pid_space: str  # the namespace in which those pids mean something
    program: str  # the occupant's
    agent: str | None
    session: str | None
    claimed: bool  # by the seat itself, not for it
    writer: str
    evidence: str
    written_at: float


class Past(NamedTuple):
    placement: Placement
    ended_at: float
    ended_by: str
    cause: str


def _checked(row: Sequence[Any], types: Sequence[Any]) -> list[Any]:
    """SQLite keeps no checksums, so a damaged row can come back with any types."""
    values = [os.fsdecode(value) if isinstance(value, bytes) else value for value in row]
    if len(values) != len(types) or not all(map(isinstance, values, types)):
        raise database.damage()
    return values


def _bindable(value: object) -> object:
    """A path or a program's name that is not UTF-8 is kept as its bytes."""
    is_raw = isinstance(value, str) and not value.isascii() and any("\udc80" <= char <= "\udcff" for char in value)
    return os.fsencode(str(value)) if is_raw else value


def _placement(row: Sequence[Any]) -> Placement:
    row = _checked(row, _PLACEMENT_TYPES)
    processes = (ProcessId(*row[at : at + 2]) for at in (5, 7, 9))
    return Placement._make((row[0], PaneRef(*row[1:5]), *processes, *row[11:15], bool(row[15]), *row[16:19]))


def _past(row: Sequence[Any]) -> Past:
    return Past(_placement(row[:19]), *_checked(row[19:], _ENDING_TYPES))


def _server(row: Sequence[Any]) -> Server:
    return Server(*_checked(row, (str, str)))


def _row(placement: Placement) -> tuple[object, ...]:
    seat, pane, lifetime, root, occupant, *rest = placement
    return (seat, *pane, *lifetime, *root, *occupant, *rest)


class Store:
    """Opens on first use, and reads a missing file as an empty one. Only `Store.writing` changes it."""

    def __init__(self, lenient: bool = False) -> None:
        self._lenient = lenient
        self._connection: sqlite3.Connection | None = None
        self._twin: Store | None = None

    def __del__(self) -> None:
        if self._connection:
            self._connection.close()

    @property
    def leniently(self) -> "Store":
        """A view in which a store that cannot be read is empty: for answers that must not depend on it."""
        self._twin = self._twin or Store(lenient=True)
        return self._twin

    @classmethod
    @contextmanager
    def writing(cls) -> Iterator["Store"]:
        """One transaction, which excludes every other from its start. Writers queue for it with `turn`."""
        store = cls()
        with database.transaction() as store._connection:
            try:
                yield store
            finally:
                store._connection = None

    def _query(self, statement: str, *values: object, read: Callable[[Any], T]) -> list[T]:
        try:
            self._connection = self._connection or database.open_existing(
                BRIEF_WAIT_SECONDS if self._lenient else database.LOCK_WAIT_SECONDS
            )
            if self._connection is None:
                return []
            with database.explained():
                rows = self._connection.execute(statement, [*map(_bindable, values)]).fetchall()
            return [read(row) for row in rows]
        except StoreError:
            if self._lenient:
                return []
            raise

    def _change(self, statement: str, *values: object) -> None:
        self._query(statement, *values, read=tuple)

    def _placements(self, condition: str, *values: object) -> list[Placement]:
        return self._query(f"SELECT * FROM placements WHERE {condition}", *values, read=_placement)

    def _pasts(self, condition: str, *values: object) -> list[Past]:
        return self._query(f"SELECT * FROM history WHERE {condition}", *values, read=_past)

    def all(self) -> list[Placement]:
        return self._placements("1 ORDER BY seat")

    def of_seat(self, seat: str) -> Placement | None:
        return next(iter(self._placements("seat = ?", seat)), None)

    def of_session(self, session: str) -> list[Placement]:
        return self._placements("session = ?", session)

    def at(self, pane: PaneRef, root_pid: int | None) -> list[Placement]:
        """Those that name this pane, by its id or, since ids can change, by its root process."""
        same_id = "terminal = ? AND server = ? AND pane = ?"
        return self._placements(f"({same_id}) OR root_pid = ?", *pane[:3], root_pid)

    def servers(self) -> list[Server]:
        return self._query("SELECT DISTINCT terminal, server FROM placements", read=_server)

    def history(self, seat: str) -> list[Past]:
        return self._pasts("seat = ? ORDER BY rowid", seat)

    def last_with_session(self, session: str) -> Past | None:
        return next(iter(self._pasts("session = ? ORDER BY rowid DESC LIMIT 1", session)), None)

    def verify(self) -> None:
        """Read everything, so that damage which any later call would meet shows now."""
        findings = self._query("PRAGMA integrity_check(1)", read=tuple)
        schema = self._query("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid", read=tuple)
        if findings and (findings != [("ok",)] or schema != [(statement,) for statement in database.SCHEMA]):
            raise database.damage()
        self.all()
        self._pasts("1")

    def record(self, placement: Placement) -> None:
        row = _row(placement._replace(written_at=time.time()))
        self._change(f"INSERT INTO placements VALUES ({', '.join('?' * len(row))})", *row)

    def retire(self, seat: str, by: str, cause: str) -> None:
        ending = time.time(), by, cause
        self._change("INSERT INTO history SELECT *, ?, ?, ? FROM placements WHERE seat = ?", *ending, seat)
        self._change("DELETE FROM placements WHERE seat = ?", seat)
        self._change("DELETE FROM history WHERE rowid <= (SELECT max(rowid) FROM history) - ?", HISTORY_ROWS)


def set_aside() -> str | None:
    """Move a damaged store to a name that no earlier one has. None if another process has just done so."""
    with database.turn():
        with suppress(DamagedStore):
            Store().verify()
            return None
        return database.move_aside()
