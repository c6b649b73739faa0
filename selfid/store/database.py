"""The store's SQLite file: how it is opened and locked, and what each kind of failure means to the user."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from selfid.errors import DamagedStore, StoreError
from selfid.store.formats import FORMAT, SCHEMA, migrate_format_1
from selfid.system.files import make_state_folder, only_writer, state_path, trusted_state_path

FILE = "store.db"
APPLICATION = int.from_bytes(b"slfd")  # tells this store from another program's, whatever its format
LOCK_WAIT_SECONDS = 60


def open_existing(wait: float) -> sqlite3.Connection | None:
    try:
        os.lstat(trusted_state_path(FILE))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise _unusable(error.strerror) from None
    with ExitStack() as unless_kept, explained():
        connection = unless_kept.enter_context(closing(_connect(wait)))
        found = _format_of(connection)
        if found != FORMAT:
            return _migrated_copy(connection) if found else None
        unless_kept.pop_all()
        return connection


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    with explained():
        # Closing a file drops all of this process's locks on it, so one that exists is left to SQLite.
        with suppress(FileExistsError):
            os.close(os.open(os.path.join(make_state_folder(), FILE), os.O_CREAT | os.O_EXCL, 0o600))
        connection = _connect(LOCK_WAIT_SECONDS)
    with closing(connection):  # which undoes whatever was not committed
        with explained():
            _begin(connection)
        yield connection
        with explained():
            connection.commit()


def move_aside() -> str:
    path = state_path(FILE)
    kept = f"{path}.damaged-{time.time_ns()}"
    with explained():
        for companion in ("-journal", "-wal", "-shm"):  # SQLite would apply these to the next store
            with suppress(FileNotFoundError):
                os.rename(path + companion, kept + companion)
        os.rename(path, kept)
    return kept


@contextmanager
def writer_lock() -> Iterator[None]:
    """One writer at a time. SQLite's own lock covers no rename and no report, and its waiters poll and can starve."""
    with ExitStack() as held:
        try:
            held.enter_context(only_writer(make_state_folder(), LOCK_WAIT_SECONDS))
        except TimeoutError:
            raise _busy() from None
        except OSError as error:
            raise _unusable(error.strerror) from None
        yield


def _connect(wait: float) -> sqlite3.Connection:
    # The default journal is kept, since a write-ahead log cannot be read from a read-only sandbox.
    # The garbage collector may close the connection from any thread.
    path = trusted_state_path(FILE)
    connection = sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection


def _begin(connection: sqlite3.Connection) -> None:
    """Both a new store and an old one are written here, so that a full disk shows before a label is touched."""
    stamp = f"PRAGMA user_version = {FORMAT}"
    connection.execute("BEGIN IMMEDIATE")
    found = _format_of(connection)
    if found == 1:
        _migrate(connection)
    elif found is None:
        for statement in (*SCHEMA, f"PRAGMA application_id = {APPLICATION}", stamp, "COMMIT", "BEGIN IMMEDIATE"):
            connection.execute(statement)
    connection.execute(stamp)


def _migrated_copy(connection: sqlite3.Connection) -> sqlite3.Connection:
    """A reader may not be able to write, as in a sandbox, so it migrates a copy in memory."""
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    copy.row_factory = sqlite3.Row
    connection.backup(copy)
    if _format_of(copy) != FORMAT:  # a writer may have migrated the file meanwhile
        _migrate(copy)
    return copy


def _migrate(connection: sqlite3.Connection) -> None:
    try:
        migrate_format_1(connection)
    except sqlite3.IntegrityError:
        raise damage() from None


def _format_of(connection: sqlite3.Connection) -> int | None:
    """None for a file that has no tables yet."""
    # None of these parses the schema, which a newer format may have put beyond this SQLite.
    pragmas = ("schema_version", "application_id", "user_version")
    filled, application, version = (connection.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas)
    if version > FORMAT and (application == APPLICATION or not filled):
        raise StoreError(f"{state_path(FILE)} has format {version}, from a newer selfid; upgrade this one")
    if filled and (application != APPLICATION or version < 1):
        raise damage()
    if not filled:
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()  # fails where the header was cut short
    return int(version) if filled else None


def damage() -> DamagedStore:
    return DamagedStore(f"{state_path(FILE)} is damaged; `selfid repair` keeps it aside and rebuilds it")


def _unusable(cause: object, cure: str = "make room or allow writing there, or set XDG_STATE_HOME") -> StoreError:
    return StoreError(f"cannot use {state_path(FILE)}: {cause}; {cure}")


def _busy() -> StoreError:
    return _unusable(f"it has been in use for {LOCK_WAIT_SECONDS} s", "end the stopped selfid process that holds it")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _unusable(error.strerror) from None
    except UnicodeDecodeError:  # SQLite's own complaint quotes the damaged bytes
        raise damage() from None
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise damage() from None
        if code == sqlite3.SQLITE_CONSTRAINT:
            raise _unusable("two seats are recorded under one pane id", "run `selfid repair`") from None
        raise (_busy() if code == sqlite3.SQLITE_BUSY else _unusable(error)) from None
