"""Qwen Code. Its commands are told their session, and each client registers its own."""

import os
from collections.abc import Iterator, Mapping, Sequence
from glob import escape, glob
from typing import TYPE_CHECKING

from selfid.agents.base import Agent, HookEvents, HookObstacle, Letter, Resumption, Surroundings
from selfid.agents.boxes import framed_text
from selfid.agents.options import Given, Option, split_arguments
from selfid.agents.payloads import specific_output
from selfid.agents.qwen.inbox import post
from selfid.agents.qwen.registry import home_folder, registry_row
from selfid.agents.records import RecordFinder, set_by
from selfid.model import Env, State
from selfid.observed import Role
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting

SERVERS = {"serve", "channel"}
HOLDS_NO_SESSION = {"auth", "board", "extensions", "hooks", "mcp", "sandbox", "sessions", "update"}
HEADLESS = {"-p", "--prompt", "--acp"}
STATES: dict[str, State] = {"Q": "idle", "◐": "busy", "✳": "waiting"}  # the title begins with one
SIGNS = (">", "*")  # the second with --yolo
SHOWN_WHEN_EMPTY = "Type your message or @path/to/file"
OPTIONS = {
    "-m --model --fallback-model --approval-mode --auth-type --output-style -o --output-format": Option("one"),
    "--include-directories --add-dir -e --extensions --sandbox-image --input-format": Option("one"),
    "--allowed-tools --exclude-tools --core-tools --allowed-mcp-server-names --max-session-turns": Option("one"),
    "-y --yolo -s --sandbox -d --debug --bare --safe-mode --screen-reader": Option("nothing"),
    "--mcp-config": Option("one", if_=lambda value: not value.lstrip().startswith("{")),
    "--system-prompt --append-system-prompt": Option("one", "prompt"),
    "-p --prompt -i --prompt-interactive --session-id --openai-api-key": Option("one", "drop"),
    "-r --resume --worktree": Option("one or none", "drop"),
    "-c --continue --fork-session": Option("nothing", "drop"),
}


class QwenFinder(RecordFinder):
    agent = "qwen"

    def state(self, client: Process, title: str | None, session: str | None) -> State | None:
        return STATES.get(title[:1]) if title and "Qwen - " in title else None


class Qwen(Agent):
    name = "qwen"
    finder = QwenFinder
    # It takes context for the model only after a tool, and there is no ticket that would have to come before.
    hook_events = HookEvents(session_start="SessionStart", before_tool="PostToolUse")
    prompt_event = "UserPromptSubmit"
    command_tools = "run_shell_command"
    hook_timeout = 10
    paste_placeholder = "[Pasted Content"
    start_up_seconds = 10
    options = OPTIONS
    profile_variables = ("QWEN_HOME", "QWEN_SANDBOX", "OPENAI_MODEL")
    secret_variables = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "DASHSCOPE_API_KEY")
    session_variables = ("QWEN_CODE", "QWEN_CODE_*")

    def role(self, process: Process) -> Role | None:
        options, words = split_arguments(process.arguments, OPTIONS)
        if SERVERS.intersection(words[:1]):
            return "daemon"
        if HOLDS_NO_SESSION.intersection(words[:1]):
            return None
        is_one_shot = words and options.isdisjoint({"-i", "--prompt-interactive"})
        return "headless" if is_one_shot or HEADLESS & options else "interactive"

    def session_under(self, process: Process, env: Env) -> str | None:
        return set_by(process, "QWEN_CODE_SESSION_ID", env) or registry_row(process).get("sessionId")

    def is_subagent(self, session: str, runner: Process, env: Env) -> bool:
        return bool(env.get("QWEN_CODE_AGENT_ID"))

    def post(self, letter: Letter, client: Process, around: Surroundings) -> None:
        post(letter, client)

    def draft(self, screen: str) -> str | None:
        text = framed_text(screen, SIGNS, max_footer=8)  # it lists its subagents there
        return "" if text == SHOWN_WHEN_EMPTY else text

    def hook_reply(self, event: str, context: str | None, tool_input: Mapping[str, object] | None) -> object:
        return specific_output(event, context, None)

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        saved = glob(os.path.join(escape(home_folder(env)), "projects", "*", "chats", f"{session}.jsonl"))
        return Resumption.by_id(session, options, is_saved=bool(saved))

    def hook_obstacles(self) -> Iterator[HookObstacle]:
        from selfid.agents.switches import switched_off  # it imports the TOML library

        return switched_off(os.path.join(home_folder(os.environ), "settings.json"), "disableAllHooks", by=True)

    def settings(self) -> "list[Setting]":
        return [self.hooks_in(os.path.join(home_folder(os.environ), "settings.json"))]
