"""Failures that reach the user. Each message is one line: the cause, then the cure."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selfid.model import Answer

EXIT_CODES = {"found": 0, "none": 3, "unknown": 4, "ambiguous": 5}
NEEDS_REPAIR = 7


class SelfidError(Exception):
    exit_code = 1
    reason = "failed"


class UsageError(SelfidError):
    exit_code = 2
    reason = "usage"


class Conflict(SelfidError):
    """The pane or the seat is somebody else's."""

    exit_code = 6
    reason = "conflict"


class ConfigError(SelfidError):
    reason = "bad_config"


class StoreError(SelfidError):
    reason = "store_unusable"


class DamagedStore(StoreError):
    reason = "store_damaged"


class Unsupported(SelfidError):
    """This terminal has no safe way to do what was asked."""

    reason = "unsupported"


class TerminalError(SelfidError):
    """A terminal's server gave no usable answer. Only the reason `server_gone` proves that it has ended."""

    exit_code = EXIT_CODES["unknown"]

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Refusal(SelfidError):
    """An action needed a pane, and none was found."""

    def __init__(self, answer: "Answer") -> None:
        super().__init__(answer.hint)
        self.answer = answer
        self.reason = answer.reason
        self.exit_code = EXIT_CODES[answer.status]


def unforeseen(error: OSError) -> SelfidError:
    """For a system error that nothing nearer to it has explained."""
    return SelfidError(f"{error}; check the disk and the permissions there")
