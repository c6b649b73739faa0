"""What an agent's driver offers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Literal

from selfid.decision.facts import Witness
from selfid.model import Env
from selfid.system.processes import Process

if TYPE_CHECKING:
    from selfid.agents.edits import Setting
    from selfid.observe.snapshot import World

# A client holds a conversation, with a screen or headless. A host runs commands for clients elsewhere.
# A background process runs sessions that no pane owns.
Role = Literal["interactive", "headless", "host", "background"]

# Both agents end a dialog or a menu with the way out of it.
WAYS_OUT = ("cancel", "close", "back", "go back", "exit", "quit", "skip")


class Agent:
    name: ClassVar[str]
    paste_placeholder: ClassVar[str]  # what its screen shows in place of a long paste
    after_install: ClassVar[str]

    def role(self, process: Process) -> Role | None:
        """What one of the agent's processes is; None for a helper that is none of these."""
        raise NotImplementedError

    def session_under(self, process: Process, env: Env) -> str | None:
        """The session of a command that has `env` and runs under this client or host."""
        raise NotImplementedError

    def is_subagent(self, env: Env) -> bool:
        return False

    def is_viewer(self, process: Process) -> bool:
        """Whether a client has come to show other processes' sessions, so that a prompt could start a new one."""
        return False

    def shows_dialog(self, screen: str) -> bool:
        """Whether a question is open, which could swallow a paste or take Enter for an answer."""
        last_lines = [line for line in screen.lower().splitlines() if line.strip()][-2:]
        footer = " ".join(word for line in last_lines for word in line.split() if word != "to")
        return any(f"esc {way}" in footer for way in WAYS_OUT)

    def hook_variables(self, payload: Mapping[str, object]) -> dict[str, object]:
        """The variables that a hook lacks, and that the command it announces will have."""
        raise NotImplementedError

    def witness(self, session: str, world: "World", host: Process | None) -> Witness:
        """Which panes show a session. `host` is the agent's shared host, if the caller runs under one."""
        raise NotImplementedError

    def hosted_sessions(self, world: "World") -> Mapping[str, Process]:
        """The sessions that live in a shared host, each with that host."""
        return {}

    def settings(self) -> "list[Setting]":
        """What `selfid install` puts into the agent's files."""
        raise NotImplementedError
