"""The `selfid` command.

Importing Typer takes longer than all the rest of a `whoami`. So the seats' commands, in their plain forms,
reach their functions through one small table; everything else reaches the same functions through Typer.
"""

import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn

from selfid.cli import seat_commands as seat
from selfid.cli.output import fail
from selfid.errors import SelfidError

INTERRUPTED, BROKEN_PIPE = 130, 141

Call = Callable[[], int]


def main() -> NoReturn:
    gc.disable()  # a plain form ends before it could need a collection
    words = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = (_plain_form(words) or _full_form)()
        if sys.stdout:
            sys.stdout.flush()
    except SelfidError as error:
        code = fail(error, as_json="--json" in words[: [*words, "--"].index("--")])
    except KeyboardInterrupt:
        code = INTERRUPTED
    except BrokenPipeError:
        code = BROKEN_PIPE
    except OSError as error:
        code = fail(SelfidError(f"{error}; check the disk and the permissions there"), as_json=False)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(code)  # tearing the interpreter down would add a tenth to the run


def _plain_form(words: list[str]) -> Call | None:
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


def _full_form() -> int:
    from selfid.cli.app import run

    gc.enable()
    return run()
