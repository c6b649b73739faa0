"""The HTTP API of an OpenCode server, 1 or 2. Its password goes into a header, and nowhere else."""

import json
import os
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from selfid.agents import home_of
from selfid.agents.opencode.launch import NoAnswer
from selfid.agents.records import read_record
from selfid.observed import HIDDEN
from selfid.system.processes import Process
from selfid.system.tcp import listening_addresses

MAX_REPLY_BYTES = 32_000_000
MAX_LISTED = 200
MAX_NESTING = 16
PLACEHOLDERS = ("New session - ", "Child session - ")  # a date follows
ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class SessionInfo(NamedTuple):
    id: str
    name: str | None
    parent: str | None
    folder: str  # empty in OpenCode 2


class Api:
    def __init__(self, server: Process, deadline: float) -> None:
        self.server = server
        self._deadline = deadline
        self._who = f"OpenCode's server (pid {server.pid})"

    @cached_property
    def is_version_1(self) -> bool:
        """OpenCode 1 answers every path, those of 2 included, so only its own health check tells it."""
        return isinstance(health := self.call("GET", "/global/health"), dict) and "healthy" in health

    def path(self, session: str, *more: str) -> str:
        return "/".join(["" if self.is_version_1 else "/api", "session", quote(session, safe=""), *more])

    def record(self, session: str) -> Any:
        """The server's own description of a session; None if it has none."""
        return self._data(self.call("GET", self.path(session)))

    def root_of(self, session: str) -> SessionInfo | None:
        """The session itself, or for a subagent's the one that it works for."""
        with self.understood():
            for _ in range(MAX_NESTING):
                record = self.record(session)
                found = _info(record) if record else None
                if found is None or found.parent is None:
                    return found
                session = found.parent
        return None

    def search(self, text: str) -> list[SessionInfo]:
        """The newest sessions of all folders whose names hold the text, subagents' left out."""
        path, roots = (
            ("/experimental/session", "roots=true") if self.is_version_1 else ("/api/session", "parentID=null")
        )
        query = urlencode({"search": text, "limit": MAX_LISTED})
        with self.understood():
            return [_info(record) for record in self._data(self.call("GET", f"{path}?{roots}&{query}"))]

    def busy(self) -> list[str]:
        """The sessions that are in the middle of a turn."""
        with self.understood():
            return list(self._data(self.call("GET", "/session/status" if self.is_version_1 else "/api/session/active")))

    def asks(self, session: str) -> bool:
        """Whether the session waits for an approval."""
        with self.understood():
            waiting = self._data(
                self.call("GET", "/permission" if self.is_version_1 else self.path(session, "permission"))
            )
            return any(request["sessionID"] == session for request in waiting)

    def call(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        """The reply's JSON; None where there is no such thing, or the reply holds no JSON."""
        headers = {"Authorization": self._authorization, "Content-Type": "application/json"}
        try:
            with closing(HTTPConnection(*self._address, timeout=self._deadline)) as connection:
                connection.request(method, path, json.dumps(body) if body else None, headers)
                reply = connection.getresponse()
                text = reply.read(MAX_REPLY_BYTES)
        except TimeoutError:
            raise NoAnswer(f"{self._who} did not answer in time") from None
        except (OSError, HTTPException):
            raise NoAnswer(f"{self._who} could not be reached") from None
        if reply.status >= 400 and reply.status != 404:
            raise NoAnswer(f"{self._who} answered with status {reply.status}")
        with self.understood():
            return json.loads(text) if reply.status == 200 and "json" in reply.getheader("Content-Type", "") else None

    @contextmanager
    def understood(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise NoAnswer(f"{self._who} answered in a form that selfid does not know") from None

    def _data(self, reply: Any) -> Any:
        return reply if self.is_version_1 or reply is None else reply["data"]

    @cached_property
    def _address(self) -> tuple[str, int]:
        """From the process itself, so that the password cannot go to another listener."""
        addresses = listening_addresses(self.server)
        if addresses is HIDDEN or not addresses:
            raise NoAnswer(f"{self._who} is not seen to listen")
        host, port = addresses[0]
        return ANY_ADDRESS.get(host, host), port

    @cached_property
    def _authorization(self) -> str:
        env = self.server.env_hints
        state = env.get("XDG_STATE_HOME") or os.path.join(home_of(env), ".local/state")
        service = read_record(os.path.join(state, "opencode/service.json"), self.server)
        password = service.get("password") if service.get("pid") == self.server.pid else None
        password = password or env.get("OPENCODE_PASSWORD") or env.get("OPENCODE_SERVER_PASSWORD", "")
        user = env.get("OPENCODE_SERVER_USERNAME", "opencode")
        return f"Basic {b64encode(os.fsencode(f'{user}:{password}')).decode()}"


def _info(record: Mapping[str, Any]) -> SessionInfo:
    title = record.get("title")
    name = title if title and not title.startswith(PLACEHOLDERS) else None
    return SessionInfo(record["id"], name, parent=record.get("parentID"), folder=record.get("directory", ""))
