"""What two selfids say to each other: one JSON request on stdin, one marked JSON line on stdout."""

from typing import NamedTuple

from selfid.model import Answer
from selfid.reasons import Reason

COMMAND = "rpc"
MARK = b"selfid-reply "  # sets the reply apart from whatever a login prints
MAX_REQUEST_BYTES = 1_000_000
MAX_REPLY_BYTES = 4_000_000  # about 8,000 seats


class Range(NamedTuple):
    oldest: int = 0
    newest: int = 0

    def meets(self, other: "Range") -> bool:
        return self.oldest <= other.newest and other.oldest <= self.newest


SPOKEN = Range(1, 1)


class Failure(NamedTuple):
    reason: Reason
    message: str
    exit_code: int
    answer: Answer | None = None  # where the call needed a pane and found none


class Greeting(NamedTuple):
    """The part of a reply that every protocol shares. Beside it stands a `result`, unless the call failed."""

    protocol: Range = Range()
    version: str = ""
    capabilities: tuple[str, ...] = ()
    failure: Failure | None = None
