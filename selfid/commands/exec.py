"""Replaces this process by a command, with the terminal variables corrected."""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from selfid.agents.payloads import parse_payload, read_payload, told_by
from selfid.commands.env import corrected_env
from selfid.config import load_leniently
from selfid.errors import CannotRun, UsageError
from selfid.model import Env
from selfid.observe.caller import identify


def exec_corrected(command: Sequence[str], seat: str | None = None) -> NoReturn:
    exec_command(_checked(command), corrected_env(identify(seat)))


def exec_as_hook(command: Sequence[str], seat: str | None, warn: Callable[[str], None]) -> NoReturn:
    """Take the session from the payload on stdin, and pass the payload on. A broken config is only a warning."""
    _checked(command)
    payload = read_payload(sys.stdin.buffer)
    config, problem = load_leniently()
    if problem:
        warn(problem)
    caller = identify(seat, told_by(parse_payload(payload)), config=config)
    _replay_on_stdin(payload)
    exec_command(command, corrected_env(caller))


def exec_command(argv: Sequence[str], env: Env) -> NoReturn:
    """Replace this process, so that signals and the exit status need no relay."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(argv[0] or " ", list(argv), env)
    except OSError as error:
        raise CannotRun(argv[0], error) from None


def _checked(command: Sequence[str]) -> Sequence[str]:
    if not command:
        raise UsageError("there is nothing to run; put the command after `--`")
    return command


def _replay_on_stdin(data: bytes) -> None:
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
