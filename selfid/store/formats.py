"""The store's tables, and the migration of earlier formats to them."""

import sqlite3

from selfid.system import machine

FORMAT = 2

_COLUMNS = """
    seat TEXT NOT NULL, terminal TEXT NOT NULL, server TEXT NOT NULL, pane TEXT NOT NULL, host TEXT NOT NULL,
    server_pid INTEGER NOT NULL, server_started INTEGER NOT NULL,
    root_pid INTEGER NOT NULL, root_started INTEGER NOT NULL,
    occupant_pid INTEGER NOT NULL, occupant_started INTEGER NOT NULL,
    pid_space TEXT NOT NULL, program TEXT NOT NULL, agent TEXT, session TEXT, claimed INTEGER NOT NULL,
    writer TEXT NOT NULL, evidence TEXT NOT NULL, written_at REAL NOT NULL,
    machine TEXT NOT NULL DEFAULT '', boot TEXT NOT NULL DEFAULT '', from_shell INTEGER NOT NULL DEFAULT 0,
    launch TEXT"""
_TABLES = (
    f"CREATE TABLE placements ({_COLUMNS}, PRIMARY KEY (seat, machine), UNIQUE (terminal, server, pane, machine))",
    f"CREATE TABLE history ({_COLUMNS}, ended_at REAL NOT NULL, ended_by TEXT NOT NULL, cause TEXT NOT NULL)",
)
_INDEXES = (
    "CREATE INDEX placements_by_root ON placements (root_pid)",
    "CREATE INDEX placements_by_session ON placements (session)",
    "CREATE INDEX history_by_seat ON history (seat)",
    "CREATE INDEX history_by_session ON history (session)",
)
SCHEMA = (*_TABLES, *_INDEXES)

_FORMAT_1_COLUMNS = """seat, terminal, server, pane, host, server_pid, server_started, root_pid, root_started,
    occupant_pid, occupant_started, pid_space, program, agent, session, claimed, writer, evidence, written_at"""
_FORMAT_1_TABLES = {"placements": _FORMAT_1_COLUMNS, "history": f"{_FORMAT_1_COLUMNS}, ended_at, ended_by, cause"}


def migrate_format_1(connection: sqlite3.Connection) -> None:
    """Format 1 names no machine, so its rows count as every machine's until they are written again."""
    for table in _FORMAT_1_TABLES:
        connection.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in _TABLES:
        connection.execute(statement)
    for table, columns in _FORMAT_1_TABLES.items():
        connection.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM old_{table} ORDER BY rowid")
        connection.execute(f"UPDATE {table} SET boot = ? WHERE written_at >= ?", (machine.boot(), machine.booted_at()))
        connection.execute(f"DROP TABLE old_{table}")
    for statement in _INDEXES:
        connection.execute(statement)
