"""pi. It is one process, which erases its arguments. Its hooks are extensions."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from selfid.agents import home_of
from selfid.agents.base import Agent, HookEvents, Resumption
from selfid.agents.boxes import framed_text
from selfid.agents.notes import Note, noted_session, read_note, write_note
from selfid.agents.options import Given, Option, as_arguments
from selfid.agents.payloads import specific_output
from selfid.agents.records import RecordFinder, set_by
from selfid.model import Env
from selfid.observed import HIDDEN, Hidden, Role
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting

# Short options of several letters, such as -nt, are left out. They would be read as -n, and so are withheld.
OPTIONS = {
    "--provider --model --models --thinking --name --session-dir --agent-dir --tui-mode": Option("one"),
    "-t --tools --exclude-tools -e --extension --skill --prompt-template --theme --use-theme": Option("one"),
    "--no-tools --no-builtin-tools --no-extensions --no-mcp --no-skills --no-context-files": Option("nothing"),
    "-a --approve --no-approve --offline --verbose": Option("nothing"),
    "--system-prompt --append-system-prompt": Option("one", "prompt"),
    "--session --session-id --fork --api-key": Option("one", "drop"),
    "-c --continue -r --resume": Option("nothing", "drop"),
}


class PiFinder(RecordFinder):
    agent = "pi"


class Pi(Agent):
    name = "pi"
    finder = PiFinder
    hook_events = HookEvents(session_start="SessionStart", before_tool="BeforeRequest")  # as our script names them
    after_install = "type /reload in sessions that are already running"
    paste_placeholder = "[paste #"
    shows_session_at_start = False
    options = OPTIONS
    profile_variables = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR", "PI_OFFLINE")
    session_variables = ("AI_AGENT", "PI_CODING_AGENT", "PI_SESSION_*", "PI_PROVIDER", "PI_MODEL", "PI_REASONING_LEVEL")

    def role(self, process: Process) -> Role | None:
        has_a_screen = process.tty and (process.stopped or process.in_foreground is not False)
        return "interactive" if has_a_screen else "headless"

    def session_under(self, process: Process, env: Env) -> str | None:
        return set_by(process, "PI_SESSION_ID", env) or noted_session(process)

    def remember(self, client: Process, session: str, payload: Mapping[str, object]) -> None:
        write_note(client, Note(session, is_bare=payload.get("is_bare") is True))

    def draft(self, screen: str) -> str | None:
        return framed_text(screen, ("",), max_footer=4)  # its dialogs are drawn in the frame, and so count as a draft

    def arguments_of(self, client: Process) -> list[str] | Hidden:
        note = read_note(client)
        return [] if note and note.is_bare else HIDDEN

    def hook_reply(self, event: str, context: str | None, tool_input: Mapping[str, object] | None) -> object:
        return specific_output(event, context, None)

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        return Resumption([*as_arguments(options), "--session-id", session])  # it makes one that was never saved

    def settings_folder(self) -> str:
        return os.environ.get("PI_CODING_AGENT_DIR") or os.path.join(home_of(os.environ), ".pi/agent")

    def settings(self) -> "list[Setting]":
        from selfid.agents.edits import Script  # it imports the TOML library

        path = os.path.join(self.settings_folder(), "extensions/selfid.js")
        return [Script(path, self.name, "extension.js", "the extension")]
