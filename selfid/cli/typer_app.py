"""Builds a Typer app from the declarations, for help and usage errors."""

import inspect
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from selfid.cli.declarations import Command, Flag, Option, Parameter, Values
from selfid.cli.verbs import VERBS, declaration
from selfid.errors import UsageError
from selfid.version import VERSION_LINE

Runner = Callable[[Command, Values], int]


class _GroupedHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for group, commands in groupby(map(declaration, self.commands), lambda command: command.group):
            if group:
                with formatter.section(group):
                    formatter.write_dl([(command.name, command.summary) for command in commands])


class _UntypedHelp(TyperCommand):
    """Typer's own shows a Python type after each argument's name."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = declaration(str(self.name)).parameters
        if arguments := [(each.metavar, each.help) for each in parameters if not isinstance(each, Option)]:
            with formatter.section("Arguments"):
                formatter.write_dl(arguments)
        super().format_options(ctx, formatter)


def parse_and_run(words: list[str], run: Runner) -> int:
    named = words[:1] if words and words[0] in VERBS else []
    app = build(map(declaration, named or VERBS), run)
    try:
        return int(app(words or ["--help"], prog_name="selfid", standalone_mode=False) or 0)
    except typer.TyperException as error:
        message = " ".join(error.format_message().split()).rstrip(".")
        help_line = " ".join(["selfid", *named, "--help"])
        raise UsageError(f"{message[:1].lower()}{message[1:]}; see `{help_line}`") from None


def build(commands: Iterable[Command], run: Runner) -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedHelp,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich's help shows each flag as taking a <bool>
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_selfid)
    for command in commands:
        register = app.command(
            command.name,
            cls=_UntypedHelp,
            help=command.summary,
            epilog=f"\b\nExample: {command.example}",  # a paragraph that begins with \b is not wrapped
            hidden=command.group is None,
        )
        register(_as_function(command, run))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(VERSION_LINE)
        raise typer.Exit


def _selfid(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Which pane am I in? Checked against live evidence, for coding agents and their scripts."""


def _as_function(command: Command, run: Runner) -> Callable[..., int]:
    """Typer reads a command's parameters from a function's signature."""

    def function(**given: Any) -> int:
        values = {each.name: each.default if given[each.name] is None else given[each.name] for each in parameters}
        return run(command, values)

    parameters = command.parameters
    function.__signature__ = inspect.Signature([*map(_in_signature, parameters)])  # type: ignore[attr-defined]
    return function


def _in_signature(parameter: Parameter) -> inspect.Parameter:
    default = ... if parameter.required else None
    if isinstance(parameter, Flag):
        described = typer.Option(False, parameter.flag, help=parameter.help)
    elif isinstance(parameter, Option):
        described = typer.Option(default, parameter.flag, metavar=parameter.metavar, help=parameter.help)
    else:
        described = typer.Argument(default, metavar=parameter.metavar, hidden=True)
    kind = bool if isinstance(parameter, Flag) else list[str] if parameter.many else str
    return inspect.Parameter(parameter.name, inspect.Parameter.KEYWORD_ONLY, default=described, annotation=kind)
