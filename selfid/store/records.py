"""Reads and writes the placements, and a bounded history of those that have ended."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from selfid.errors import DamagedStore, StoreError
from selfid.model import PaneRef, Server
from selfid.store import database, formats, rows
from selfid.store.placement import Ending, Past, Placement
from selfid.system import machine

T = TypeVar("T")

HISTORY_ROWS = 10_000
BRIEF_WAIT_SECONDS = 2
# Machines can share a home. One that was renamed since it booted still knows its rows by the boot.
OF_THIS_MACHINE = "(machine IN ('', ?) OR (boot != '' AND boot = ? AND pid_space = ?))"
NEEDED_TO_RESUME = """session NOT NULL AND cause NOT IN ('released', 'forced', 'failed') AND NOT EXISTS (
    SELECT 1 FROM history AS later
    WHERE (later.seat, later.machine) = (history.seat, history.machine)
    AND later.rowid > history.rowid AND later.cause != 'failed')"""


class Store:
    """Opens on first use, and reads a missing file as an empty one. Only `Store.writing` changes it.

    It shows this machine's records alone.
    """

    def __init__(self, lenient: bool = False) -> None:
        self._lenient = lenient
        self._connection: sqlite3.Connection | None = None
        self._twin: Store | None = None
        self._here = machine.machine(), machine.boot(), machine.pid_space()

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
        """One transaction, which excludes every other from its start. Writers queue for it with `writer_lock`."""
        store = cls()
        with database.transaction() as store._connection:
            try:
                yield store
            finally:
                store._connection = None

    def _query(self, statement: str, *values: object, read: Callable[[sqlite3.Row], T]) -> list[T]:
        try:
            self._connection = self._connection or database.open_existing(
                BRIEF_WAIT_SECONDS if self._lenient else database.LOCK_WAIT_SECONDS
            )
            if self._connection is None:
                return []
            with database.explained():
                found = self._connection.execute(statement, [*map(rows.bindable, values)]).fetchall()
            return [read(row) for row in found]
        except StoreError:
            if self._lenient:
                return []
            raise

    def _change(self, statement: str, *values: object) -> None:
        self._query(statement, *values, read=tuple)

    def _placements(self, condition: str, *values: object) -> list[Placement]:
        return self._query(
            f"SELECT * FROM placements WHERE {OF_THIS_MACHINE} AND {condition}",
            *self._here,
            *values,
            read=rows.placement,
        )

    def _pasts(self, condition: str, *values: object) -> list[Past]:
        return self._query(
            f"SELECT * FROM history WHERE {OF_THIS_MACHINE} AND {condition}", *self._here, *values, read=rows.past
        )

    def all(self) -> list[Placement]:
        return self._placements("1 ORDER BY seat")

    def of_seat(self, seat: str) -> Placement | None:
        return next(iter(self._placements("seat = ?", seat)), None)

    def of_session(self, session: str) -> list[Placement]:
        return self._placements("session = ?", session)

    def at(self, pane: PaneRef, root_pid: int | None) -> list[Placement]:
        """Those that name this pane, by its id or, since ids can change, by its root process."""
        same_id = "terminal = ? AND server = ? AND pane = ?"
        return self._placements(f"(({same_id}) OR root_pid = ?)", pane.terminal, pane.server, pane.id, root_pid)

    def servers(self) -> list[Server]:
        return self._query(
            f"SELECT DISTINCT terminal, server FROM placements WHERE {OF_THIS_MACHINE}", *self._here, read=rows.server
        )

    def history(self, seat: str) -> list[Past]:
        return self._pasts("seat = ? ORDER BY rowid", seat)

    def last_with_session(self, session: str) -> Past | None:
        return next(iter(self._pasts("session = ? ORDER BY rowid DESC LIMIT 1", session)), None)

    def last_endings(self, seat: str | None = None) -> list[Past]:
        """Of one seat, or of each. A placement whose command failed to start does not count."""
        seats = "seat = ?" if seat else "? IS NULL"
        last = f"SELECT max(rowid) FROM history WHERE {OF_THIS_MACHINE} AND {seats} AND cause != 'failed' GROUP BY seat"
        return self._pasts(f"rowid IN ({last})", *self._here, seat)

    def verify(self) -> None:
        """Read everything, so that damage which any later call would meet shows now."""
        findings = self._query("PRAGMA integrity_check(1)", read=tuple)
        schema = self._query("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid", read=tuple)
        if findings and (findings != [("ok",)] or schema != [(statement,) for statement in formats.SCHEMA]):
            raise database.damage()
        self.all()
        self._pasts("1")

    def record(self, placement: Placement) -> None:
        row = rows.columns_of(placement._replace(written_at=time.time()))
        self._change(f"INSERT INTO placements ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values())

    def retire(self, seat: str, by: str, cause: Ending) -> None:
        ending = time.time(), by, cause
        own = f"FROM placements WHERE {OF_THIS_MACHINE} AND seat = ?"
        self._change(f"INSERT INTO history SELECT *, ?, ?, ? {own}", *ending, *self._here, seat)
        self._change(f"DELETE {own}", *self._here, seat)
        old = "rowid <= (SELECT max(rowid) FROM history) - ?"
        self._change(f"DELETE FROM history WHERE {old} AND NOT ({NEEDED_TO_RESUME})", HISTORY_ROWS)

    def release_retired(self, seat: str, by: str) -> None:
        """Give up a seat that is no longer placed, so that it is not resumed."""
        last = f"SELECT max(rowid) FROM history WHERE {OF_THIS_MACHINE} AND seat = ?"
        self._change(
            f"UPDATE history SET cause = 'released', ended_by = ? WHERE rowid = ({last})", by, *self._here, seat
        )

    def rename(self, old: str, new: str) -> None:
        """The seat's last ending is moved behind those that an earlier holder of the new name left."""
        last = f"SELECT max(rowid) FROM history WHERE {OF_THIS_MACHINE} AND seat = ? AND cause != 'failed'"
        self._change(
            f"UPDATE history SET rowid = (SELECT max(rowid) + 1 FROM history) WHERE rowid = ({last})", *self._here, old
        )
        for table in ("placements", "history"):
            self._change(f"UPDATE {table} SET seat = ? WHERE {OF_THIS_MACHINE} AND seat = ?", new, *self._here, old)


def set_aside() -> str | None:
    """Move a damaged store to a name that no earlier one has. None if another process has just done so."""
    with database.writer_lock():
        with suppress(DamagedStore):
            Store().verify()
            return None
        return database.move_aside()
