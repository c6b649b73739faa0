"""kitty, over its remote-control socket. A label is the window's title, which a program cannot then change."""

import base64
import json
import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from selfid.model import Env, PaneRef
from selfid.observed import Direction, Listing, Pane
from selfid.system.processes import Process
from selfid.system.sockets import peer_pid
from selfid.terminals import calls
from selfid.terminals.base import Capabilities, Terminal, bound_by, unless_label

START, END = b"\x1bP@kitty-cmd", b"\x1b\\"
PROTOCOL = [0, 26, 0]  # kitty refuses a client that claims to be newer than itself


class Kitty(Terminal):
    name = "kitty"
    capabilities = Capabilities(
        proof="pid",
        label_scope="pane",
        writes_label=True,
        reports_session=False,
        spawns=True,
        sends=True,
        label_is_title=True,
    )
    pane_id_pattern = r"[0-9]+"
    unaddressable = (
        "its remote control is off; put `allow_remote_control socket-only` and "
        "`listen_on unix:/tmp/kitty` into kitty.conf, then restart kitty"
    )

    _pid: int | None = None

    @classmethod
    def named_by(cls, env: Env) -> PaneRef | None:
        scheme, _, address = env.get("KITTY_LISTEN_ON", "").partition(":")
        return PaneRef(cls.name, address, env.get("KITTY_WINDOW_ID", "")) if scheme == "unix" else None

    @classmethod
    def addresses_of(cls, server: Process, root: Process) -> Iterator[str]:
        # With remote control off, the variable is whatever another kitty left in this one's environment.
        # The socket of --single-instance answers no request, so asking it would only wait for the deadline.
        return (path for path in bound_by(server) if "kitty-ipc-" not in os.path.basename(path))

    def list_panes(self, near: Process | None = None) -> Listing:
        with calls.understood(self.server):
            tabs = (tab for os_window in json.loads(self._ask("ls")) for tab in os_window["tabs"])
            panes = tuple(self._pane(window) for tab in tabs for window in tab["windows"])
        return Listing(self.server, self._pid, panes)

    def _pane(self, window: Mapping[str, Any]) -> Pane:
        ref, title = self.checked_ref(str(window["id"])), calls.text_of(window["title"])
        variables = {"KITTY_WINDOW_ID": ref.id, "KITTY_LISTEN_ON": f"unix:{self.address}"}
        if self._pid:
            variables["KITTY_PID"] = str(self._pid)
        return Pane(ref, int(window["pid"]), variables, label=title, title=unless_label(title))

    def version(self) -> str:
        shown = self.run(["kitty", "--version"]).stdout
        return shown.partition(" created")[0].strip()

    def stored_form(self, label: str) -> str:
        return " ".join(label.split())

    def write_labels(self, labels: Sequence[tuple[Pane, str]]) -> None:
        for pane, label in labels:
            self._ask("set-window-title", match=f"id:{pane.ref.id}", title=self.stored_form(label))

    def open_pane(self, beside: Pane, argv: Sequence[str], direction: Direction | None = None) -> str:
        # Only kitty's `splits` layout heeds the direction.
        return self._launch(beside, argv, type="window", location="hsplit" if direction == "down" else "vsplit")

    def open_window(self, beside: Pane, argv: Sequence[str], name: str) -> str:
        # A tab shows the title of its window, which is the label.
        return self._launch(beside, argv, type="tab")

    def _launch(self, beside: Pane, argv: Sequence[str], **place: str) -> str:
        return self._ask("launch", args=list(argv), match=f"window_id:{beside.ref.id}", keep_focus=True, **place)

    def focus(self, pane: Pane) -> bool:
        self._ask("focus-window", match=f"id:{pane.ref.id}")
        return True

    def close_pane(self, pane: Pane) -> None:
        self._ask("close-window", match=f"id:{pane.ref.id}")

    def write(self, pane: Pane, text: str) -> None:
        self._ask("send-text", match=f"id:{pane.ref.id}", data="base64:" + base64.b64encode(text.encode()).decode())

    def screen(self, pane: Pane) -> str:
        return self._ask("get-text", match=f"id:{pane.ref.id}", extent="screen")

    def _ask(self, command: str, **payload: object) -> str:
        request = json.dumps({"cmd": command, "version": PROTOCOL, "payload": payload}).encode()
        with calls.connected(self.server, self.address, self.deadline) as connection:
            self._pid = peer_pid(connection)
            connection.sendall(START + request + END)
            connection.shutdown(socket.SHUT_WR)
            framed = calls.read_until(connection, END, self.deadline)
        if not framed and command == "send-text":  # it answers only to complain
            return ""
        with calls.understood(self.server):
            reply = json.loads(framed.removeprefix(START).removesuffix(END))
            if not reply["ok"]:
                raise calls.failure(self.server, "unreachable", calls.text_of(reply["error"]))
            return str(reply.get("data") or "")
