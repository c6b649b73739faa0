"""Codex. Its commands run under a shared daemon, so a session is tied to a pane through its client."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from selfid.agents.base import Agent, HookEvents, Letter, Resumption, Surroundings
from selfid.agents.codex import box, inbox
from selfid.agents.codex.finder import NAME, ThreadFinder, native_program
from selfid.agents.codex.launch import home_folder, role_of
from selfid.agents.codex.resuming import OPTIONS, resumption
from selfid.agents.options import Given
from selfid.model import Env
from selfid.observed import HIDDEN, Role
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting

DEFAULT_TITLE = ["activity", "thread-name", "project-name"]
ID_VARIABLES = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")


class Codex(Agent):
    name = NAME
    finder = ThreadFinder
    hook_events = HookEvents(session_start="SessionStart", before_tool="PreToolUse")
    hook_timeout = 10
    after_install = "restart Codex and accept its hook review, which selfid leaves to you"
    paste_placeholder = "[Pasted Content"
    start_up_seconds = 8.0
    options = OPTIONS
    profile_variables = ("CODEX_HOME", "CODEX_SQLITE_HOME")
    secret_variables = ("CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL")
    session_variables = (*ID_VARIABLES, "CODEX_TOOL_CALL_ID", "CODEX_VERSION", "CODEX_CI", "CODEX_SANDBOX*")

    def role(self, process: Process) -> Role | None:
        return role_of(process)

    def session_under(self, process: Process, env: Env) -> str | None:
        # Hooks get no id of their own. One that they have was inherited from whatever started this process.
        session = next(filter(None, map(env.get, ID_VARIABLES)), None)
        return None if process.env is HIDDEN or session in map(process.env.get, ID_VARIABLES) else session

    def is_subagent(self, env: Env) -> bool:
        thread = env.get("CODEX_THREAD_ID")
        return thread is not None and thread != env.get("CODEX_SESSION_ID", thread)

    def post(self, letter: Letter, client: Process, around: Surroundings) -> None:
        inbox.post(letter, native_program(client, around))

    def draft(self, screen: str) -> str | None:
        return box.draft_on(screen)

    def hook_variables(self, payload: Mapping[str, object]) -> dict[str, object]:
        return {"CODEX_SESSION_ID": payload.get("session_id"), "CODEX_TOOL_CALL_ID": payload.get("tool_use_id")}

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        return resumption(session, options, env)

    def settings(self) -> "list[Setting]":
        from selfid.agents.edits import Hooks, ListItem  # they import the TOML library

        folder = home_folder(os.environ)
        return [
            Hooks(os.path.join(folder, "hooks.json"), self.name, events=self.hook_events, timeout=self.hook_timeout),
            ListItem(
                os.path.join(folder, "config.toml"),
                table="tui",
                key="terminal_title",
                item="thread-id",
                default=DEFAULT_TITLE,
            ),
        ]
