"""What may be sent as a message."""

from typing import BinaryIO

from selfid.errors import UsageError

MAX_BYTES = 65_536  # it must also fit into one argument of a sender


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
