"""Which of the caller's variables go to a new pane, and which are kept out of it."""

import os
from collections.abc import Iterable

from selfid import agents
from selfid.commands.starting.gate import without
from selfid.model import Env


def account_variables(agent: str | None = None) -> list[str]:
    """Those that choose an agent's profile and keys. A command that is no agent may start any of them."""
    drivers = map(agents.driver, [agent] if agent else agents.AGENTS)
    return [name for driver in drivers for name in (*driver.profile_variables, *driver.secret_variables)]


def session_variables() -> list[str]:
    """As patterns. A server that was started from an agent's command has them, and hands them to every pane."""
    return [pattern for agent in agents.AGENTS for pattern in agents.driver(agent).session_variables]


def of_the_caller(names: Iterable[str]) -> dict[str, str]:
    """A relative folder is made absolute, since the command may run in another."""
    values = {name: os.environ[name] for name in names if name in os.environ}
    folders = {name: value for name, value in values.items() if value and name.endswith(("_DIR", "_HOME"))}
    return values | {name: value if value[0] in "/~" else os.path.abspath(value) for name, value in folders.items()}


def for_a_new_server() -> Env:
    """Every later pane inherits these, so the first seat's account must not be among them."""
    return without([*account_variables(), *session_variables()])
