"""Read-only questions to a Codex app-server: JSON-RPC over a WebSocket."""

import json
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import websocket

from selfid.agents.codex import home_folder
from selfid.agents.codex.sightings import Thread
from selfid.system.files import is_foreign
from selfid.system.processes import Process
from selfid.version import __version__

# The server puts a client's name into the headers of the user's later model requests. This name, under
# which Codex itself checks on its daemon, is the one that it leaves out.
CLIENT = {"name": "codex_app_server_daemon", "title": "selfid", "version": __version__}

Address = str | tuple[str, int]


class NoAnswer(Exception):
    pass


def address_of(host: Process) -> Address | None:
    return _address(_option(host, "--listen") or "", host)


def may_be_client(client: Process, address: Address) -> bool:
    """False where its arguments and its home show that a client uses another server, or none."""
    if "--no-daemon" in client.command[1]:
        return False
    own = _address(_option(client, "--remote") or "unix://", client)
    if own is None or not client.env:
        return True
    if isinstance(own, str) and isinstance(address, str):
        return os.path.realpath(own) == os.path.realpath(address)
    return isinstance(own, tuple) and isinstance(address, tuple) and own[1] == address[1]


def _option(process: Process, name: str) -> str | None:
    words = [part for word in process.command[1] for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    return next((word for before, word in pairwise(words) if before == name), None)


def _address(url: str, process: Process) -> Address | None:
    scheme, _, place = url.partition("://")
    if scheme == "unix":
        default = os.path.join(home_folder(process.env), "app-server-control", "app-server-control.sock")
        return os.path.join(process.cwd, place or default)
    if scheme == "ws":
        interface, _, port = place.rstrip("/").rpartition(":")
        interface = {"0.0.0.0": "127.0.0.1", "[::]": "::1"}.get(interface, interface.strip("[]"))
        ports = [int(port)] if port.isdecimal() and 0 < int(port) < 1 << 16 else sorted(process.ports)
        return (interface, ports[0]) if ports else None
    return None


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
    return Thread(thread_id, named, state == "active", int(port) if port.isdecimal() and len(port) < 6 else None)


def _dig(value: Any, *path: str | int) -> object:
    """Older servers leave fields out."""
    with suppress(LookupError, TypeError):
        for step in path:
            value = value[step]
        return value
    return None
