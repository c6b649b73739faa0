"""Codex. Its commands run under a shared app-server, so a session is tied to a pane through its client."""

import os
import time
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

from selfid.agents.base import Agent, Role
from selfid.agents.codex.titles import thread_id_in
from selfid.decision.facts import Pane, Witness
from selfid.model import Env
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting
    from selfid.observe.snapshot import World

TAKES_A_VALUE = {
    *("-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-C", "--cd", "-i", "--image"),
    *("-a", "--ask-for-approval", "--add-dir", "--enable", "--disable", "--remote", "--local-provider"),
}
HEADLESS = {"exec", "e", "review", "mcp-server"}
HOLDS_NO_SESSION = {"login", "logout", "mcp", "completion", "sandbox", "debug", "apply", "features", "help"}
DEFAULT_TITLE = ["activity", "thread-name", "project-name"]
# A title follows its thread a moment late, so a caller that finds no single pane looks again.
PAUSES = (0.05, 0.15, 0.3)


class Codex(Agent):
    name = "codex"
    paste_placeholder = "[Pasted Content"
    after_install = "restart Codex and accept its hook review, which selfid leaves to you"

    def role(self, process: Process) -> Role | None:
        if not process.argv:  # hidden, as in macOS's sandbox: taking a host for a client gives a wrong pane
            return "host"
        words = _positionals(process.command[1])
        first = words[0] if words else ""
        if first in HEADLESS:
            return "headless"
        if "app-server" in words and first not in ("resume", "fork"):
            return "host"
        return None if first in HOLDS_NO_SESSION else "interactive"

    def session_under(self, process: Process, env: Env) -> str | None:
        session = env.get("CODEX_SESSION_ID") or env.get("CODEX_THREAD_ID")
        # Hooks get no id of their own, only what the process itself was started with.
        inherited = (process.env.get("CODEX_SESSION_ID"), process.env.get("CODEX_THREAD_ID"))
        return None if session in inherited else session

    def is_subagent(self, env: Env) -> bool:
        thread = env.get("CODEX_THREAD_ID")
        return thread is not None and thread != env.get("CODEX_SESSION_ID", thread)

    def hook_variables(self, payload: Mapping[str, object]) -> dict[str, object]:
        return {"CODEX_SESSION_ID": payload.get("session_id"), "CODEX_TOOL_CALL_ID": payload.get("tool_use_id")}

    def witness(self, session: str, world: "World", host: Process | None) -> Witness:
        witness, may_settle = self._look(session, world, host)
        if not witness.panes and world.add_running_servers():
            witness, may_settle = self._look(session, world, host)
        # From outside, many threads are asked about that nobody shows, so they share one second look.
        for pause in PAUSES if host else world.note("pauses left", PAUSES[:1]):
            if len(witness.panes) == 1 or not may_settle:
                break
            time.sleep(pause)
            world.forget_panes()
            world.note("pauses left", ())
            witness, may_settle = self._look(session, world, host)
        return witness

    def _look(self, session: str, world: "World", host: Process | None) -> tuple[Witness, bool]:
        titled = {pane.ref: (pane, shown) for pane in world.panes() if (shown := thread_id_in(pane.title))}
        ours = [pane for pane, shown in titled.values() if session.startswith(shown)]
        others = frozenset(titled) - {pane.ref for pane in ours}
        # A killed client leaves its title behind.
        if panes := tuple(pane.ref for pane in ours if has_screen_client(pane, world)):
            where = "the title of a live client" if len(panes) == 1 else f"the titles of {len(panes)} live clients"
            return Witness(f"the thread's id is in {where}", panes, "proof", others), False

        from selfid.agents.codex.lookup import ask_hosts

        hosts = [host] if host else self._hosts(world)
        witness, may_settle = ask_hosts(session, world, hosts, without=set(titled))
        return witness._replace(others=others | witness.others), may_settle or bool(host and others)

    def _hosts(self, world: "World") -> list[Process]:
        return [process for process in world.processes_of(self.name) if self.role(process) == "host"]

    def hosted_sessions(self, world: "World") -> Mapping[str, Process]:
        from selfid.agents.codex.lookup import loaded_threads

        return loaded_threads(world, self._hosts(world))

    def settings(self) -> "list[Setting]":
        from selfid.agents.edits import Hooks, ListItem

        folder = home_folder(os.environ)
        return [
            Hooks(os.path.join(folder, "hooks.json"), self.name),
            ListItem(os.path.join(folder, "config.toml"), "tui", "terminal_title", "thread-id", DEFAULT_TITLE),
        ]


def home_folder(env: Env) -> str:
    return env.get("CODEX_HOME") or os.path.join(env.get("HOME") or os.path.expanduser("~"), ".codex")


def has_screen_client(pane: Pane, world: "World") -> bool:
    client = world.client_in(pane)
    return client is not None and client.agent == Codex.name and not client.headless


def _positionals(arguments: list[str]) -> list[str]:
    pairs = pairwise(["", *arguments])
    return [word for before, word in pairs if not word.startswith("-") and before not in TAKES_A_VALUE]
