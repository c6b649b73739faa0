"""The table of agents. A row holds what is needed to notice an agent without importing its driver."""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from selfid.errors import UsageError
from selfid.model import Env
from selfid.observed import HIDDEN, SHELLS

if TYPE_CHECKING:
    from selfid.agents.base import Agent
    from selfid.system.processes import Process


class Sandbox(NamedTuple):
    """How a command knows that it runs in an agent's sandbox, and finds the ticket that the hook left for it."""

    variable: str  # set in a sandbox that has no PID namespace of its own
    programs: tuple[str, ...]  # pid 1 of one that has
    ticket_variables: tuple[str, ...]  # together they name the command's ticket


class AgentRow(NamedTuple):
    title: str  # for people
    runs_as: Callable[["Process"], bool]
    session_variable: str | None = None  # in which its commands are told their session
    sandbox: Sandbox | None = None
    session_field: str = "session_id"  # of its hooks' payload
    subagent_field: str = "agent_id"  # of the same, present only for a subagent
    registers_its_pid: bool = False  # so its innermost process stands for it, and not a launcher above that
    needs_submit: bool = False  # it has no inbox, or at times none, so a message must be entered in its input box


def is_named_claude(process: "Process") -> bool:
    argv = [] if process.argv is HIDDEN else process.argv
    if process.program == "cli":  # a script, after its interpreter
        return any(word.endswith("/claude-code/cli.js") for word in argv[:2])
    # The native installer names the program after its version.
    return process.program == "claude" or any("/claude/versions/" in word for word in argv[:1])


def home_of(env: Env) -> str:
    return env.get("HOME") or os.path.expanduser("~")


def claude_folder(env: Env) -> str:
    return env.get("CLAUDE_CONFIG_DIR") or os.path.join(home_of(env), ".claude")


def _may_be_renamed(process: "Process") -> bool:
    """Whether to look for an agent's files. That is too slow to do for every process."""
    return process.pid != os.getpid() and process.name not in SHELLS and process.tty is not None


def _runs_claude(process: "Process") -> bool:
    if is_named_claude(process) or str(process.pid) == os.environ.get("CLAUDE_PID"):
        return True
    return _may_be_renamed(process) and os.path.exists(
        f"{claude_folder(process.env_hints or os.environ)}/sessions/{process.pid}.json"
    )


def _runs_codex(process: "Process") -> bool:
    if process.program == "codex":
        return True
    if not _may_be_renamed(process) or (paths := process.open_files) is HIDDEN:
        return False
    databases = {os.path.basename(path).partition("_")[0] for path in paths if path.endswith(".sqlite")}
    return databases >= {"logs", "state"}


def _named(*names: str, package: str | None = None) -> Callable[["Process"], bool]:
    """`package` is for an agent that an interpreter may run by a script of that npm package, such as its cli.js."""

    def runs_as(process: "Process") -> bool:
        if process.program in names:
            return True
        if package is None or process.program not in ("cli", "cli-entry", "index") or process.argv is HIDDEN:
            return False
        script = next((word for word in process.argv[1:] if not word.startswith("-")), "")
        return f"/{package}/" in script

    return runs_as


AGENTS = {
    "claude": AgentRow(
        title="Claude Code",
        runs_as=_runs_claude,
        session_variable="CLAUDE_CODE_SESSION_ID",
        registers_its_pid=True,
        sandbox=Sandbox(
            variable="SANDBOX_RUNTIME", programs=("bwrap",), ticket_variables=("CLAUDE_PID", "CLAUDE_CODE_SESSION_ID")
        ),
    ),
    "codex": AgentRow(
        title="Codex",
        runs_as=_runs_codex,
        session_variable="CODEX_SESSION_ID",
        sandbox=Sandbox(
            variable="CODEX_SANDBOX",
            programs=("bwrap", "codex-linux-sandbox"),
            ticket_variables=("CODEX_TOOL_CALL_ID",),
        ),
    ),
    "copilot": AgentRow(
        "Copilot CLI", _named("copilot"), session_variable="COPILOT_AGENT_SESSION_ID", needs_submit=True
    ),
    "gemini": AgentRow("Gemini CLI", _named("gemini", package="gemini-cli"), needs_submit=True),
    "opencode": AgentRow(
        "OpenCode", _named("opencode", "opencode2"), session_variable="OPENCODE_SESSION_ID", needs_submit=True
    ),
    "pi": AgentRow("pi", _named("pi"), session_variable="PI_SESSION_ID", needs_submit=True),
    "qwen": AgentRow("Qwen Code", _named("qwen", package="qwen-code"), session_variable="QWEN_CODE_SESSION_ID"),
}

SANDBOXES = {name: row.sandbox for name, row in AGENTS.items() if row.sandbox}
SESSION_VARIABLES = {name: row.session_variable for name, row in AGENTS.items() if row.session_variable}

_INSTALL_LINES = " or ".join(f"`selfid install {name}`" for name in SANDBOXES)
SANDBOX_CURE = f"run {_INSTALL_LINES} outside it, then restart the agent"


def needs_submit(name: str | None) -> bool:
    return name in AGENTS and AGENTS[name].needs_submit


def marks_a_sandbox(env: Env) -> bool:
    return any(sandbox.variable in env for sandbox in SANDBOXES.values())


def may_have_a_ticket(env: Env) -> bool:
    return any(all(name in env for name in sandbox.ticket_variables) for sandbox in SANDBOXES.values())


@cache
def driver(name: str) -> "Agent":
    if name not in AGENTS:
        raise UsageError(f"{name!r} is not an agent that selfid knows; use one of {', '.join(AGENTS)}")
    found: Agent = getattr(import_module(f"{__name__}.{name}"), name.capitalize())()
    return found
