"""Runs a program that takes only a few milliseconds, as a terminal's command does."""

import time
from collections.abc import Sequence
from subprocess import DEVNULL, PIPE, CompletedProcess, Popen

from selfid.model import Env

NAPS, NAP_SECONDS = 10, 0.00002


class _Child(Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """A program's output ends an instant before it does, and Popen would then sleep a whole millisecond."""
        for _ in range(NAPS):
            if self.poll() is None:
                time.sleep(NAP_SECONDS)
        return super().wait(timeout)


def run_briefly(
    argv: Sequence[bytes], deadline: float, stdin: bytes | None, env: Env | None
) -> CompletedProcess[bytes]:
    """As `subprocess.run`, with its output captured."""
    with _Child(argv, stdin=DEVNULL if stdin is None else PIPE, stdout=PIPE, stderr=PIPE, env=env) as child:
        try:
            out, err = child.communicate(stdin, deadline)
        finally:
            child.kill()  # which does nothing once it has ended
    return CompletedProcess(argv, child.returncode, out, err)
