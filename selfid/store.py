"""The SQLite store: which seat is in which pane, and a bounded history of the placements before."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from selfid.errors import DamagedStore, StoreError
from selfid.facts import ProcessId
from selfid.model import PaneRef, Server
from selfid.paths import make_state_folder, state_path, trusted_state_path

if TYPE_CHECKING:
    import sqlite3

FILE = "store.db"
FORMAT = 1
HISTORY_ROWS = 10_000
LOCK_WAIT_SECONDS = 60

# Why a placement ended. One that was released or forced does not come back when its session is resumed.
GONE, RELEASED, FORCED, REPLACED = "gone", "released", "forced", "replaced"

_COLUMNS = """
    seat TEXT NOT NULL, terminal TEXT NOT NULL, server TEXT NOT NULL, pane TEXT NOT NULL, host TEXT NOT NULL,
    server_pid INTEGER NOT NULL, server_started INTEGER NOT NULL,
    root_pid INTEGER NOT NULL, root_started INTEGER NOT NULL,
    occupant_pid INTEGER NOT NULL, occupant_started INTEGER NOT NULL,
    pid_space TEXT NOT NULL, program TEXT NOT NULL, agent TEXT, session TEXT, claimed INTEGER NOT NULL,
    writer TEXT NOT NULL, evidence TEXT NOT NULL, written_at REAL NOT NULL"""
_SCHEMA = (
    f"CREATE TABLE placements ({_COLUMNS}, PRIMARY KEY (seat), UNIQUE (terminal, server, pane))",
    f"CREATE TABLE history ({_COLUMNS}, ended_at REAL NOT NULL, ended_by TEXT NOT NULL, cause TEXT NOT NULL)",
    "CREATE INDEX placements_by_root ON placements (root_pid)",
    "CREATE INDEX placements_by_session ON placements (session)",
    "CREATE INDEX history_by_seat ON history (seat)",
    "CREATE INDEX history_by_session ON history (session)",
    f"PRAGMA user_version = {FORMAT}",
)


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


def _placement(row: Sequence[Any]) -> Placement:
    processes = (ProcessId(*row[at : at + 2]) for at in (5, 7, 9))
    return Placement._make((row[0], PaneRef(*row[1:5]), *processes, *row[11:15], bool(row[15]), *row[16:19]))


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
        """One transaction, which excludes every other writer from its start."""
        store = cls()
        with _explained():
            os.close(os.open(os.path.join(make_state_folder(), FILE), os.O_CREAT | os.O_RDWR, 0o600))
            connection = store._connection = _connect()
            connection.execute("BEGIN IMMEDIATE")
        try:
            with _explained():
                if not _has_tables(connection):
                    for statement in _SCHEMA:
                        connection.execute(statement)
            yield store
            with _explained():
                connection.commit()
        finally:
            connection.rollback()

    def _query(self, statement: str, *values: object) -> list[Any]:
        try:
            if self._connection is None and not os.path.lexists(trusted_state_path(FILE)):
                return []
            with _explained():
                if self._connection is None:
                    connection = _connect()
                    if not _has_tables(connection):
                        return []
                    self._connection = connection
                return self._connection.execute(statement, values).fetchall()
        except StoreError:
            if self._lenient:
                return []
            raise

    def _placements(self, condition: str, *values: object) -> list[Placement]:
        return [_placement(row) for row in self._query(f"SELECT * FROM placements WHERE {condition}", *values)]

    def _pasts(self, condition: str, *values: object) -> list[Past]:
        rows = self._query(f"SELECT * FROM history WHERE {condition}", *values)
        return [Past(_placement(row), *row[19:]) for row in rows]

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
        return [Server(*row) for row in self._query("SELECT DISTINCT terminal, server FROM placements")]

    def history(self, seat: str) -> list[Past]:
        return self._pasts("seat = ? ORDER BY rowid", seat)

    def last_with_session(self, session: str) -> Past | None:
        return next(iter(self._pasts("session = ? ORDER BY rowid DESC LIMIT 1", session)), None)

    def verify(self) -> None:
        """Read every page, so that damage shows now."""
        if self._query("PRAGMA quick_check(1)") not in ([], [("ok",)]):
            raise _damage()

    def record(self, placement: Placement) -> None:
        row = _row(placement._replace(written_at=time.time()))
        self._query(f"INSERT INTO placements VALUES ({', '.join('?' * len(row))})", *row)

    def retire(self, seat: str, by: str, cause: str) -> None:
        self._query(
            "INSERT INTO history SELECT *, ?, ?, ? FROM placements WHERE seat = ?",
            time.time(),
            by,
            cause,
            seat,
        )
        self._query("DELETE FROM placements WHERE seat = ?", seat)
        self._query("DELETE FROM history WHERE rowid <= (SELECT max(rowid) FROM history) - ?", HISTORY_ROWS)


def set_aside() -> str:
    """Move a damaged store out of the way, under a name that no earlier one has."""
    path = trusted_state_path(FILE)
    kept = f"{path}.damaged-{time.time_ns()}"
    with _explained():
        if os.path.exists(f"{path}-journal"):
            os.rename(f"{path}-journal", f"{kept}-journal")
        os.rename(path, kept)
    return kept


def _connect() -> "sqlite3.Connection":
    import sqlite3

    # The default journal is kept, since a write-ahead log cannot be read from a read-only sandbox.
    return sqlite3.connect(trusted_state_path(FILE), timeout=LOCK_WAIT_SECONDS, isolation_level=None)


def _has_tables(connection: "sqlite3.Connection") -> bool:
    query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    version, objects = connection.execute(query).fetchone()
    if version > FORMAT:
        raise StoreError(f"{state_path(FILE)} has format {version}, from a newer selfid; upgrade this one")
    if version < FORMAT and objects:
        raise _damage()
    return bool(objects)


def _damage() -> DamagedStore:
    return DamagedStore(f"{state_path(FILE)} is damaged; `selfid repair` keeps it aside and rebuilds it")


@contextmanager
def _explained() -> Iterator[None]:
    import sqlite3

    cure = "make room or allow writing there, or set XDG_STATE_HOME"
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot use {state_path(FILE)}: {error.strerror}; {cure}") from None
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise _damage() from None
        if code == sqlite3.SQLITE_BUSY:
            cure = "end the stopped selfid process that holds it"
        raise StoreError(f"cannot use {state_path(FILE)}: {error}; {cure}") from None
