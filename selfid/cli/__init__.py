"""The `selfid` command: how it starts, and how each kind of failure ends it."""

import gc
import io
import os
import sys
from contextlib import suppress

INTERRUPTED, BROKEN_PIPE = 130, 141


def main() -> None:
    gc.disable()  # before the imports: most commands end before they could need a collection
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # a closed stdin reads as empty
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if os.environ.get("SELFID_DEBUG"):
        import logging

        logging.basicConfig(level=logging.DEBUG, format="selfid: %(relativeCreated)4d ms %(module)s: %(message)s")
    code = _run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(code)  # tearing the interpreter down would add a tenth to the run


def _run(words: list[str]) -> int:
    try:
        code = _dispatch(words)
        if sys.stdout:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    return code


def _dispatch(words: list[str]) -> int:
    if words == ["--version"]:
        from selfid.version import VERSION_LINE

        print(VERSION_LINE)
        return 0

    from selfid.cli.dispatch import dispatch

    return dispatch(words)
