"""Writes a message to a session's socket. The socket never answers, so the transcript is the confirmation."""

import json
import os
import re
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from glob import escape, glob
from typing import Any

from selfid.agents.base import Letter, NoInbox, Surroundings
from selfid.agents.claude.registry import folder_of, registry_row
from selfid.errors import Undelivered
from selfid.names import is_session_id
from selfid.observed import HIDDEN
from selfid.system.processes import Process

SETTING = "crossSessionInbound"
SOCKET = "messagingSocketPath"  # in a session's row
POLL_SECONDS = 0.005


def post(letter: Letter, client: Process, around: Surroundings) -> None:
    if SOCKET not in registry_row(client):
        raise NoInbox
    runner = _runner(letter.session, client, around)
    if runner.stopped:
        raise Undelivered("not_ready", "nothing was sent: that Claude Code is suspended; type `fg` in its pane")
    row = registry_row(runner)
    transcript = _Transcript(folder_of(runner), str(row.get("sessionId")))
    _write(row, letter)
    give_up = time.monotonic() + letter.seconds
    while not any(_confirms(entry, letter) for entry in transcript.new_entries()):
        if time.monotonic() > give_up:
            raise _silence(runner, letter)
        time.sleep(POLL_SECONDS)


def _runner(session: str, client: Process, around: Surroundings) -> Process:
    """The process that runs the session now. One that was sent to the background goes on there, under a new id."""
    row = registry_row(client)
    if row.get("sessionId") == session and not row.get("parkedJobId"):
        return client
    field, value = ("jobId", row["parkedJobId"]) if row.get("sessionId") == session else ("sessionId", session)
    for process in around.processes_of("claude"):
        other = registry_row(process)
        if other.get(field) == value and not other.get("parkedJobId") and is_session_id(other.get("sessionId")):
            return process
    cure = f"type `/resume {session}` in its pane, then send again"
    raise Undelivered("not_ready", f"nothing was sent: the seat's own conversation is not open; {cure}")


def _write(row: Mapping[str, object], letter: Letter) -> None:
    frame = {
        "type": "user",
        "session_id": row.get("sessionId"),
        "message": {"role": "user", "content": letter.text},
    }
    try:
        with socket.socket(socket.AF_UNIX) as inbox:
            inbox.settimeout(letter.seconds)
            inbox.connect(str(row.get(SOCKET)))
            inbox.sendall(json.dumps(frame, ensure_ascii=False).encode() + b"\n")
    except OSError as error:
        cause = f"nothing was sent: Claude Code's socket failed ({error.strerror or error})"
        raise Undelivered("no_inbox", f"{cause}; restart that session, or try --paste") from None


class _Transcript:
    """The entries that a session's transcript gains from now on. It has no file before its first."""

    def __init__(self, folder: str, session: str) -> None:
        self._pattern = os.path.join(escape(folder), "projects", "*", f"{session}.jsonl")
        self._read_to = {path: os.path.getsize(path) for path in glob(self._pattern)}

    def new_entries(self) -> Iterator[dict[str, Any]]:
        for path in [*self._read_to] or glob(self._pattern):
            with open(path, "rb") as file:
                file.seek(self._read_to.setdefault(path, 0))
                *lines, unfinished = file.read().split(b"\n")
                self._read_to[path] = file.tell() - len(unfinished)
            for line in lines:
                with suppress(ValueError, RecursionError):
                    if isinstance(entry := json.loads(line), dict):
                        yield entry


def _confirms(entry: Mapping[str, Any], letter: Letter) -> bool:
    """Raises Undelivered where the entry says that the message was not taken."""
    content = str(entry.get("content"))
    if entry.get("type") == "queue-operation":
        return entry.get("operation") == "enqueue" and content.strip() == letter.text.strip()
    if entry.get("type") != "system":
        return False
    writer = re.match(r"[^«]*\[verified pid (\d+)\]", content)
    if content.startswith("Held peer message") and (writer is None or int(writer[1]) == os.getpid()):
        cure = f'they can release it in its pane; {SETTING}: "accept" in its settings delivers at once'
        raise Undelivered("held", f"Claude Code has held the message for its user; do not send it again: {cure}")
    if content.startswith("Dropped a peer message"):
        why = content.rpartition(": ")[2].rstrip(".")[:100]
        raise Undelivered("declined", f"Claude Code dropped the message ({why}); wait a minute, then send again")
    return False


def _silence(runner: Process, letter: Letter) -> Undelivered:
    """A refusal leaves no trace, so it is told by the session's settings."""
    if any(re.search(rf'"{SETTING}"\s*:\s*"refuse"', settings) for settings in _settings_of(runner)):
        return Undelivered("declined", f'Claude Code refused the message, as {SETTING} is "refuse"; make it "accept"')
    cause = f"Claude Code did not confirm the message in {letter.seconds:g} s"
    cure = "it may have arrived, or come too soon after others, so look before sending again"
    return Undelivered("unconfirmed", f"{cause}; {cure}")


def _settings_of(runner: Process) -> Iterator[str]:
    yield from [] if runner.arguments is HIDDEN else runner.arguments  # --settings takes JSON
    for name in (f"{folder_of(runner)}/settings.json", ".claude/settings.json", ".claude/settings.local.json"):
        if (path := runner.absolute(name)) is not HIDDEN:
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                yield file.read()
