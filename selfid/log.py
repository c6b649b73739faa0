"""Debug messages, for the logger named `selfid`."""

import sys


def debug(message: str, *values: object) -> None:
    # A program that has not imported `logging` has no handler, so the slow import is left to it.
    if logging := sys.modules.get("logging"):
        logging.getLogger("selfid").debug(message, *values, stacklevel=2)
