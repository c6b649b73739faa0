"""Failures that reach the user. Each message is one line: the cause, then the cure."""

from selfid.model import Answer
from selfid.reasons import Reason

EXIT_CODES = {"found": 0, "none": 3, "unknown": 4, "ambiguous": 5}
NEEDS_REPAIR = 7


class SelfidError(Exception):
    exit_code = 1
    reason: Reason = "failed"


class UsageError(SelfidError):
    exit_code = 2
    reason: Reason = "usage"


class Conflict(SelfidError):
    """The pane or the seat is somebody else's."""

    exit_code = 6
    reason: Reason = "conflict"


class ConfigError(SelfidError):
    reason: Reason = "bad_config"


class StoreError(SelfidError):
    reason: Reason = "store_unusable"


class DamagedStore(StoreError):
    reason: Reason = "store_damaged"


class Unsupported(SelfidError):
    """This terminal has no safe way to do what was asked."""

    reason: Reason = "unsupported"


class NotResumable(SelfidError):
    """Says why one seat cannot be brought back. `resume` goes on with the others."""


class TerminalError(SelfidError):
    """A terminal's server gave no usable answer. Only the reason `server_gone` proves that it has ended."""

    exit_code = EXIT_CODES["unknown"]

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason

    def as_refusal(self) -> "Refusal":
        return Refusal(Answer("unknown", self.reason, hint=str(self)))


class Undelivered(SelfidError):
    """A message did not reach its seat. With the reason `held` or `unconfirmed` it still may."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class ReadOnly(SelfidError):
    """A file that would have to change cannot be written. `patch` has the change, to be made by hand."""

    def __init__(self, message: str, patch: list[str]) -> None:
        super().__init__(message)
        self.patch = patch


class CannotRun(SelfidError):
    def __init__(self, program: str, error: OSError) -> None:
        super().__init__(f"cannot run {program}: {error.strerror}; check its path and its mode")
        self.exit_code = 127 if isinstance(error, FileNotFoundError) else 126  # as in a shell


class Refusal(SelfidError):
    """An action needed a pane, and none was found."""

    def __init__(self, answer: Answer, also: str | None = None) -> None:
        """`also` is a further cure, which only this action has."""
        self.answer = answer._replace(hint=f"{answer.hint}; {also}") if also else answer
        super().__init__(self.answer.hint)
        self.reason = answer.reason
        self.exit_code = EXIT_CODES[answer.status]


class Unseen(Refusal):
    """A sandbox hides a fact that the answer depends on."""

    def __init__(self, hint: str) -> None:
        super().__init__(Answer("unknown", "sandboxed", hint=hint))


def unforeseen(error: OSError) -> SelfidError:
    """For a system error that nothing nearer to it has explained."""
    return SelfidError(f"{error}; check the disk and the permissions there")
