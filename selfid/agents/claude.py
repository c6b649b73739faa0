"""Claude Code. Each session's process keeps a row in a registry, which tells its kind and its id."""

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from selfid.agents import is_named_claude
from selfid.agents.base import Agent, Role
from selfid.decision.facts import Witness
from selfid.model import Env
from selfid.names import is_session_id
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting
    from selfid.observe.snapshot import World

BACKGROUND_FLAGS = {"--bg-pty-host", "--bg-spare"}
HOLDS_NO_SESSION = {"agents", "attach", "auth", "daemon", "doctor", "install", "mcp", "plugin", "update"}
MAX_ROW_BYTES = 65_536


class Claude(Agent):
    name = "claude"
    paste_placeholder = "[Pasted text"
    after_install = "sessions that are already running take the hooks up when they restart"

    def role(self, process: Process) -> Role | None:
        arguments = process.command[1]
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
        row = registry_row(process)
        session = row.get("sessionId")
        # A parked client still has the id of the session that it sent to the background; a spare's is nobody's yet.
        return str(session) if is_session_id(session) and not (row.get("parkedJobId") or row.get("spare")) else None

    def is_viewer(self, process: Process) -> bool:
        return bool(registry_row(process).get("parkedJobId"))

    def shows_dialog(self, screen: str) -> bool:
        # While there is text in the input box, a dialog waits above it and loses its footer.
        waits = any(line.strip().startswith("Send or clear your message") for line in screen.splitlines())
        return waits or super().shows_dialog(screen)

    def hook_variables(self, payload: Mapping[str, object]) -> dict[str, object]:
        return {"CLAUDE_CODE_SESSION_ID": payload.get("session_id")}

    def witness(self, session: str, world: "World", host: Process | None) -> Witness:
        runners = (process for process in world.processes_of(self.name) if self.session_under(process, {}) == session)
        if panes := tuple(pane for process in runners if (pane := world.pane_owned_by(process))):
            return Witness("Claude Code's registry gives the session to the client there", panes, "proof")
        return Witness("no Claude Code client in a pane holds that session")

    def settings(self) -> "list[Setting]":
        from selfid.agents.edits import Hooks

        return [Hooks(os.path.join(_folder(os.environ), "settings.json"), self.name)]


def _folder(env: Env) -> str:
    return env.get("CLAUDE_CONFIG_DIR") or os.path.join(env.get("HOME") or os.path.expanduser("~"), ".claude")


def registry_row(process: Process) -> Mapping[str, object]:
    """The process's own row, or an empty one. A killed session leaves its row for the pid's next holder."""
    path = os.path.join(_folder(process.env or os.environ), "sessions", f"{process.pid}.json")
    for _ in range(2):  # it is rewritten in place, so one read can catch it half done
        try:
            with open(path, "rb") as file:
                row = json.loads(file.read(MAX_ROW_BYTES))
        except OSError:
            break
        except (ValueError, RecursionError):
            continue
        return row if isinstance(row, dict) and _describes(row, process) else {}
    return {}


def _describes(row: Mapping[str, object], process: Process) -> bool:
    if row.get("pid") != process.pid:
        return False
    ticks, written = str(row.get("procStart")), row.get("startedAt")
    if ticks.isascii() and ticks.isdigit():  # Linux: clock ticks since boot
        return len(ticks) < 20 and abs(int(ticks) * 100 / os.sysconf("SC_CLK_TCK") - process.id.started) < 1
    return isinstance(written, int | float) and written >= (process.created - 1) * 1000
