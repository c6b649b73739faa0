"""Asks herdr over its socket, or runs its command line."""

import json
import os
import socket
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from selfid.errors import TerminalError
from selfid.system.sockets import peer_pid
from selfid.terminals import calls
from selfid.terminals.base import Terminal
from selfid.terminals.calls import text_of

CONNECTIONS_AT_ONCE = 64
# herdr sleeps 100 ms on a connection whose request it looked for too early. Asking again is quicker.
REPEATABLE = ("pane.get", "pane.list", "pane.process_info")
PROMPT_SECONDS = 0.02

Request = tuple[str, Mapping[str, str]]


class HerdrClient(Terminal):
    _pid: int | None = None

    def _ask(self, method: str, **params: str) -> Any:
        (result,) = self._ask_all([(method, params)])
        if result is None:
            raise calls.failure(self.server, "unreachable", f"pane {params.get('pane_id')} has closed")
        return result

    def _ask_all(self, requests: Sequence[Request]) -> list[Any]:
        """Each result, or None for a missing pane. herdr takes one request per connection."""
        results = []
        for start in range(0, len(requests), CONNECTIONS_AT_ONCE):
            with ExitStack() as stack:
                sent = [(each, self._send(each, stack)) for each in requests[start : start + CONNECTIONS_AT_ONCE]]
                for request, connection in sent:
                    if request[0] in REPEATABLE and not _answers_promptly(connection):
                        connection = self._send(request, stack)
                    results.append(self._result(calls.read_until(connection, b"\n", self.deadline)))
        return results

    def _send(self, request: Request, stack: ExitStack) -> socket.socket:
        method, params = request
        line = json.dumps({"id": "selfid", "method": method, "params": params}).encode() + b"\n"
        connection = stack.enter_context(calls.connected(self.server, self.address, self.deadline))
        self._pid = self._pid or peer_pid(connection)
        connection.sendall(line)
        return connection

    def _result(self, line: bytes) -> Any:
        with calls.understood(self.server):
            reply = json.loads(line)
            if "error" not in reply:
                return reply["result"]
            if reply["error"]["code"] == "pane_not_found":
                return None
            raise calls.failure(self.server, "unreachable", text_of(reply["error"]["code"]))

    def _command(self, *words: str) -> str:
        # Once herdr has been upgraded, the variable names a file that is gone.
        own = os.environ.get("HERDR_BIN_PATH", "")
        env = calls.environment_with(HERDR_SOCKET_PATH=self.address)
        done = self.run([own if os.path.isfile(own) else "herdr", *words], env=env)
        if done.returncode == 0:
            return done.stdout
        if "protocol_mismatch" in done.stderr:
            cause = f"the herdr command and the server at {self.address} speak different protocols"
            raise TerminalError(
                "protocol_mismatch", f"{cause}; restart the server, or set HERDR_BIN_PATH to its binary"
            )
        raise calls.failure(self.server, "unreachable", done.stderr[:200])


def _answers_promptly(connection: socket.socket) -> bool:
    connection.settimeout(PROMPT_SECONDS)
    try:
        connection.recv(1, socket.MSG_PEEK)
    except TimeoutError:
        return False
    return True
