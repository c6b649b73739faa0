"""Runs the command that the words ask for. Importing Typer takes longer than a whole `whoami`, so it comes second."""

from collections.abc import Callable
from functools import partial

from selfid.cli.declarations import Command, Values
from selfid.cli.output import Output
from selfid.cli.quick_parser import parse
from selfid.cli.verbs import VERBS, declaration
from selfid.errors import SelfidError, unforeseen


def dispatch(words: list[str]) -> int:
    if words[:1] == ["confined"]:  # no command of its own: it goes before one that has been let out of a sandbox
        from selfid.commands.confined import enter

        return _reporting_failures(lambda: dispatch(enter(words[1:])), Output())
    if words and words[0] in VERBS:
        command = declaration(words[0])
        words = [command.name, *command.prepare(words[1:])]
        if (values := parse(command, words[1:])) is not None:
            return run(command, values)

    from selfid.cli import typer_app

    asks_for_json = "--json" in words[: [*words, "--"].index("--")]
    return _reporting_failures(partial(typer_app.parse_and_run, words, run), Output(as_json=asks_for_json))


def run(command: Command, values: Values) -> int:
    output = Output(as_json=values.pop("as_json", False), field=values.pop("field", None))
    return _reporting_failures(partial(command.run, output, **values), output)


def _reporting_failures(action: Callable[[], int], output: Output) -> int:
    try:
        return action()
    except SelfidError as error:
        return output.fail(error)
    except BrokenPipeError:
        raise
    except OSError as error:
        return output.fail(unforeseen(error))
