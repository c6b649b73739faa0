"""Results go to stdout and reasons to stderr, both as text that a terminal will not act on."""

import sys
from collections.abc import Iterable

from selfid.errors import EXIT_CODES, Refusal, SelfidError, UsageError
from selfid.model import Answer, Change, MissingHost
from selfid.names import printable


class Output:
    """How a command's result is printed: as text for people, as JSON, or as one field of that JSON."""

    def __init__(self, *, as_json: bool = False, field: str | None = None) -> None:
        self.as_json = as_json
        self.field = field
        self.is_text = not as_json and field is None

    def data(self, result: object) -> None:
        """Print a result that is not wanted as text."""
        import json

        from selfid.serialize import document

        value = document(result) if self.field is None else _field_of(document(result), self.field)
        if isinstance(value, str) and not self.as_json:
            say(value)
        elif value is not None or self.as_json:
            print(json.dumps(value))

    def answer(self, answer: Answer) -> int:
        """Show an answer, and give its exit code."""
        if not self.is_text:
            self.data(answer)
        elif answer.pane:
            say(answer.pane.ref)
        complain_of_failures(answer.changes)
        complain_of_missing(answer.missing_hosts)
        if answer.hint:
            complain(answer.hint)
        return EXIT_CODES[answer.status]

    def fail(self, error: SelfidError) -> int:
        whole = Output(as_json=self.as_json and self.field is None)  # a failure lacks most fields
        if isinstance(error, Refusal):
            return whole.answer(error.answer)
        if whole.as_json:
            status = "conflict" if error.reason == "conflict" else "error"
            whole.data({"status": status, "pane": None, "reason": error.reason, "hint": str(error)})
        complain(str(error))
        return error.exit_code


def _field_of(value: object, path: str) -> object:
    """`path` is names and list positions, joined by dots. Whatever lies under a null is null."""
    for step in path.split("."):
        if value is None:
            break
        members = {str(at): item for at, item in enumerate(value)} if isinstance(value, list) else value
        if not isinstance(members, dict) or step not in members:
            raise UsageError(f"the result has no field {path!r}; --json shows those that it has")
        value = members[step]
    return value


def say(line: str) -> None:
    print(printable(line))


def complain(line: str) -> None:
    if sys.stderr:
        print(f"selfid: {printable(line)}", file=sys.stderr)


def complain_of_missing(hosts: Iterable[MissingHost]) -> None:
    for host in hosts:
        complain(f"missing {host.detail}")


def complain_of_failures(changes: Iterable[Change]) -> None:
    for change in changes:
        if change.failure:
            complain(describe(change))


def describe(change: Change) -> str:
    line = f"{change.action} {change.seat or 'the session'} in {change.pane}: {change.why}"
    return f"could not {line}: {change.failure}" if change.failure else line
