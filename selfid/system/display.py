"""Output to a tty that belongs to other processes."""

import os
import select
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_LOCAL_MODES = 3  # the place of c_lflag in what tcgetattr returns


@contextmanager
def _opened(tty: str) -> Iterator[int]:
    descriptor = os.open(tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        yield descriptor
    except termios.error as error:
        raise OSError(*error.args, tty) from None
    finally:
        os.close(descriptor)


def is_in_line_mode(tty: str) -> bool:
    with _opened(tty) as descriptor:
        return bool(termios.tcgetattr(descriptor)[_LOCAL_MODES] & termios.ICANON)


def write(tty: str, data: bytes, seconds: float) -> bool:
    """Whether the tty took all of it in time."""
    give_up = time.monotonic() + seconds
    with _opened(tty) as descriptor:
        while data and (left := give_up - time.monotonic()) > 0:
            select.select([], [descriptor], [], left)
            with suppress(BlockingIOError):
                data = data[os.write(descriptor, data) :]
    return not data
