"""Edits to TOML that keep the rest as it is written. A path is a list of keys and indexes, as in `json_text`."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from selfid.agents.edits.base import Unparsable
from selfid.agents.edits.json_text import Path, nested


def parse(text: str) -> Any:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise Unparsable(f"it is not TOML: {error}") from None


def parse_object(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Unparsable(f"it is not TOML: {error}") from None


def on_whole_lines(edit: Callable[[str], str], text: str) -> str:
    return edit(text) if text.endswith("\n") else edit(text + "\n").removesuffix("\n")


def least_change(text: str, edited: Any, pattern: str, replacement: str) -> str:
    """One replacement that means the same as the edited document, in which commas and blank lines may have moved."""
    spliced = _first_meaning(edited.unwrap(), _splices(text, pattern, replacement))
    return tomlkit.dumps(edited) if spliced is None else spliced


def add(text: str, path: Path, value: str) -> str:
    """Set a key of a table."""
    return _edit(text, lambda document: _at(document, path[:-1]).update({path[-1]: value}), ())


replace = add


def append(text: str, keys: Sequence[str], item: object) -> str:
    """Put a table at the end of the list that the keys lead to. Unless that list is inline, it ends the file."""

    def change(document: Any) -> None:
        _at(document, keys[:-1]).setdefault(keys[-1], []).append(item)

    return on_whole_lines(lambda whole: _edit(whole, change, [whole + _as_tables([*keys, -1], item)]), text)


def remove(text: str, path: Path) -> str:
    """Take a member out, and with it each container that it leaves empty."""

    def change(document: Any) -> None:
        top = path
        while top[1:] and len(_at(document, top[:-1])) == 1:
            top = top[:-1]
        del _at(document, top[:-1])[top[-1]]

    tables = re.escape(_as_tables(path, _at(parse_object(text), path)))
    return on_whole_lines(lambda whole: _edit(whole, change, _splices(whole, tables, "")), text)


def _edit(text: str, change: Callable[[Any], None], splices: Iterable[str]) -> str:
    """The first splice that makes the change, else tomlkit's text. That is checked too: it misses scattered tables."""
    meaning = parse_object(text)
    change(meaning)
    if (edited := _first_meaning(meaning, splices)) is None:
        document = parse(text)
        with suppress(TOMLKitError, LookupError):
            change(document)
        edited = _first_meaning(meaning, [tomlkit.dumps(document)])
    if edited is None:
        raise Unparsable("its hooks are scattered in a way that selfid cannot edit")
    return edited


def _splices(text: str, pattern: str, replacement: str) -> Iterator[str]:
    return (text[: at.start()] + at.expand(replacement) + text[at.end() :] for at in re.finditer(pattern, text))


def _first_meaning(meaning: object, texts: Iterable[str]) -> str | None:
    for text in texts:
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(text) == meaning:
                return text
    return None


def _at(document: Any, path: Path) -> Any:
    return reduce(getitem, path, document)


def _as_tables(path: Path, value: Any) -> str:
    return "\n" + tomlkit.dumps(nested(path, value))
