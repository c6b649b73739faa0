"""What an agent's driver offers, and what it may ask in return."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

from selfid.agents.options import Given, Option, as_arguments
from selfid.errors import NotResumable
from selfid.model import Env, PaneRef, State
from selfid.observed import Client, Hidden, Pane, Role, Witness
from selfid.system.processes import Process, ProcessTable

if TYPE_CHECKING:
    from selfid.agents.edits import Hooks, Setting


class Surroundings(Protocol):
    """The processes and panes of one moment."""

    processes: ProcessTable
    deadline: float  # seconds for one call to the agent's daemon

    def panes(self) -> list[Pane]: ...
    def clients_in(self, panes: Iterable[Pane]) -> Mapping[PaneRef, Client[Process]]: ...
    def processes_of(self, agent: str) -> list[Process]: ...
    def pane_owned_by(self, process: Process) -> PaneRef | None: ...


class Finder:
    """Finds one agent's sessions at one moment. It may keep what it reads, and never waits or retries."""

    def __init__(self, around: Surroundings) -> None:
        self.around = around

    def witness(self, session: str, daemon: Process | None) -> Witness:
        """Which panes show a session. `daemon` is the agent's daemon, if the caller runs under one."""
        return Witness("this agent does not tell which pane shows a session")

    def hosted_sessions(self) -> Mapping[str, Process]:
        """The sessions that live in a daemon, each with that daemon."""
        return {}

    def candidates(self, panes: Collection[Pane], suggested: Collection[str]) -> Collection[str]:
        """The sessions that the clients in these panes could be showing."""
        return {*self.hosted_sessions(), *suggested}

    def session_held_by(self, client: Process, title: str | None) -> str | None:
        """The session that a client is seen to hold. It is asked only where nothing cheaper tells."""
        return None

    def clients_of(self, session: str) -> list[Process]:
        """The clients that may have a session which `session_under` does not tell, in a pane or not."""
        return []

    def state(self, client: Process, title: str | None, session: str | None) -> State | None:
        """What a running client is doing, from what can be read without touching it; None where nothing tells."""
        return None


class Resumption(NamedTuple):
    arguments: list[str]  # after the program
    folder: str | None = None  # that the saved conversation belongs to, where it tells
    is_new: bool = False  # the session never had a prompt, so there is no conversation to open

    @classmethod
    def by_id(cls, session: str, options: Sequence[Given], *, is_saved: bool) -> "Resumption":
        """For the agents that open a saved session with --resume, and begin one under a given id with --session-id."""
        return cls([*as_arguments(options), "--resume" if is_saved else "--session-id", session], is_new=not is_saved)


class Letter(NamedTuple):
    session: str
    text: str  # with its header
    seconds: float  # for the agent to confirm it


class NoInbox(Exception):
    """This agent, or this version of it, has no inbox. Nothing was sent, so the keyboard may be tried."""


class HookEvents(NamedTuple):
    """An agent's names for the two moments at which selfid's hook runs.

    The end of a session is not one of them: it can be announced after the next session's start, and would undo it.
    """

    session_start: str
    before_tool: str


class HookObstacle(NamedTuple):
    detail: str  # the cause, then the cure
    is_certain: bool = True


class Agent:
    name: ClassVar[str]
    finder: ClassVar[type[Finder]] = Finder
    hook_events: ClassVar[HookEvents]
    prompt_event: ClassVar[str | None] = None  # at which the hook can tell it of a new seat, before it acts
    command_tools: ClassVar[str | None] = None  # the matcher that spares its other tools the hook
    hook_timeout: ClassVar[int]  # ten seconds, in the unit of the agent's settings
    event_field: ClassVar[str] = "hook_event_name"  # of a hook's payload
    after_install: ClassVar[str] = "sessions that are already running take the hooks up when they restart"
    paste_placeholder: ClassVar[str] = ""  # the start of what its box shows for a long paste, which ends in "]"
    pause_before_enter: ClassVar[float] = 0.0  # seconds after a paste, in which it would take Enter for a new line
    start_up_seconds: ClassVar[float] = 0.0  # how long a sender waits for a new client's session and inbox
    shows_session_at_start: ClassVar[bool] = True  # with no hook and no prompt, so that `spawn` can wait for it
    ways_out: ClassVar[tuple[str, ...]] = ("cancel", "close", "back", "go back", "exit", "quit", "skip")
    profile_variables: ClassVar[tuple[str, ...]] = ()  # they choose its settings and account, and are stored
    secret_variables: ClassVar[tuple[str, ...]] = ()  # its keys, and where it sends them; only their names are stored
    session_variables: ClassVar[tuple[str, ...]] = ()  # patterns, such as "X_*", of what it sets for its commands

    @property
    def options(self) -> Mapping[str, Option]:
        """Those of its command line."""
        return {}

    def role(self, process: Process) -> Role | None:
        """What one of the agent's processes is; None for one that holds no session."""
        raise NotImplementedError

    def session_under(self, process: Process, env: Env) -> str | None:
        """The session of a command that has `env` and runs under this client or daemon."""
        raise NotImplementedError

    def is_subagent(self, session: str, runner: Process, env: Env) -> bool:
        """Whether that command is a subagent's. `runner` is the nearest of the agent's processes above it."""
        return False

    def remember(self, client: Process, session: str, payload: Mapping[str, object]) -> None:
        """Keep what a hook was told, if `session_under` has no other way to learn it."""

    def arguments_of(self, client: Process) -> list[str] | Hidden:
        """Those that it was started with."""
        return client.arguments

    def awaits_its_inbox(self, client: Process) -> bool:
        """Whether a client that has a session may yet open its inbox."""
        return False

    def post(self, letter: Letter, client: Process, around: Surroundings) -> None:
        """Put a letter into its session's inbox, and return once the agent has confirmed that it holds it.

        Raises NoInbox, or Undelivered where the letter was held back, refused or not confirmed.
        """
        raise NoInbox

    def draft(self, screen: str) -> str | None:
        """The text in its input box: empty if there is none, and None unless the box is in its ordinary mode."""
        return None

    def as_pasted(self, text: str) -> str:
        """The text in a form that its box takes as text. Raises Undelivered if there is none."""
        return text

    def is_viewer(self, process: Process) -> bool:
        """Whether a client now shows other processes' sessions, so that a prompt could start a new one."""
        return False

    def shows_dialog(self, screen: str) -> bool:
        """Whether a question is open. Its footer names the way out, as in "esc to cancel"."""
        last_lines = [line for line in screen.lower().splitlines() if line.strip()][-2:]
        footer = " ".join(word for line in last_lines for word in line.split() if word != "to")
        return any(f"esc {way}" in footer for way in self.ways_out)

    def hook_variables(self, payload: Mapping[str, object]) -> dict[str, object]:
        """The variables that a hook lacks, and that the command it announces will have."""
        return {}

    def hook_reply(self, event: str, context: str | None, tool_input: Mapping[str, object] | None) -> object:
        """What the hook prints, as JSON, to give the model `context` or the tool another input; None for nothing."""
        return None

    def resumption(self, session: str, options: Sequence[Given], env: Env) -> Resumption:
        """How to open a session again with the options that were kept, and with no wider permissions than it had.

        `env` has the session's profile. Raises NotResumable.
        """
        raise NotResumable(f"selfid does not know how {self.name} resumes a session")

    def settings(self) -> "list[Setting]":
        """What `selfid install` puts into the agent's files."""
        raise NotImplementedError

    def settings_folder(self) -> str:
        """It exists once the agent has been used."""
        return os.path.dirname(self.settings()[0].path)

    def hooks_in(self, path: str) -> "Hooks":
        """Its hooks, as a setting."""
        from selfid.agents.edits import Hooks  # it imports the TOML library

        return Hooks(
            path,
            self.name,
            events=self.hook_events,
            timeout=self.hook_timeout,
            optional_events=(self.prompt_event,) if self.prompt_event else (),
            matchers={self.hook_events.before_tool: self.command_tools} if self.command_tools else {},
        )

    def misplaced_settings(self) -> "list[Setting]":
        """What `install` takes out, since it now belongs in another file."""
        return []

    def allowance(self) -> "list[Setting]":
        """What `install --allow-send` adds, to let the confined command out of its sandbox."""
        return []

    def hook_obstacles(self) -> Iterator[HookObstacle]:
        """What keeps the installed hooks from running."""
        yield from ()
