"""The SQLite store: which seat is in which pane, and a bounded history of the placements before."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from selfid.errors import DamagedStore, StoreError
from selfid.facts import ProcessId
from selfid.model import PaneRef, Server
from selfid.paths import make_state_folder, only_writer, state_path, trusted_state_path

if TYPE_CHECKING:
    import sqlite3

T = TypeVar("T")

FILE = "store.db"
APPLICATION = int.from_bytes(b"slfd")  # tells this store from another program's, whatever its format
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
)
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
        raise _damage()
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
        with _explained():
            # Closing a file drops all of this process's locks on it, so one that exists is left to SQLite.
            with suppress(FileExistsError):
                os.close(os.open(os.path.join(make_state_folder(), FILE), os.O_CREAT | os.O_EXCL, 0o600))
            connection = store._connection = _connect()
        try:
            with _explained():
                _begin(connection)
            yield store
            with _explained():
                connection.commit()
        finally:
            store._connection = None
            connection.close()  # which undoes whatever was not committed

    def _open(self) -> "sqlite3.Connection | None":
        try:
            os.lstat(trusted_state_path(FILE))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise _unusable(error.strerror) from None
        with ExitStack() as unless_kept, _explained():
            connection = unless_kept.enter_context(closing(_connect()))
            if not _has_tables(connection):
                return None
            unless_kept.pop_all()
            return connection

    def _query(self, statement: str, *values: object, read: Callable[[Any], T]) -> list[T]:
        try:
            self._connection = self._connection or self._open()
            if self._connection is None:
                return []
            with _explained():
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
        if findings and (findings != [("ok",)] or schema != [(statement,) for statement in _SCHEMA]):
            raise _damage()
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
    with turn():
        with suppress(DamagedStore):
            Store().verify()
            return None
        path = state_path(FILE)
        kept = f"{path}.damaged-{time.time_ns()}"
        with _explained():
            for companion in ("-journal", "-wal", "-shm"):  # SQLite would apply these to the next store
                with suppress(FileNotFoundError):
                    os.rename(path + companion, kept + companion)
            os.rename(path, kept)
        return kept


@contextmanager
def turn() -> Iterator[None]:
    """One writer at a time. SQLite's own lock covers no rename and no report, and its waiters poll and can starve."""
    with ExitStack() as held:
        try:
            held.enter_context(only_writer(make_state_folder(), LOCK_WAIT_SECONDS))
        except TimeoutError:
            raise _busy() from None
        except OSError as error:
            raise _unusable(error.strerror) from None
        yield


def _connect() -> "sqlite3.Connection":
    import sqlite3

    # The default journal is kept, since a write-ahead log cannot be read from a read-only sandbox.
    # The garbage collector may close the connection from any thread.
    path = trusted_state_path(FILE)
    return sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)


def _begin(connection: "sqlite3.Connection") -> None:
    """Both a new store and an old one are written here, so that a full disk shows before a label is touched."""
    stamp = f"PRAGMA user_version = {FORMAT}"
    connection.execute("BEGIN IMMEDIATE")
    if not _has_tables(connection):
        for statement in (*_SCHEMA, f"PRAGMA application_id = {APPLICATION}", stamp, "COMMIT", "BEGIN IMMEDIATE"):
            connection.execute(statement)
    connection.execute(stamp)


def _has_tables(connection: "sqlite3.Connection") -> bool:
    # None of these parses the schema, which a newer format may have put beyond this SQLite.
    pragmas = ("schema_version", "application_id", "user_version")
    filled, application, version = (connection.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas)
    if version > FORMAT and (application == APPLICATION or not filled):
        raise StoreError(f"{state_path(FILE)} has format {version}, from a newer selfid; upgrade this one")
    if filled and (application, version) != (APPLICATION, FORMAT):
        raise _damage()
    if not filled:
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()  # fails where the header was cut short
    return bool(filled)


def _damage() -> DamagedStore:
    return DamagedStore(f"{state_path(FILE)} is damaged; `selfid repair` keeps it aside and rebuilds it")


def _unusable(cause: object, cure: str = "make room or allow writing there, or set XDG_STATE_HOME") -> StoreError:
    return StoreError(f"cannot use {state_path(FILE)}: {cause}; {cure}")


def _busy() -> StoreError:
    return _unusable(f"it has been in use for {LOCK_WAIT_SECONDS} s", "end the stopped selfid process that holds it")


@contextmanager
def _explained() -> Iterator[None]:
    import sqlite3

    try:
        yield
    except OSError as error:
        raise _unusable(error.strerror) from None
    except UnicodeDecodeError:  # SQLite's own complaint quotes the damaged bytes
        raise _damage() from None
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise _damage() from None
        if code == sqlite3.SQLITE_CONSTRAINT:
            raise _unusable("two seats are recorded under one pane id", "run `selfid repair`") from None
        raise (_busy() if code == sqlite3.SQLITE_BUSY else _unusable(error)) from None
