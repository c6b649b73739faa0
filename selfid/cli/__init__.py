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

# name: the function, and how many words it takes
PLAIN_FORMS: dict[str, tuple[Callable[..., int], tuple[int, ...]]] = {
    "whoami": (seat.whoami, (0, 1)),
    "claim": (seat.claim, (1,)),
    "release": (seat.release, (0, 1)),
    "where": (seat.where, (1,)),
    "env": (seat.env, (0, 1)),
}


def main() -> NoReturn:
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


def _plain_form(words: list[str]) -> Callable[[], int] | None:
    gc.disable()  # a run this short ends before it could need a collection
    name, *rest = words or [""]
    if name == "hook":  # whatever follows: a usage error would block the agent
        return partial(seat.hook, rest)
    if name == "send":  # a message may begin with a dash
        submit = len(rest) == 5 and "--submit" in (rest[0], rest[-1])
        rest = (rest[1:] if rest[0] == "--submit" else rest[:-1]) if submit else rest
        is_plain = len(rest) == 4 and not any(word.startswith("-") for word in rest[:3])
        return partial(seat.send, *rest, submit=submit) if is_plain else None
    if name == "exec" and "--" in rest:
        before, command = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
        names = [word for word in before if word != "--hook"]
        if len(names) <= 1 and not any(word.startswith("-") for word in names):
            return partial(seat.execute, command, *names, hook="--hook" in before)
    if name == "env" and rest[:1] == ["--shell"] and rest[2:3] == ["--"] and len(rest) <= 4:  # as selfid_env runs it
        return partial(seat.env, next(iter(rest[3:]), None), rest[1])
    if name in PLAIN_FORMS:
        function, counts = PLAIN_FORMS[name]
        plain = [word for word in rest if word != "--json"]
        if len(plain) in counts and not any(word.startswith("-") for word in plain):
            return partial(function, *plain, as_json="--json" in rest)
    return None


def _full_form() -> int:
    from selfid.cli.app import run

    gc.enable()
    return run()
