"""How an answer gets into a sandbox: the hook resolves outside it, and leaves a ticket for the command.

Reading one needs neither psutil nor a terminal.
"""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from selfid.agents import AGENTS
from selfid.errors import StoreError
from selfid.model import Answer, Env
from selfid.names import is_session_id
from selfid.system.files import make_state_folder, trusted_state_path, write_atomically
from selfid.terminals import TERMINALS

FOLDER = "tickets"
LIFE_SECONDS = 600  # the longest that an agent lets one command run by default


class Ticket(NamedTuple):
    answer: Answer  # its seat is the one that holds the pane
    variables: Env  # the pane's
    inherited: Env  # the telltale variables that the hook had


def pid_space() -> str:
    """Names the PID namespace, on a system that has them."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def _name(agent: str, env: Env) -> str | None:
    parts = [env.get(variable, "") for variable in AGENTS[agent].ticket_variables]
    return "-".join([agent, *parts]) if all(map(is_session_id, parts)) else None


def _telltales(env: Env) -> dict[str, str]:
    """Variables that a terminal or an agent started inside the sandbox would change."""
    names = [row.pane_variable for row in TERMINALS.values()] + [row.session_variable for row in AGENTS.values()]
    return {name: env[name] for name in names if env.get(name)}


def leave(agent: str, env: Env, answer: Answer, variables: Env) -> None:
    """`env` is what the command will have."""
    if name := _name(agent, env):
        import json

        from selfid.serialize import document

        ticket = document(Ticket(answer, variables, _telltales(env))) | {"pid_space": pid_space()}
        write_atomically(os.path.join(make_state_folder(FOLDER), name), json.dumps(ticket).encode(), durable=False)


def sweep() -> None:
    with suppress(FileNotFoundError), os.scandir(trusted_state_path(FOLDER)) as entries:
        for entry in entries:
            with suppress(OSError):
                if _has_expired(entry.stat()):
                    os.unlink(entry)


def _has_expired(status: os.stat_result) -> bool:
    return abs(time.time() - status.st_mtime) > LIFE_SECONDS


def find() -> Ticket | None:
    """This command's ticket, if it runs in a sandbox. Outside one, live facts are better."""
    for agent, row in AGENTS.items():
        if (name := _name(agent, os.environ)) and (ticket := _read(name, row.sandbox_variable in os.environ)):
            return ticket
    return None


def is_untouched(ticket: Ticket) -> bool:
    """Whether nothing inside the sandbox has put a terminal or an agent between it and this command."""
    return all(
        value in (ticket.inherited.get(name), ticket.variables.get(name))
        for name, value in _telltales(os.environ).items()
    )


def _read(name: str, says_sandboxed: bool) -> Ticket | None:
    try:
        with open(trusted_state_path(FOLDER, name), "rb") as file:
            if _has_expired(os.fstat(file.fileno())):
                return None
            text = file.read()
        import json

        from selfid.serialize import typed

        data = json.loads(text)
        if data["pid_space"] == pid_space() and not says_sandboxed:
            return None
        return typed(Ticket, data)
    except (OSError, StoreError, ValueError, LookupError, TypeError, RecursionError):
        return None
