"""How an answer gets into a sandbox: the hook resolves outside it, and leaves a ticket for the command.

Reading one needs neither psutil nor a terminal.
"""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from selfid.agents import SANDBOXES, SESSION_VARIABLES
from selfid.errors import StoreError
from selfid.model import Answer, Env
from selfid.names import is_session_id
from selfid.system.files import make_state_folder, trusted_state_path, write_atomically
from selfid.system.machine import pid_space
from selfid.terminals import TERMINALS

FOLDER = "tickets"
LIFE_SECONDS = 7 * 24 * 3600  # a command runs only after its approval, which can wait for days
SPENT_SECONDS = 3600  # after which a session that has gone on to other commands no longer needs one


class Ticket(NamedTuple):
    answer: Answer
    variables: Env  # the pane's
    inherited: Env  # the pane and session variables that the hook had
    holder: str | None = None  # the seat that holds the pane


def _prefix(agent: str, env: Env) -> str:
    """What the names of one session's tickets begin with."""
    session = env.get(SESSION_VARIABLES.get(agent, ""))
    return f"{agent}-{session if is_session_id(session) else ''}-"


def _name(agent: str, env: Env) -> str | None:
    variables = (each for each in SANDBOXES[agent].ticket_variables if each != SESSION_VARIABLES.get(agent))
    parts = [env.get(variable, "") for variable in variables]
    return _prefix(agent, env) + "-".join(parts) if all(map(is_session_id, parts)) else None


def _pane_and_session_variables(env: Env) -> dict[str, str]:
    """A terminal or an agent that was started inside the sandbox would change one of these."""
    names = [*(row.pane_variable for row in TERMINALS.values()), *SESSION_VARIABLES.values()]
    return {name: env[name] for name in names if env.get(name)}


def leave(agent: str, env: Env, answer: Answer, variables: Env, holder: str | None = None) -> None:
    """`env` is what the command will have."""
    if agent in SANDBOXES and (name := _name(agent, env)):
        import json

        from selfid.serialize import document

        ticket = Ticket(answer, variables, inherited=_pane_and_session_variables(env), holder=holder)
        data = json.dumps(document(ticket) | {"pid_space": pid_space()}).encode()
        write_atomically(os.path.join(make_state_folder(FOLDER), name), data, durable=False)


def sweep_after(agent: str, env: Env) -> None:
    """Remove the spent tickets of a session that has just announced itself."""
    remove_old(FOLDER, _prefix(agent, env), SPENT_SECONDS)


def remove_old(folder: str, prefix: str = "", seconds: float = LIFE_SECONDS) -> None:
    """Of a folder in the state folder."""
    with suppress(FileNotFoundError), os.scandir(trusted_state_path(folder)) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.name.startswith(prefix) and _is_older(entry.stat(), seconds):
                    os.unlink(entry)


def _is_older(status: os.stat_result, seconds: float) -> bool:
    return abs(time.time() - status.st_mtime) > seconds


def find(session: str | None = None) -> Ticket | None:
    """This command's ticket, if it runs in a sandbox, and is of `session` if one is given."""
    for agent, sandbox in SANDBOXES.items():
        if (name := _name(agent, os.environ)) and (ticket := _read(name, sandbox.variable in os.environ)):
            return ticket if session in (None, ticket.answer.session and ticket.answer.session.id) else None
    return None


def is_untouched(ticket: Ticket) -> bool:
    """Whether nothing inside the sandbox has put a terminal or an agent between it and this command."""
    return all(
        value in (ticket.inherited.get(name), ticket.variables.get(name))
        for name, value in _pane_and_session_variables(os.environ).items()
    )


def _read(name: str, says_sandboxed: bool) -> Ticket | None:
    try:
        with open(trusted_state_path(FOLDER, name), "rb") as file:
            if _is_older(os.fstat(file.fileno()), LIFE_SECONDS):
                return None
            text = file.read()
        import json

        from selfid.serialize import typed

        data = json.loads(text)
        if data["pid_space"] == pid_space() and not says_sandboxed:  # outside a sandbox, live facts are better
            return None
        return typed(Ticket, data)
    except (OSError, StoreError, ValueError, LookupError, TypeError, RecursionError):
        return None
