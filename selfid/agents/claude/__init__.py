"""Claude Code. Each session's process keeps a row in a registry, which tells its kind and its id."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from selfid.agents import is_named_claude
from selfid.agents.base import Agent, Finder, HookEvents, HookObstacle, Letter, Resumption, Surroundings
from selfid.agents.claude import box, inbox
from selfid.agents.claude.registry import registered_session, registry_row
from selfid.agents.options import Given, Option
from selfid.agents.payloads import specific_output
from selfid.model import Env, State
from selfid.observed import HIDDEN, Role, Witness
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting

BACKGROUND_FLAGS = {"--bg-pty-host", "--bg-spare"}
HOLDS_NO_SESSION = {"agents", "attach", "auth", "daemon", "doctor", "install", "mcp", "plugin", "update"}
STATES: Mapping[str, State] = {"idle": "idle", "busy": "busy", "waiting": "waiting"}


class RegistryFinder(Finder):
    def witness(self, session: str, daemon: Process | None) -> Witness:
        runners = (each for each in self.around.processes_of(Claude.name) if registered_session(each) == session)
        if panes := tuple(pane for process in runners if (pane := self.around.pane_owned_by(process))):
            return Witness("Claude Code's registry gives the session to the client there", panes, "proof")
        return Witness("no Claude Code client in a pane holds that session")

    def state(self, client: Process, title: str | None, session: str | None) -> State | None:
        return STATES.get(str(registry_row(client).get("status")))


class Claude(Agent):
    name = "claude"
    finder = RegistryFinder
    hook_events = HookEvents(session_start="SessionStart", before_tool="PreToolUse")
    prompt_event = "UserPromptSubmit"
    command_tools = "Bash|Monitor|PowerShell"
    hook_timeout = 10
    paste_placeholder = "[Pasted text"
    start_up_seconds = 20.0  # on a busy machine
    profile_variables = (
        *("CLAUDE_CONFIG_DIR", "ANTHROPIC_MODEL", "CLAUDE_CODE_USE_BEDROCK", "AWS_PROFILE", "AWS_REGION"),
        *("CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION", "CLAUDE_CODE_USE_FOUNDRY"),
    )
    secret_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN")
    session_variables = (
        *("CLAUDECODE", "AI_AGENT", "CLAUDE_PID", "CLAUDE_JOB_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE"),
        *("CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_CHILD_*", "CLAUDE_CODE_MESSAGING_*", "CLAUDE_CODE_LAUNCHED_BY_*"),
        *("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_AGENT", "CLAUDE_EFFORT", "CLAUDE_BG_*"),
    )

    @property
    def options(self) -> Mapping[str, Option]:
        from selfid.agents.claude.resuming import OPTIONS  # it imports what reads transcripts

        return OPTIONS

    def role(self, process: Process) -> Role | None:
        arguments = [] if process.arguments is HIDDEN else process.arguments  # the row then tells alone
        if arguments[:2] == ["daemon", "run"] or BACKGROUND_FLAGS.intersection(arguments):
            return "background"
        row = registry_row(process)
        entrypoint = str(row.get("entrypoint"))
        if row.get("kind") == "bg" or entrypoint == "claude-desktop":
            return "background"
        if not row and (HOLDS_NO_SESSION.intersection(arguments[:1]) or not is_named_claude(process)):
            return None
        headless = entrypoint.startswith("sdk") if row else "-p" in arguments or "--print" in arguments
        return "headless" if headless else "interactive"

    def session_under(self, process: Process, env: Env) -> str | None:
        # The row lags behind /resume, so the variable comes first; but only where this process set it.
        if env.get("CLAUDE_PID") == str(process.pid):
            return env.get("CLAUDE_CODE_SESSION_ID")
        return registered_session(process)

    def awaits_its_inbox(self, client: Process) -> bool:
        row = registry_row(client)
        return "version" in row and inbox.SOCKET not in row

    def post(self, letter: Letter, client: Process, around: Surroundings) -> None:
        inbox.post(letter, client, around)

    def draft(self, screen: str) -> str | None:
        return box.draft_on(screen)

    def is_viewer(self, process: Process) -> bool:
        return bool(registry_row(process).get("parkedJobId"))

    def shows_dialog(self, screen: str) -> bool:
        # While there is text in the input box, a dialog waits above it and loses its footer.
        waits = any(line.strip().startswith("Send or clear your message") for line in screen.splitlines())
        return waits or super().shows_dialog(screen)

    def hook_variables(self, payload: Mapping[str, object]) -> dict[str, object]:
        return {"CLAUDE_CODE_SESSION_ID": payload.get("session_id")}

    def hook_reply(self, event: str, context: str | None, tool_input: Mapping[str, object] | None) -> object:
        return specific_output(event, context, tool_input)

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        from selfid.agents.claude.resuming import resumption

        return resumption(session, options, env)

    def settings(self) -> "list[Setting]":
        from selfid.agents.claude import settings  # it imports the TOML library

        return [self.hooks_in(settings.users_file())]

    def allowance(self) -> "list[Setting]":
        from selfid.agents.claude import settings

        return settings.allowance()

    def hook_obstacles(self) -> Iterator[HookObstacle]:
        from selfid.agents.claude import settings

        return settings.hook_obstacles()
