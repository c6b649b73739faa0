"""Gemini CLI. It tells a session's id only to its hooks, so ours keeps a note of it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from glob import escape, glob
from typing import TYPE_CHECKING

from selfid.agents import home_of
from selfid.agents.base import Agent, HookEvents, HookObstacle, Resumption
from selfid.agents.boxes import framed_text
from selfid.agents.notes import Note, noted_session, write_note
from selfid.agents.options import Given, Option, split_arguments
from selfid.agents.payloads import specific_output
from selfid.agents.records import RecordFinder
from selfid.model import Env, State
from selfid.observed import Role
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting

HOLDS_NO_SESSION = {"extension", "extensions", "gemma", "hook", "hooks", "mcp", "models", "skill", "skills"}
HEADLESS = {"-p", "--prompt", "--acp", "--experimental-acp"}
STATES: dict[str, State] = {"◇": "idle", "✦": "busy", "⏲": "busy", "✋": "waiting"}  # the title begins with one
SIGNS = (" > ", " * ")  # the second with --yolo
SHOWN_WHEN_EMPTY = ("Type your message or @path/to/file", "Press 'Esc' for NORMAL mode.")
OPTIONS = {
    "-m --model --approval-mode -o --output-format": Option("one"),
    "--policy --admin-policy --include-directories -e --extensions": Option("one"),
    "--allowed-tools --allowed-mcp-server-names": Option("one"),
    "-y --yolo -s --sandbox -d --debug --skip-trust --screen-reader": Option("nothing"),
    "-p --prompt -i --prompt-interactive --session-id --session-file": Option("one", "drop"),
    "-r --resume -w --worktree": Option("one or none", "drop"),
}


class GeminiFinder(RecordFinder):
    agent = "gemini"

    def state(self, client: Process, title: str | None, session: str | None) -> State | None:
        return STATES.get((title or "")[:1])


class Gemini(Agent):
    name = "gemini"
    finder = GeminiFinder
    # It takes context for the model only after a tool, and there is no ticket that would have to come before.
    hook_events = HookEvents(session_start="SessionStart", before_tool="AfterTool")
    prompt_event = "BeforeAgent"
    command_tools = "run_shell_command"
    hook_timeout = 10_000
    paste_placeholder = "[Pasted Text"
    pause_before_enter = 0.15
    shows_session_at_start = False
    options = OPTIONS
    profile_variables = ("GEMINI_CLI_HOME", "GEMINI_MODEL", "GEMINI_SANDBOX", "GOOGLE_CLOUD_PROJECT")
    secret_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL")
    session_variables = ("GEMINI_CLI", "GEMINI_CLI_IN_SHELL", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_SESSION_ID")

    def role(self, process: Process) -> Role | None:
        options, words = split_arguments(process.arguments, OPTIONS)
        if HOLDS_NO_SESSION.intersection(words[:1]):
            return None
        return "headless" if HEADLESS & options else "interactive"

    def session_under(self, process: Process, env: Env) -> str | None:
        return noted_session(process)

    def remember(self, client: Process, session: str, payload: Mapping[str, object]) -> None:
        write_note(client, Note(session))

    def draft(self, screen: str) -> str | None:
        text = framed_text(screen, SIGNS, max_footer=3)
        return "" if text in SHOWN_WHEN_EMPTY else text

    def as_pasted(self, text: str) -> str:
        return re.sub(r"(?<!\\)@", r"\\@", text)  # it would put in the file that an @ names

    def hook_reply(self, event: str, context: str | None, tool_input: Mapping[str, object] | None) -> object:
        return specific_output(event, context, None)

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        saved = glob(os.path.join(escape(_folder(env)), "tmp", "*", "chats", f"session-*-{session[:8]}.json*"))
        return Resumption.by_id(session, options, is_saved=bool(saved))

    def hook_obstacles(self) -> Iterator[HookObstacle]:
        from selfid.agents.switches import switched_off  # it imports the TOML library

        return switched_off(os.path.join(_folder(os.environ), "settings.json"), "hooksConfig.enabled", by=False)

    def settings(self) -> "list[Setting]":
        return [self.hooks_in(os.path.join(_folder(os.environ), "settings.json"))]


def _folder(env: Env) -> str:
    return os.path.join(env.get("GEMINI_CLI_HOME") or home_of(env), ".gemini")
