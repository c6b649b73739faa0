"""Runs a program that takes only a few milliseconds, as a terminal's command does."""

import time
from collections.abc import Sequence
from subprocess import DEVNULL, PIPE, CompletedProcess, Popen

from selfid.model import Env

NAPS, NAP_SECONDS = 10, 0.00002


class Child(Popen[bytes]):
    """It starts at once, with its output captured."""

    def __init__(self, argv: Sequence[str], stdin: str | None = None, env: Env | None = None) -> None:
        self.argv = argv
        self._stdin = None if stdin is None else stdin.encode()
        words = [word.encode(errors="surrogateescape") for word in argv]
        super().__init__(words, stdin=DEVNULL if stdin is None else PIPE, stdout=PIPE, stderr=PIPE, env=env)

    def finish(self, deadline: float) -> CompletedProcess[str]:
        """Raises TimeoutExpired."""
        try:
            out, err = self.communicate(self._stdin, deadline)
        finally:
            self.end()
        # Decoded here, since text mode would turn a carriage return in a label into a line feed.
        output, complaint = out.decode(errors="replace"), err.decode(errors="replace").strip()
        return CompletedProcess(self.argv, self.returncode, output, complaint)

    def end(self) -> None:
        with self:
            self.kill()  # which does nothing once it has ended

    def wait(self, timeout: float | None = None) -> int:
        """A program's output ends an instant before it does, and Popen would then sleep a whole millisecond."""
        for _ in range(NAPS):
            if self.poll() is not None:
                break
            time.sleep(NAP_SECONDS)
        return super().wait(timeout)
