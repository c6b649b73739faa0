"""OpenCode 1 and 2. Commands mostly run under a shared server, so a session is tied to a pane through its client."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from selfid.agents.base import Agent, HookEvents, Letter, NoInbox, Resumption, Surroundings
from selfid.agents.notes import is_noted, read_note
from selfid.agents.opencode.box import draft_on, has_dialog
from selfid.agents.opencode.finder import SessionFinder, api_of, server_of
from selfid.agents.opencode.launch import OPTIONS, NoAnswer, role_of
from selfid.agents.options import Given, as_arguments
from selfid.agents.payloads import specific_output
from selfid.agents.records import set_by
from selfid.model import Env
from selfid.observed import Role
from selfid.system.files import xdg_folder
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting

SESSION = "OPENCODE_SESSION_ID"  # in OpenCode 1 the plugin sets it,
PARENT = "OPENCODE_PARENT_SESSION_ID"  # and this too, which is empty but for a subagent
DEADLINE = 2.0


class Opencode(Agent):
    name = "opencode"
    finder = SessionFinder
    hook_events = HookEvents(session_start="SessionStart", before_tool="BeforeRequest")  # as our script names them
    after_install = "restart its clients, and any server of OpenCode 1"
    paste_placeholder = "[Pasted ~"
    shows_session_at_start = False
    options = OPTIONS
    profile_variables = ("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_PERMISSION")
    secret_variables = ("OPENCODE_PASSWORD", "OPENCODE_SERVER_PASSWORD", "OPENCODE_CONFIG_CONTENT")
    session_variables = ("AGENT", "AI_AGENT", "OPENCODE", "OPENCODE_PID", "OPENCODE_TERMINAL", SESSION, PARENT)

    def role(self, process: Process) -> Role | None:
        return role_of(process)

    def session_under(self, process: Process, env: Env) -> str | None:
        if session := set_by(process, SESSION, env):
            return session
        if env and role_of(process) == "serving":
            return _only_busy_session(process, env.get("PWD", ""))
        note = read_note(process)
        return note.session if note and note.session in note.created else None

    def is_subagent(self, session: str, runner: Process, env: Env) -> bool:
        if PARENT in env or is_noted(session):
            return bool(env.get(PARENT))
        with suppress(NoAnswer):
            root = api_of(runner, DEADLINE).root_of(session)
            return root is not None and root.id != session
        return False

    def post(self, letter: Letter, client: Process, around: Surroundings) -> None:
        from selfid.agents.opencode.inbox import post  # it imports the HTTP library

        if (server := server_of(client, around)) is None:
            raise NoInbox
        post(letter, api_of(server, letter.seconds))

    def draft(self, screen: str) -> str | None:
        return draft_on(screen)

    def shows_dialog(self, screen: str) -> bool:
        return has_dialog(screen)

    def hook_reply(self, event: str, context: str | None, tool_input: Mapping[str, object] | None) -> object:
        return specific_output(event, context, None)

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        return Resumption([*as_arguments(options), "--session", session])

    def settings(self) -> "list[Setting]":
        from selfid.agents.edits import JsonItem, Script  # it imports the TOML library

        folder = os.path.join(xdg_folder("XDG_CONFIG_HOME", "~/.config"), "opencode")
        tui = "./plugins/selfid/tui.js"
        return [
            # OpenCode 2 finds the client's plugin by itself, but at its first start copies this entry into cli.json.
            JsonItem(f"{folder}/tui.json", ("plugin",), tui, "the entry that OpenCode 1 needs"),
            Script(f"{folder}/plugins/selfid.js", self.name, "server.js", "the server's plugin"),
            Script(f"{folder}/plugins/selfid/tui.js", self.name, "tui.js", "the client's plugin", calls_hook=False),
        ]


def _only_busy_session(server: Process, folder: str) -> str | None:
    """OpenCode 1 tells a command nothing. But a command runs in a turn, so where there is one turn it is that one's.

    The server lists only the turns in its own folder, so a command in another may be of a turn that is not listed.
    """
    with suppress(NoAnswer):
        api = api_of(server, DEADLINE)
        busy = api.busy()
        roots = list({root for session in busy if (root := api.root_of(session))})  # busy while their subagents are
        if len(roots) == 1 and f"{os.path.realpath(folder)}/".startswith(os.path.join(roots[0].folder, "")):
            return next((session for session in busy if session != roots[0].id), roots[0].id)
    return None
