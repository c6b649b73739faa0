"""Edits to valid JSON that leave every other character as it was. A path is a list of keys and indexes."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from selfid.agents.edits.base import Unparsable

Path = Sequence[str | int]

# What goes into a container that was empty follows its bracket after one space. That tells the container from
# those made here, so that it is kept when it is emptied again.
WAS_EMPTY = " "

_decode = json.JSONDecoder().raw_decode
_SPACE, _PUNCTUATION = re.compile(r"\s*"), re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str | int
    lead: int  # where the space before it starts
    start: int
    value: int
    end: int


def parse_object(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        comment = " (JSON has no comments)" if text[error.pos : error.pos + 1] in ("/", "#") else ""
        raise Unparsable(f"line {error.lineno} is not JSON: {error.msg}{comment}") from None
    if not isinstance(document, dict):
        raise Unparsable("it is not a JSON object")
    return document


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _members(text: str, bracket: int) -> list[_Member]:
    members: list[_Member] = []
    end = bracket + 1
    while text[start := _skip(_PUNCTUATION, text, end)] not in "]}":
        key, value = len(members), start
        if text[bracket] == "{":
            key, after_key = _decode(text, start)
            value = _skip(_PUNCTUATION, text, after_key)
        lead, end = end + len(text[end:start].rstrip()), _decode(text, value)[1]
        members.append(_Member(key, lead, start, value, end))
    return members


def _find(text: str, path: Path) -> _Member:
    if not path:
        start = _skip(_SPACE, text, 0)
        return _Member("", 0, start, start, len(text.rstrip()))
    # Of a repeated key, the last counts.
    return {member.key: member for member in _members(text, _find(text, path[:-1]).value)}[path[-1]]


def _indent_at(text: str, at: int) -> str:
    line = text.rfind("\n", 0, at) + 1
    return text[line : _skip(_SPACE, text, line)]


def _rendered(text: str, value: object, margin: str) -> str:
    step = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return json.dumps(value, indent=step[1] if step else 2).replace("\n", f"\n{margin}")


def add(text: str, path: Path, value: object) -> str:
    """Put a new last member into a container. The path ends in its key, or in any index."""
    if not text.strip():
        return _rendered(text, {path[-1]: value}, "") + text
    bracket = _find(text, path[:-1]).value
    key = f"{json.dumps(path[-1])}: " if text[bracket] == "{" else ""
    if members := _members(text, bracket):
        last = members[-1]
        at, lead, margin = last.end, f",{text[last.lead : last.start]}", _indent_at(text, last.start)
    else:
        at, lead, margin = bracket + 1, WAS_EMPTY, _indent_at(text, bracket)
    return text[:at] + lead + key + _rendered(text, value, margin) + text[at:]


def append(text: str, keys: Sequence[str], item: object) -> str:
    """Put an item at the end of the list that the keys lead to, and make what is missing of the way there."""
    container = parse_object(text)
    for depth, key in enumerate(keys, 1):
        if key not in container:
            return add(text, keys[:depth], nested([*keys[depth:], -1], item))
        container = container[key]
    return add(text, [*keys, -1], item)


def nested(path: Path, value: Any) -> Any:
    """The least document that has the value at that path."""
    for step in reversed(path):
        value = [value] if isinstance(step, int) else {step: value}
    return value


def replace(text: str, path: Path, value: str) -> str:
    member = _find(text, path)
    return text[: member.value] + json.dumps(value) + text[member.end :]


def remove(text: str, path: Path) -> str:
    """Take a member out, and with it each container that `add` made to hold it."""
    member = _find(text, path)
    if not path:
        return text[: member.start] + text[member.end :]
    members = _members(text, _find(text, path[:-1]).value)
    if position := members.index(member):
        return text[: members[position - 1].end] + text[member.end :]
    if len(members) > 1:
        return text[: member.start] + text[members[1].start :]
    lead = text[member.lead : member.start]
    # A document that another program has put on one line is not the one that `add` made.
    if lead == WAS_EMPTY or (len(path) == 1 and "\n" not in lead):
        return text[: member.lead] + text[member.end :]
    return remove(text, path[:-1])
