"""What a command in an agent's sandbox is told to do."""

import os

from selfid.agents import SANDBOXES, SESSION_VARIABLES


def allow_send_cure() -> str:
    """For a command in a sandbox that could not reach the seats."""
    agents = [name for name in SANDBOXES if SESSION_VARIABLES.get(name) in os.environ] or SANDBOXES
    install = " or ".join(f"`selfid install {name} --allow-send`" for name in agents)
    form = "as a command of its own, with any message in single quotes, and without --paste or --host"
    return f"run {install} outside it and restart the agent; then run this {form}"
