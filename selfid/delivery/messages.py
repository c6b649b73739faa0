"""What may be sent as a message, and the text in which it arrives."""

import re
from typing import BinaryIO

from selfid.agents import needs_submit
from selfid.errors import UsageError
from selfid.names import as_argument, printable

MAX_BYTES = 65_536  # with its header it must fit into one argument of a program


def read_message(stream: BinaryIO) -> str:
    data = stream.read(MAX_BYTES + 1)
    _check_size(len(data))
    try:
        return data.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise UsageError("the message is not UTF-8; convert it, or send its path") from None


def check_message(message: str) -> str:
    _check_size(len(message.encode(errors="replace")))
    if not message.strip():
        raise UsageError("the message is empty; give its text, or `-` to read it from stdin")
    return message.replace("\0", "␀")  # no argument can hold one


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise UsageError(f"the message is longer than {MAX_BYTES} bytes; put it in a file and send the path")


def send_arguments(seat: str, agent: str | None) -> str:
    """Those of a `selfid send` that reaches this seat's model."""
    return f"{'--submit ' if needs_submit(agent) else ''}{as_argument(seat)} 'MESSAGE'"


def how_to_reply(seat: str, agent: str | None, *, from_afar: bool = False) -> str:
    if from_afar:
        return f"from another host; to reply: selfid send --host HOST {send_arguments(seat, agent)}"
    return f"to reply: selfid send {send_arguments(seat, agent)}"


def compose(sender: str, message: str, reply: str) -> str:
    """The name goes first, where a leading "!" or "/" would be a command to an agent.

    Of the control characters only line feeds and tabs are left.
    """
    body = re.sub(r"\r\n?", "\n", message).rstrip("\n")
    body = re.sub(r"[^\n\t]+", lambda part: printable(part[0]), body)
    return f"[{printable(sender)}] {body}" + (f"\n({printable(reply)})" if reply else "")
