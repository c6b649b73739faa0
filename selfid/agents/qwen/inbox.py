"""Writes a message to a session's socket as an ordinary peer, and waits on a socket of our own for the receipt."""

import json
import os
import socket
import tempfile
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from selfid.agents.base import Letter, NoInbox
from selfid.agents.qwen.registry import registry_row
from selfid.errors import Undelivered
from selfid.system.processes import Process

SETTING = "agents.crossSessionInbound"
MAX_RECEIPT_BYTES = 65_536


def post(letter: Letter, client: Process) -> None:
    row = registry_row(client)
    if "ipcPath" not in row:
        raise NoInbox
    if client.stopped:
        raise Undelivered("not_ready", "nothing was sent: that Qwen Code is suspended; type `fg` in its pane")
    message_id = str(uuid.uuid4())
    # In /tmp, since a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="selfid-", dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as receipts:
        receipts.bind(os.path.join(folder, "receipts.sock"))
        receipts.listen()
        _write(row, letter, {"msgId": message_id, "from": receipts.getsockname()})
        _judge(_receipt(receipts, message_id, letter.seconds), letter)


def _write(row: Mapping[str, Any], letter: Letter, envelope: Mapping[str, str]) -> None:
    # The registry's token is the one for peers. We claim no permission mode, so the session's own policy decides.
    greeting = {"msgV": 1, "type": "auth", "token": row.get("ipcToken")}
    message = {"role": "user", "content": letter.text}
    frame = {"msgV": 1, "type": "user", "fromName": "selfid", "toSessionId": letter.session, "message": message}
    try:
        with socket.socket(socket.AF_UNIX) as inbox:
            inbox.settimeout(letter.seconds)
            inbox.connect(str(row["ipcPath"]))
            inbox.sendall(f"{json.dumps(greeting)}\n{json.dumps({**frame, **envelope})}\n".encode())
    except OSError as error:
        cause = f"nothing was sent: Qwen Code's socket failed ({error.strerror or error})"
        raise Undelivered("no_inbox", f"{cause}; restart that session, or try --paste") from None


def _receipt(receipts: socket.socket, message_id: str, seconds: float) -> Mapping[str, Any]:
    """Empty if none comes in time."""
    give_up = time.monotonic() + seconds
    while (left := give_up - time.monotonic()) > 0:
        with suppress(OSError, ValueError, AttributeError, RecursionError):
            receipts.settimeout(left)
            with receipts.accept()[0] as connection:
                connection.settimeout(left)
                for frame in map(json.loads, connection.makefile("rb").read(MAX_RECEIPT_BYTES).splitlines()):
                    if frame.get("origMsgId") == message_id:
                        return dict(frame)
    return {}


def _judge(receipt: Mapping[str, Any], letter: Letter) -> None:
    match receipt.get("status"):
        case "delivered":
            return
        case "held":
            cure = f'they can release it with /peers; {SETTING}: "accept" in its settings delivers at once'
            raise Undelivered("held", f"Qwen Code has held the message for its user, so do not send it again: {cure}")
        case "refused" | "denied":
            raise Undelivered("declined", f'Qwen Code refused the message; set its {SETTING} to "accept"')
        case "dropped" | "expired":
            raise Undelivered("declined", "Qwen Code dropped the message; wait a minute, then send again")
        case "misaddressed":
            cure = f"type `/resume {letter.session}` in its pane, then send again"
            raise Undelivered("not_ready", f"nothing was sent: the seat's own conversation is not open; {cure}")
    cause = f"Qwen Code did not confirm the message in {letter.seconds:g} s"
    raise Undelivered("unconfirmed", f"{cause}; it may have arrived, so look before sending again")
