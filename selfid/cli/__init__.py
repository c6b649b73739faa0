"""The `selfid` command: how it starts, and how each kind of failure ends it."""

import gc
import io
import os
import sys
from contextlib import suppress

INTERRUPTED, BROKEN_PIPE = 130, 141


def main() -> None:
    gc.disable()  # before the imports: a plain form ends before it could need a collection
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # a closed stdin reads as empty
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    code = _run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(code)  # tearing the interpreter down would add a tenth to the run


def _run(words: list[str]) -> int:
    from selfid.cli.output import fail
    from selfid.cli.plain_forms import call_for
    from selfid.errors import SelfidError, unforeseen

    try:
        code = (call_for(words) or _full_form)()
        if sys.stdout:
            sys.stdout.flush()
    except SelfidError as error:
        return fail(error, as_json="--json" in words[: [*words, "--"].index("--")])
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    except OSError as error:
        return fail(unforeseen(error), as_json=False)
    return code


def _full_form() -> int:
    from selfid.cli.app import run

    gc.enable()
    return run()
