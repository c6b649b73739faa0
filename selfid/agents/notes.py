"""Notes of which session a client holds, for agents that keep no such record. Our hook or plugin writes them."""

import json
import os
import time
from contextlib import suppress
from glob import escape, glob
from typing import NamedTuple

from selfid.agents.records import MAX_RECORD_BYTES, read_record
from selfid.errors import SelfidError
from selfid.serialize import typed
from selfid.system.files import make_state_folder, state_path, trusted_state_path, write_atomically
from selfid.system.processes import Process, ProcessTable

FOLDER = "clients"
KEPT_SECONDS = 86_400  # after its client has gone; the pid may be another machine's, which shares this home


class Note(NamedTuple):
    session: str | None  # the one in view
    created: tuple[str, ...] = ()  # those that this client began
    is_bare: bool = False  # the client was started with no options


def read_note(client: Process) -> Note | None:
    with suppress(SelfidError, ValueError):
        if record := read_record(trusted_state_path(FOLDER, f"{client.pid}.json"), client):
            return typed(Note, record)
    return None


def noted_session(client: Process) -> str | None:
    note = read_note(client)
    return note.session if note else None


def is_noted(session: str) -> bool:
    """Whether any client's note has this session. A subagent's is in none."""
    for path in glob(os.path.join(escape(state_path(FOLDER)), "*.json")):
        with suppress(OSError), open(path, "rb") as file:
            if json.dumps(session).encode() in file.read(MAX_RECORD_BYTES):
                return True
    return False


def write_note(client: Process, note: Note) -> None:
    if read_note(client) != note:
        path = os.path.join(make_state_folder(FOLDER), f"{client.pid}.json")
        write_atomically(path, json.dumps(note._asdict()).encode(), durable=False)


def sweep_notes(processes: ProcessTable) -> None:
    with suppress(OSError), os.scandir(state_path(FOLDER)) as notes:
        for note in notes:
            pid = note.name.partition(".")[0]
            if note.stat().st_mtime < time.time() - KEPT_SECONDS and not (pid.isdecimal() and processes.get(int(pid))):
                os.unlink(note.path)
