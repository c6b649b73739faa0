"""What the drivers share that learn a client's session from a file or a variable."""

import json
import os
from collections.abc import Mapping
from typing import Any, ClassVar

from selfid import agents
from selfid.agents.base import Finder
from selfid.model import Env
from selfid.observed import HIDDEN, Witness
from selfid.system.processes import Process

MAX_RECORD_BYTES = 1_000_000


class RecordFinder(Finder):
    """For an agent whose sessions run in their own clients."""

    agent: ClassVar[str]

    def witness(self, session: str, daemon: Process | None) -> Witness:
        driver, title = agents.driver(self.agent), agents.AGENTS[self.agent].title
        runners = (each for each in self.around.processes_of(self.agent) if driver.session_under(each, {}) == session)
        if panes := tuple(dict.fromkeys(filter(None, map(self.around.pane_owned_by, runners)))):
            return Witness(f"the {title} client there holds the session", panes, "proof")
        return Witness(f"no {title} client in a pane holds that session")


def read_record(path: str, process: Process) -> Mapping[str, Any]:
    """A JSON object, or an empty one. A file that is older than the process is that of the pid's last holder."""
    try:
        with open(path, "rb") as file:
            is_current = written_since(file.fileno(), process)
            record = json.loads(file.read(MAX_RECORD_BYTES))
    except (OSError, ValueError, RecursionError):
        return {}
    return record if is_current and isinstance(record, dict) else {}


def written_since(file: str | int, process: Process) -> bool:
    try:
        return os.stat(file).st_mtime >= process.created - 1  # Linux gives start times to the second
    except OSError:
        return False


def set_by(process: Process, variable: str, env: Env) -> str | None:
    """A variable of a command under this process, unless the process has only inherited it."""
    value = env.get(variable)
    return value if value and process.env is not HIDDEN and value != process.env.get(variable) else None


def in_job_of(client: Process, pid: object) -> bool:
    """Whether a pid is the client's, or that of a program which it launched: those share its process group."""
    try:
        return isinstance(pid, int) and pid > 0 and os.getpgid(pid) == os.getpgid(client.pid)
    except (OSError, OverflowError):
        return False
