"""Parses a well-formed command line. Help and every mistake are left to Typer."""

from selfid.cli.declarations import Argument, Command, Flag, Option, Values


def parse(command: Command, words: list[str]) -> Values | None:
    """The value of each parameter, or None where Typer has something to say."""
    values: Values = {parameter.name: parameter.default for parameter in command.parameters}
    options = {each.flag: each for each in command.parameters if isinstance(each, Option)}
    plain: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            plain += remaining
        elif word == "-" or not word.startswith("-"):
            plain.append(word)
        else:
            flag, equals, attached = word.partition("=")
            option = options.get(flag)
            if option is None or (equals and isinstance(option, Flag)):
                return None
            value = True if isinstance(option, Flag) else attached if equals else next(remaining, None)
            if value is None:
                return None
            values[option.name] = [*values[option.name], value] if option.many else value
    for argument in (each for each in command.parameters if isinstance(each, Argument)):
        if plain:
            values[argument.name], plain = (plain, []) if argument.many else (plain[0], plain[1:])
    is_missing = any(each.required and values[each.name] == each.default for each in command.parameters)
    return None if plain or is_missing else values
