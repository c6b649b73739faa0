"""psutil's handle on a process, with its quirks evened out."""

from collections.abc import Callable
from typing import TypeVar

import psutil

from selfid.observed import HIDDEN, Hidden

T = TypeVar("T")

# psutil raises RuntimeError and ValueError for a line of /proc that is cut, and now and then SystemError on macOS.
NOT_TOLD = (psutil.Error, OSError, RuntimeError, ValueError, SystemError)

PSUTIL_VERSION = psutil.__version__
_FIRST_BOOT_TIME = 0.0 if psutil.LINUX else psutil.boot_time()


class Handle(psutil.Process):
    def cmdline(self) -> list[str]:
        """`name` and `exe` call this too, and do without it only where it is denied."""
        try:
            return super().cmdline()
        except SystemError:
            raise psutil.AccessDenied(self.pid) from None


def told(read: Callable[[], T]) -> T | Hidden:
    try:
        return read()
    except NOT_TOLD:
        return HIDDEN


def start_time_offset() -> float:
    """What psutil adds to the kernel's own start times. It changes when the clock is set, and they do not."""
    if psutil.LINUX:
        return psutil.boot_time()
    step = abs(psutil.boot_time() - _FIRST_BOOT_TIME)
    return step if step >= 1 else 0.0
