"""GitHub Copilot CLI. A client keeps a lock file in each session that it has open."""

import os
from collections.abc import Iterator, Mapping, Sequence
from glob import escape, glob
from itertools import pairwise
from typing import TYPE_CHECKING

from selfid.agents import home_of
from selfid.agents.base import Agent, HookEvents, HookObstacle, Resumption
from selfid.agents.boxes import framed_text
from selfid.agents.notes import Note, noted_session, write_note
from selfid.agents.options import Given, Option, as_arguments, split_arguments
from selfid.agents.payloads import specific_output
from selfid.agents.records import RecordFinder, in_job_of, set_by, written_since
from selfid.errors import Undelivered
from selfid.model import Env
from selfid.names import is_session_id
from selfid.observed import HIDDEN, Role
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting

SESSION = "COPILOT_AGENT_SESSION_ID"
SIGN = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"
MAX_PASTE_BYTES = 20_000  # from 20 KiB on, it saves a paste as a file
SERVES = {"--headless", "--server"}
HEADLESS = {"-p", "--prompt", "--acp"}
OPTIONS = {
    "--model --reasoning-effort --context --auto-tier --agent --mode --add-dir --plugin-dir -n --name": Option("one"),
    "--log-dir --log-level --disable-mcp-server --enable-mcp-server --max-ai-credits": Option("one"),
    "--add-github-mcp-tool --add-github-mcp-toolset --max-autopilot-continues --output-format --stream": Option("one"),
    "--allow-tool --deny-tool --available-tools --excluded-tools --allow-url --deny-url": Option("several"),
    "--secret-env-vars": Option("several"),
    "--bash-env --mouse": Option("one or none"),
    "--allow-all --yolo --allow-all-tools --allow-all-paths --allow-all-urls --autopilot --plan": Option("nothing"),
    "--additional-mcp-config": Option("one", if_=lambda value: value.startswith("@")),
    "-p --prompt -i --interactive --session-id --attachment -C": Option("one", "drop"),
    "-r --resume --connect": Option("one or none", "drop"),
    "--continue": Option("nothing", "drop"),
}


class CopilotFinder(RecordFinder):
    agent = "copilot"


class Copilot(Agent):
    name = "copilot"
    finder = CopilotFinder
    hook_events = HookEvents(session_start="SessionStart", before_tool="PreToolUse")
    prompt_event = "UserPromptSubmit"
    command_tools = "Bash"
    hook_timeout = 10
    paste_placeholder = "[Paste #"
    options = OPTIONS
    profile_variables = ("COPILOT_HOME", "COPILOT_MODEL", "COPILOT_OFFLINE", "GH_HOST")
    secret_variables = ("COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BASE_URL")
    session_variables = ("COPILOT_CLI", "COPILOT_CLI_*", "COPILOT_LOADER_PID", SESSION)

    def role(self, process: Process) -> Role | None:
        options, words = split_arguments(process.arguments, OPTIONS)
        if SERVES & options:
            return "daemon"
        return None if words else "headless" if HEADLESS & options else "interactive"

    def session_under(self, process: Process, env: Env) -> str | None:
        if session := set_by(process, SESSION, env):
            return session
        # After /new the earlier session stays open too, and only the hook can tell which one is in use.
        opened, noted = _open_in(process) or _resumed_by(process), noted_session(process)
        return noted if noted in opened else opened[0] if len(opened) == 1 else None

    def is_subagent(self, session: str, runner: Process, env: Env) -> bool:
        """A subagent has an id of its own, but no folder."""
        sessions = os.path.join(_folder(runner.env_hints), "session-state")
        return os.path.isdir(sessions) and not os.path.isdir(os.path.join(sessions, session))

    def remember(self, client: Process, session: str, payload: Mapping[str, object]) -> None:
        write_note(client, Note(session))

    def draft(self, screen: str) -> str | None:
        return framed_text(screen, (SIGN,), max_footer=3)

    def as_pasted(self, text: str) -> str:
        if len(text.expandtabs(4).encode()) > MAX_PASTE_BYTES:
            cause = f"nothing was sent: Copilot CLI takes at most {MAX_PASTE_BYTES} bytes as text"
            raise Undelivered("declined", f"{cause}; put the message in a file, and send its path")
        return text

    def hook_reply(self, event: str, context: str | None, tool_input: Mapping[str, object] | None) -> object:
        if event == self.hook_events.before_tool:
            return specific_output(event, context, None)
        return {"additionalContext": context}

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        saved = os.path.exists(os.path.join(_folder(env), "session-state", session, "events.jsonl"))
        opening = f"--resume={session}" if saved else f"--session-id={session}"
        return Resumption([*as_arguments(options), opening], is_new=not saved)

    def hook_obstacles(self) -> Iterator[HookObstacle]:
        from selfid.agents.switches import switched_off  # it imports the TOML library

        return switched_off(os.path.join(_folder(os.environ), "settings.json"), "disableAllHooks", by=True)

    def settings_folder(self) -> str:
        return _folder(os.environ)

    def settings(self) -> "list[Setting]":
        return [self.hooks_in(os.path.join(_folder(os.environ), "hooks", "selfid.json"))]


def _folder(env: Env) -> str:
    return env.get("COPILOT_HOME") or os.path.join(home_of(env), ".copilot")


def _resumed_by(client: Process) -> list[str]:
    """A session that the command line names gets no lock at first."""
    words = [] if client.arguments is HIDDEN else " ".join(client.arguments).replace("=", " ").split()
    named = (word for option, word in pairwise(words) if option in ("-r", "--resume") and is_session_id(word))
    return [each for each in named if os.path.isdir(os.path.join(_folder(client.env_hints), "session-state", each))]


def _open_in(client: Process) -> list[str]:
    locks = glob(os.path.join(escape(_folder(client.env_hints)), "session-state", "*", "inuse.[0-9]*.lock"))
    return [
        os.path.basename(os.path.dirname(lock))
        for lock in locks
        if (pid := lock.split(".")[-2]).isdecimal() and in_job_of(client, int(pid)) and written_since(lock, client)
    ]
