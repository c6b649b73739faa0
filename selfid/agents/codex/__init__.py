"""Codex. Its commands run under a shared daemon, so a session is tied to a pane through its client."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from selfid.agents.base import Agent, HookEvents, HookObstacle, Letter, Resumption, Surroundings
from selfid.agents.codex import box, inbox
from selfid.agents.codex.finder import NAME, ThreadFinder, native_program
from selfid.agents.codex.launch import role_of
from selfid.agents.options import Given, Option
from selfid.agents.payloads import specific_output
from selfid.model import Env
from selfid.observed import HIDDEN, Role
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting

ID_VARIABLES = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")


class Codex(Agent):
    name = NAME
    finder = ThreadFinder
    hook_events = HookEvents(session_start="SessionStart", before_tool="PreToolUse")
    prompt_event = "UserPromptSubmit"
    command_tools = "Bash"
    hook_timeout = 10
    after_install = "restart Codex and accept its hook review, which selfid leaves to you"
    paste_placeholder = "[Pasted Content"
    start_up_seconds = 8.0
    profile_variables = ("CODEX_HOME", "CODEX_SQLITE_HOME")
    secret_variables = ("CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL")
    session_variables = (*ID_VARIABLES, "CODEX_TOOL_CALL_ID", "CODEX_VERSION", "CODEX_CI", "CODEX_SANDBOX*")

    @property
    def options(self) -> Mapping[str, Option]:
        from selfid.agents.codex.resuming import OPTIONS  # it imports what reads transcripts

        return OPTIONS

    def role(self, process: Process) -> Role | None:
        return role_of(process)

    def session_under(self, process: Process, env: Env) -> str | None:
        # Hooks get no id of their own. One that they have was inherited from whatever started this process.
        session = next(filter(None, map(env.get, ID_VARIABLES)), None)
        return None if process.env is HIDDEN or session in map(process.env.get, ID_VARIABLES) else session

    def is_subagent(self, session: str, runner: Process, env: Env) -> bool:
        thread = env.get("CODEX_THREAD_ID")
        return thread is not None and thread != env.get("CODEX_SESSION_ID", thread)

    def post(self, letter: Letter, client: Process, around: Surroundings) -> None:
        inbox.post(letter, native_program(client, around))

    def draft(self, screen: str) -> str | None:
        return box.draft_on(screen)

    def hook_variables(self, payload: Mapping[str, object]) -> dict[str, object]:
        return {"CODEX_SESSION_ID": payload.get("session_id"), "CODEX_TOOL_CALL_ID": payload.get("tool_use_id")}

    def hook_reply(self, event: str, context: str | None, tool_input: Mapping[str, object] | None) -> object:
        # Codex takes a new input only with this decision. Its own rules still say whether that leaves the sandbox.
        return specific_output(event, context, tool_input, permissionDecision="allow" if tool_input else "")

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        from selfid.agents.codex.resuming import resumption

        return resumption(session, options, env)

    def settings(self) -> "list[Setting]":
        from selfid.agents.codex import settings  # it imports the TOML library

        return settings.settings(self)

    def misplaced_settings(self) -> "list[Setting]":
        from selfid.agents.codex import settings

        return settings.misplaced_settings(self)

    def allowance(self) -> "list[Setting]":
        from selfid.agents.codex import settings

        return settings.allowance()

    def hook_obstacles(self) -> Iterator[HookObstacle]:
        from selfid.agents.codex import settings

        return settings.hook_obstacles(self)
