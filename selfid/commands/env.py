"""The terminal variables as they should be, for tools that believe them."""

import os
import signal
from collections.abc import Sequence
from typing import NoReturn

from selfid.errors import SelfidError
from selfid.model import Env
from selfid.observe.caller import Identity
from selfid.terminals import TERMINALS


class CannotRun(SelfidError):
    def __init__(self, program: str, error: OSError) -> None:
        super().__init__(f"cannot run {program}: {error.strerror}; check its path and its mode")
        self.exit_code = 127 if isinstance(error, FileNotFoundError) else 126  # as in a shell


def corrections(identity: Identity) -> dict[str, str | None]:
    """Each terminal variable's right value, or None where it should be removed."""
    changes: dict[str, str | None] = {}
    for row in TERMINALS.values():
        right = identity.variables.get(row.pane_variable)
        # What came with the right pane, such as a launch token, is that pane's.
        if right is None or right != os.environ.get(row.pane_variable) or identity.answer.route == "process":
            changes |= dict.fromkeys(name for name in (row.pane_variable, *row.other_variables) if name in os.environ)
    return changes | dict(identity.variables)


def corrected(identity: Identity) -> Env:
    return {name: value for name, value in (os.environ | corrections(identity)).items() if value is not None}


def become(argv: Sequence[str], env: Env, stdin: bytes | None = None) -> NoReturn:
    """Replace this process, so that signals and the exit status need no relay."""
    if stdin is not None:
        _replay(stdin)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(argv[0] or " ", list(argv), env)
    except OSError as error:
        raise CannotRun(argv[0], error) from None


def _replay(data: bytes) -> None:
    """Through a pipe, since a payload holds prompts that should touch no disk."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        try:
            for inherited in (reader, 1, 2):
                os.close(inherited)
            with open(writer, "wb") as pipe:
                pipe.write(data)
        finally:
            os._exit(0)
    os.close(writer)
    os.dup2(reader, 0)
