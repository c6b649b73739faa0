"""The parts from which a command is declared. Both parsers, the help and the completion follow from them."""

from collections.abc import Callable, Sequence
from typing import Any

Values = dict[str, Any]  # by parameter's name

SEATS, SPAWN_SCRIPTS, OPERATORS, SETUP = "Seats", "Spawn scripts", "Operators", "Set-up"  # the groups of the help


class Parameter:
    """`many` collects a list: all the remaining arguments, or each use of an option."""

    def __init__(
        self, name: str, help: str, *, metavar: str | None = None, required: bool = False, many: bool = False
    ) -> None:
        self.name = name  # of the command function's parameter
        self.help = help
        self.metavar = metavar or name.upper()
        self.required = required
        self.many = many

    @property
    def default(self) -> object:
        return [] if self.many else None


class Argument(Parameter):
    """A word that is known by its place."""


class Option(Parameter):
    """`--name VALUE`."""

    def __init__(
        self, flag: str, metavar: str, help: str, *, name: str = "", required: bool = False, many: bool = False
    ) -> None:
        super().__init__(name or flag[2:].replace("-", "_"), help, metavar=metavar, required=required, many=many)
        self.flag = flag


class Flag(Option):
    """`--name`, with no value."""

    def __init__(self, flag: str, help: str, *, name: str = "") -> None:
        super().__init__(flag, "", help, name=name)

    @property
    def default(self) -> object:
        return False


class Command:
    """`run` gets an `Output`, then the parameters by name, and returns the exit code.

    `prepare` may rewrite the words before either parser sees them. A command with no `group` is left out of the help.
    """

    def __init__(
        self,
        name: str,
        run: Callable[..., int],
        summary: str,
        *,
        group: str | None,
        example: str,
        parameters: Sequence[Parameter] = (),
        prepare: Callable[[list[str]], list[str]] = list,
    ) -> None:
        self.name = name
        self.run = run
        self.summary = summary
        self.group = group
        self.example = example
        self.parameters = parameters
        self.prepare = prepare


SEAT = Argument("seat", "A seat's name, as team:agent.", required=True)
FORCE = Flag("--force", "Take the pane or the seat from whoever holds it.")
DRY_RUN = Flag("--dry-run", "Only list the changes.")
HOST = Option("--host", "NAME", "Act on this host of the config.")
ALL_HOSTS = Flag("--all-hosts", "Act on this host and on every host of the config.")
# These two make the command's `Output`, and do not reach its function.
REPORTS = (
    Flag("--json", "Print one JSON object.", name="as_json"),
    Option("--field", "NAME", "Print one field of the JSON, such as pane.id."),
)
