"""Sorts the options that an agent was started with into those that may be stored, and those that may not."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from selfid.observed import HIDDEN, Hidden

Given = Sequence[str]  # an option's name as it was typed, then its values


class Option(NamedTuple):
    """A row of an agent's table, whose key is the option's names, such as "-m --model".

    `keep`: it is stored, and given again. With `if_`, only where that accepts every value; else it is `withheld`.
    `drop`: it chose the first conversation or how that began, or holds a key, and is not given again.
    `prompt`: it holds instructions, which are not stored. The seat comes back without them, and is said to.
    `withheld`: it may hold a token and may limit the agent, so the seat cannot be resumed without the user.
    """

    takes: Literal["nothing", "one", "one or none", "several"]
    fate: Literal["keep", "drop", "prompt", "withheld"] = "keep"
    if_: Callable[[str], bool] | None = None


class Sorted(NamedTuple):
    kept: list[Given]
    prompts: list[str]  # names alone
    withheld: list[str]  # likewise


def sort_options(arguments: Sequence[str], table: Mapping[str, Option]) -> Sorted:
    """Words that belong to no option are left out: they are a prompt, a subcommand or a session's id."""
    found = Sorted([], [], [])
    for name, values, option in _parse(arguments, table, []):
        if option.fate == "withheld" or (option.if_ and not all(map(option.if_, values))):
            found.withheld.append(name)
        elif option.fate == "keep":
            found.kept.append([name, *values])
        elif option.fate == "prompt":
            found.prompts.append(name)
    return found


def split_arguments(arguments: Sequence[str] | Hidden, table: Mapping[str, Option]) -> tuple[set[str], list[str]]:
    """The options' names, and the words that belong to none: a subcommand, or a prompt."""
    words: list[str] = []
    return {name for name, _, _ in _parse([] if arguments is HIDDEN else arguments, table, words)}, words


def as_arguments(options: Sequence[Given]) -> list[str]:
    """A value that begins with a dash is joined to its option, or it would be read as another."""
    joined = (["=".join(given)] if given[1:] and given[1].startswith("-") else given for given in options)
    return [word for words in joined for word in words]


def _parse(
    arguments: Sequence[str], table: Mapping[str, Option], loose: list[str]
) -> Iterator[tuple[str, list[str], Option]]:
    """Words that belong to no option go into `loose`. What follows an option that the table lacks is its own."""
    by_name = {name: option for names, option in table.items() for name in names.split()}
    words = list(takewhile(lambda word: word != "--", arguments))
    while words:
        word = words.pop(0)
        if not word.startswith("-"):
            loose.append(word)
            continue
        name, values = _name_and_value(word)
        following = list(takewhile(lambda each: not each.startswith("-"), words))
        # An option that the table lacks is harmless by itself. What follows it could be anything.
        option = by_name.get(name) or Option("one or none", "withheld" if values or following else "keep")
        if option.takes == "nothing" and values:  # letters run together, or a value that is not understood
            option = Option("nothing", "withheld")
        elif not values:
            taken = {"nothing": [], "one": words[:1], "one or none": following[:1], "several": following}
            values = taken[option.takes]
            del words[: len(values)]
        yield name, values, option


def _name_and_value(word: str) -> tuple[str, list[str]]:
    """Parts `--model=x` and `-mx`."""
    if word.startswith("--"):
        name, equals, value = word.partition("=")
        return name.split()[0], [value] if equals or " " in name else []
    return word[:2], [word[2:].removeprefix("=")] if word[2:] else []
