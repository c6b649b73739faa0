"""A tty that belongs to other processes: its mode, its size, and output to it."""

import os
import select
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from selfid.observed import HIDDEN, Hidden

_LOCAL_MODES = 3  # the place of c_lflag in what tcgetattr returns


@contextmanager
def _opened(tty: str, access: int = os.O_WRONLY) -> Iterator[int]:
    descriptor = os.open(tty, access | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        yield descriptor
    except termios.error as error:
        raise OSError(*error.args, tty) from None
    finally:
        os.close(descriptor)


def is_in_line_mode(tty: str) -> bool:
    with _opened(tty) as descriptor:
        return bool(termios.tcgetattr(descriptor)[_LOCAL_MODES] & termios.ICANON)


def mirrors(outer: str, inner: str) -> bool | Hidden:
    """Whether the outer tty is raw and as large as the inner one, as a relay such as `script` leaves it."""
    try:
        with _opened(outer, os.O_RDONLY) as outside, _opened(inner, os.O_RDONLY) as inside:
            is_raw = not termios.tcgetattr(outside)[_LOCAL_MODES] & termios.ISIG
            return is_raw and termios.tcgetwinsize(outside) == termios.tcgetwinsize(inside)
    except OSError:
        return HIDDEN


def write(tty: str, data: bytes, seconds: float) -> bool:
    """Whether the tty took all of it in time."""
    give_up = time.monotonic() + seconds
    with _opened(tty) as descriptor:
        while data and (left := give_up - time.monotonic()) > 0:
            select.select([], [descriptor], [], left)
            with suppress(BlockingIOError):
                data = data[os.write(descriptor, data) :]
    return not data
