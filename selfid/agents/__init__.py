"""The table of agents. A row holds what is needed to notice an agent without importing its driver."""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from selfid.agents.base import Agent
    from selfid.system.processes import Process


class Row(NamedTuple):
    runs_as: Callable[["Process"], bool]
    session_variable: str
    ticket_variables: tuple[str, ...]  # together they name a sandboxed command's ticket
    sandbox_variable: str  # set in a sandbox that has no PID namespace of its own


def is_named_claude(process: "Process") -> bool:
    if process.program == "cli":  # a script, after its interpreter
        return any(word.endswith("/claude-code/cli.js") for word in process.argv[:2])
    # The native installer names the program after its version.
    return process.program == "claude" or any("/claude/versions/" in word for word in process.argv[:1])


AGENTS = {
    "claude": Row(
        lambda process: is_named_claude(process) or str(process.pid) == os.environ.get("CLAUDE_PID"),
        "CLAUDE_CODE_SESSION_ID",
        ("CLAUDE_PID", "CLAUDE_CODE_SESSION_ID"),
        "SANDBOX_RUNTIME",
    ),
    "codex": Row(
        lambda process: process.program == "codex" or process.program.startswith(("codex-x86_64", "codex-aarch64")),
        "CODEX_SESSION_ID",
        ("CODEX_TOOL_CALL_ID",),
        "CODEX_SANDBOX",
    ),
}


@cache
def driver(name: str) -> "Agent":
    found: Agent = getattr(import_module(f"{__name__}.{name}"), name.capitalize())()
    return found
