"""Results go to stdout and reasons to stderr, both as text that a terminal will not act on."""

import sys

from selfid.errors import EXIT_CODES, Refusal, SelfidError
from selfid.model import Answer, Change, MissingHost
from selfid.names import printable


def say(line: str) -> None:
    print(printable(line))


def complain(line: str) -> None:
    if sys.stderr:
        print(f"selfid: {printable(line)}", file=sys.stderr)


def say_json(value: object) -> None:
    import json

    from selfid.serialize import document

    print(json.dumps(document(value)))


def fail(error: SelfidError, as_json: bool) -> int:
    if isinstance(error, Refusal):
        return conclude(error.answer, as_json)
    if as_json:
        status = "conflict" if error.reason == "conflict" else "error"
        say_json({"status": status, "pane": None, "reason": error.reason, "hint": str(error)})
    complain(str(error))
    return error.exit_code


def conclude(answer: Answer, as_json: bool) -> int:
    """Show an answer, and give its exit code."""
    if as_json:
        say_json(answer)
    elif answer.pane:
        say(answer.pane.ref)
    name_the_missing(answer.missing_hosts)
    if answer.hint:
        complain(answer.hint)
    return EXIT_CODES[answer.status]


def name_the_missing(hosts: tuple[MissingHost, ...]) -> None:
    for host in hosts:
        complain(f"missing {host.detail}")


def describe(change: Change) -> str:
    line = f"{change.action} {change.seat or 'the session'} in {change.pane}: {change.why}"
    return f"could not {line}: {change.failure}" if change.failure else line
