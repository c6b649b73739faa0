"""Read-only questions to a Codex app-server: JSON-RPC over a WebSocket."""

import json
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import websocket

from selfid.agents.codex.launch import Address
from selfid.agents.codex.sightings import NoAnswer, Thread
from selfid.system.files import is_foreign
from selfid.version import __version__

# The server puts a client's name into the headers of the user's later model requests. This name, under
# which Codex itself checks on its daemon, is the one that it leaves out.
CLIENT = {"name": "codex_app_server_daemon", "title": "selfid", "version": __version__}


class Daemon:
    """One connection, which keeps what it has been told."""

    def __init__(self, address: Address, deadline: float) -> None:
        self.address = address
        self._deadline = deadline
        self._link: websocket.WebSocket | None = None
        self._next_id = 0
        self._threads: dict[str, Thread | None] = {}
        self._loaded: list[str] | None = None
        self._failure: NoAnswer | None = None

    def __del__(self) -> None:
        if self._link:
            self._link.shutdown()

    def thread(self, thread_id: str) -> Thread | None:
        self._read([thread_id])
        return self._threads[thread_id]

    def threads(self) -> list[Thread]:
        """The loaded conversations, without subagents and Codex's own helpers."""
        if self._loaded is None:
            (listed,) = self._ask([("thread/loaded/list", {})])
            ids = _dig(listed, "data")
            self._loaded = [name for name in ids if isinstance(name, str)] if isinstance(ids, list) else []
        self._read(self._loaded)
        return [thread for name in self._loaded if (thread := self._threads[name])]

    def _read(self, ids: Sequence[str]) -> None:
        new = [name for name in ids if name not in self._threads]
        listener = {"serverName": "codex_tui", "detail": "toolsAndAuthOnly"}
        reads = [("thread/read", {"threadId": name}) for name in new]
        replies = self._ask([*reads, *(("mcpServerStatus/list", {"threadId": name, **listener}) for name in new)])
        for name, read, status in zip(new, replies, replies[len(new) :], strict=False):
            self._threads[name] = parse_thread(name, read, status)

    def _ask(self, requests: Sequence[tuple[str, object]]) -> list[object]:
        """Send all at once; each result, or None for an error."""
        if self._failure:
            raise self._failure
        give_up = time.monotonic() + self._deadline
        try:
            link = self._link or self._connect()
            ids = [self._send(link, method, params) for method, params in requests]
            results: dict[object, object] = {}
            while not results.keys() >= set(ids):
                link.settimeout(max(give_up - time.monotonic(), 0))
                message = json.loads(link.recv())
                if "method" not in message:
                    results[message["id"]] = message.get("result")
        except (OSError, websocket.WebSocketException, ValueError, LookupError, TypeError) as error:
            self._failure = NoAnswer(f"Codex's daemon did not answer ({error})")
            raise self._failure from None
        return [results[number] for number in ids]

    def _connect(self) -> websocket.WebSocket:
        if isinstance(self.address, tuple):
            connection = socket.create_connection(self.address, self._deadline)
        else:
            if is_foreign(self.address):
                raise PermissionError("its socket belongs to another user")
            connection = socket.socket(socket.AF_UNIX)
            connection.settimeout(self._deadline)
            connection.connect(os.path.realpath(self.address))
        self._link = websocket.create_connection(
            "ws://localhost/", socket=connection, suppress_origin=True, redirect_limit=0, skip_utf8_validation=True
        )
        self._send(self._link, "initialize", {"clientInfo": CLIENT, "capabilities": {"experimentalApi": True}})
        return self._link

    def _send(self, link: websocket.WebSocket, method: str, params: object) -> int:
        self._next_id += 1
        link.send(json.dumps({"id": self._next_id, "method": method, "params": params}))
        return self._next_id


def parse_thread(thread_id: str, read: object, status: object) -> Thread | None:
    thread = _dig(read, "thread")
    state = _dig(thread, "status", "type")
    if not isinstance(thread, dict) or state == "notLoaded" or thread.get("ephemeral") or thread.get("parentThreadId"):
        return None
    name, port = thread.get("name"), str(_dig(status, "data", 0, "httpOrigin")).rpartition(":")[2]
    named = name if isinstance(name, str) and name.strip() else None
    number = int(port) if port.isdecimal() and len(port) < 6 else None
    waits = bool(_dig(thread, "status", "activeFlags"))
    return Thread(thread_id, name=named, active=state == "active", port=number, waits=waits)


def _dig(value: Any, *path: str | int) -> object:
    """Older servers leave fields out."""
    with suppress(LookupError, TypeError):
        for step in path:
            value = value[step]
        return value
    return None
