"""The edits that `selfid install` makes to an agent's files. Each maps text to text, and can be undone."""

import json
import os
import re
import shlex
import sys
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from selfid.payloads import EVENTS

HOOK_TIMEOUT_SECONDS = 10


class Unparsable(Exception):
    pass


def own_command() -> list[str]:
    """By absolute path, since a hook's PATH is not the user's."""
    script = os.path.abspath(sys.argv[0])
    return [script] if os.path.basename(script) == "selfid" else [sys.executable, "-P", "-m", "selfid"]


class Hooks(NamedTuple):
    """selfid's entries in a JSON file of hooks."""

    path: str
    agent: str

    @property
    def what(self) -> str:
        return f"the {' and '.join(EVENTS)} hooks"

    def is_in(self, text: str) -> bool:
        """Whether every event has a hook of ours whose program still exists."""
        events = _events(_parse_json(text))
        programs = ([shlex.split(hook["command"])[0] for hook in self._ours(events.get(name, []))] for name in EVENTS)
        return all(any(map(os.path.exists, each)) for each in programs)

    def add(self, text: str) -> str:
        document = _parse_json(text)
        events = document["hooks"] = _events(document)
        command = shlex.join([*own_command(), "hook", self.agent])
        for name in EVENTS:
            groups = events.setdefault(name, [])
            for hook in self._ours(groups):
                hook["command"] = command
            if not self._ours(groups):  # last, since Codex keys its trust in a hook by position
                groups.append({"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS}]})
        return _like(text, document)

    def remove(self, text: str) -> str:
        document = _parse_json(text)
        events = _events(document)
        for name in EVENTS:
            for group in list(events.get(name, [])):
                if ours := self._ours([group]):
                    group["hooks"] = [hook for hook in group["hooks"] if hook not in ours]
                    if not group["hooks"]:
                        events[name].remove(group)
                    if not events[name]:
                        del events[name]
                    if not events:
                        del document["hooks"]
        return _like(text, document)

    def _ours(self, groups: list[Any]) -> list[dict[str, Any]]:
        written = re.compile(rf"(/[^ ]*/selfid|'/.*/selfid'|'?/.* -P -m selfid) hook {self.agent}")
        hooks = (hook for group in groups for hook in group.get("hooks", []))
        return [hook for hook in hooks if written.fullmatch(str(hook.get("command")))]


def _parse_json(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    except json.JSONDecodeError as error:
        comment = " (JSON has no comments)" if text[error.pos : error.pos + 1] in ("/", "#") else ""
        raise Unparsable(f"line {error.lineno} is not JSON: {error.msg}{comment}") from None
    if not isinstance(document, dict):
        raise Unparsable("it is not a JSON object")
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Unparsable(f"it has the key {key!r} twice, and rewriting it would lose one")
        found[key] = value
    return found


def _events(document: dict[str, Any]) -> dict[str, Any]:
    def is_list_of_objects(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(item, dict) for item in value)

    events = document.get("hooks", {})
    if not isinstance(events, dict):
        raise Unparsable('its "hooks" is not an object')
    for name in EVENTS:
        groups = events.get(name, [])
        if not is_list_of_objects(groups) or not all(is_list_of_objects(group.get("hooks", [])) for group in groups):
            raise Unparsable(f'its "hooks.{name}" is not a list of hook groups')
    return events


def _like(original: str, document: dict[str, Any]) -> str:
    """The document in the original's style; the original itself where nothing has changed."""
    if document == _parse_json(original):
        return original
    indented = re.search(r'^([ \t]+)"', original, re.MULTILINE)
    text = json.dumps(document, indent=indented[1] if indented else 2, ensure_ascii=False)
    return text + "\n" if original.endswith("\n") or not original.strip() else text


class ListItem(NamedTuple):
    """One item in a list of a TOML file. A comment at the file's end records how much was added."""

    path: str
    table: str
    key: str
    item: str
    default: list[str]  # what the agent shows when the key is absent

    @property
    def what(self) -> str:
        return f'"{self.item}" in {self.table}.{self.key}'

    def is_in(self, text: str) -> bool:
        return self.item in (self._items(_parse_toml(text)) or ())

    def add(self, text: str) -> str:
        document = _parse_toml(text)
        items = self._items(document)
        if items is not None and self.item in items:
            return text
        if items is not None:
            items.append(self.item)
            added = "item"
        else:
            added = "key" if self.table in document else "table"
            document.setdefault(self.table, tomlkit.table())[self.key] = [*self.default, self.item]
        edited = self._unmarked(tomlkit.dumps(document))
        return edited + ("" if edited.endswith("\n") else "\n") + self._mark(added)

    def remove(self, text: str) -> str:
        added = next((part for part in ("item", "key", "table") if self._mark(part).strip() in text), None)
        document = _parse_toml(self._unmarked(text))
        items = self._items(document)
        if added and items and self.item in items:
            items.remove(self.item)
            if added != "item" and items == self.default:
                del document[self.table][self.key]
                if added == "table" and tomlkit.dumps(document[self.table]).strip() == "":
                    del document[self.table]
                    return re.sub(r"\n\n\Z|\A\n\Z", lambda end: end[0][1:], tomlkit.dumps(document))
        return tomlkit.dumps(document)

    def _items(self, document: Any) -> Any:
        table = document.get(self.table, {})
        if not isinstance(table, dict) or not isinstance(table.get(self.key, []), list):
            raise Unparsable(f"its {self.table}.{self.key} is not a list")
        return table.get(self.key)

    def _mark(self, added: str) -> str:
        return f"# selfid added the {added} for {self.what}; `selfid uninstall` needs this line\n"

    def _unmarked(self, text: str) -> str:
        return re.sub(rf"(?m)^# selfid added the \w+ for {re.escape(self.what)};.*\n?", "", text)


def _parse_toml(text: str) -> Any:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise Unparsable(f"it is not TOML: {error}") from None


Setting = Hooks | ListItem
