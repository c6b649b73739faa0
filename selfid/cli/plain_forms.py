"""The seats' commands in their plain forms, which reach their functions without Typer.

Importing Typer takes longer than all the rest of a `whoami`. Every other form, help and usage errors included, reaches
the same functions through it.
"""

from collections.abc import Callable
from functools import partial

from selfid.cli import seat_commands as seat

Call = Callable[[], int]


def call_for(words: list[str]) -> Call | None:
    """The call that the words ask for, unless they need the full parser."""
    name, *rest = words or [""]
    return PLAIN_FORMS[name](rest) if name in PLAIN_FORMS else None


def _has_no_option(words: list[str]) -> bool:
    return not any(word.startswith("-") for word in words)


def _names(command: Callable[..., int], counts: tuple[int, ...], words: list[str]) -> Call | None:
    names = [word for word in words if word != "--json"]
    return (
        partial(command, *names, as_json="--json" in words) if len(names) in counts and _has_no_option(names) else None
    )


def _env(words: list[str]) -> Call | None:
    match words:
        case ["--shell", shell, "--", *names] if len(names) <= 1:  # as selfid_env runs it
            return partial(seat.env, names[0] if names else None, shell)
    return _names(seat.env, (0, 1), words)


def _exec(words: list[str]) -> Call | None:
    if "--" not in words:
        return None
    before, command = words[: words.index("--")], words[words.index("--") + 1 :]
    names = [word for word in before if word != "--hook"]
    is_plain = len(names) <= 1 and _has_no_option(names)
    return partial(seat.execute, command, *names, hook="--hook" in before) if is_plain else None


def _send(words: list[str]) -> Call | None:
    """The message is taken by its place, so it may begin with a dash."""
    match words:
        case [team, sender, to, text] | ["--submit", team, sender, to, text] | [team, sender, to, text, "--submit"]:
            if _has_no_option([team, sender, to]):
                return partial(seat.send, team, sender, to, text, submit=len(words) == 5)
    return None


PLAIN_FORMS: dict[str, Callable[[list[str]], Call | None]] = {
    "whoami": partial(_names, seat.whoami, (0, 1)),
    "claim": partial(_names, seat.claim, (1,)),
    "release": partial(_names, seat.release, (0, 1)),
    "where": partial(_names, seat.where, (1,)),
    "env": _env,
    "exec": _exec,
    "send": _send,
    "hook": lambda words: partial(seat.hook, words),  # whatever follows: a usage error would block the agent
}
