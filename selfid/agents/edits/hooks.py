"""selfid's entries in a file of hooks, which is JSON or TOML."""

import shlex
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from selfid.agents.edits import json_text, toml_text
from selfid.agents.edits.base import Unparsable
from selfid.agents.launcher import can_still_run, hook_command, is_hook_command


class Hook(NamedTuple):
    event: str
    group: int
    position: int  # in its group
    is_alone: bool  # there
    matcher: object  # of its group
    handler: dict[str, Any]

    @property
    def group_path(self) -> json_text.Path:
        return ["hooks", self.event, self.group]

    @property
    def path(self) -> json_text.Path:
        return [*self.group_path, "hooks", self.position]


class Hooks(NamedTuple):
    path: str
    agent: str
    events: tuple[str, ...]
    timeout: int
    optional_events: tuple[str, ...] = ()  # an earlier selfid did not install these, and its hooks still do
    matchers: Mapping[str, str] = {}  # by event

    @property
    def what(self) -> str:
        *others, last = self._all_events
        return f"the {', '.join(others)} and {last} hooks"

    def is_in(self, text: str) -> bool:
        """Whether every event has a hook of ours whose program still exists."""
        working = (hook for hook in self.ours(text) if can_still_run(shlex.split(hook.handler["command"])))
        return {hook.event for hook in working}.issuperset(self.events)

    def add(self, text: str) -> str:
        command, ours = shlex.join(hook_command(self.agent)), self.ours(text)
        for hook in ours:
            if hook.handler["command"] != command:
                text = self._format.replace(text, [*hook.path, "command"], command)
            if hook.is_alone and hook.matcher is None and hook.event in self.matchers:
                text = self._format.add(text, [*hook.group_path, "matcher"], self.matchers[hook.event])
        for event in self._all_events:
            if all(hook.event != event for hook in ours):
                matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
                group = {**matcher, "hooks": [{"type": "command", "command": command, "timeout": self.timeout}]}
                text = self._format.append(text, ["hooks", event], group)  # last, since Codex trusts by position
        return text

    def remove(self, text: str) -> str:
        while ours := self.ours(text):
            text = self._format.remove(text, ours[-1].group_path if ours[-1].is_alone else ours[-1].path)
        return text

    def ours(self, text: str) -> list[Hook]:
        hooks = self._hooks(self._table(text), self._all_events)
        return [hook for hook in hooks if self._is_written_here(str(hook.handler.get("command")))]

    def any_of_the_users(self, text: str) -> bool:
        table = self._table(text)
        events = tuple(event for event, groups in table.items() if isinstance(groups, list))
        return sum(1 for _ in self._hooks(table, events)) > len(self.ours(text))

    @property
    def _all_events(self) -> tuple[str, ...]:
        return (*self.events, *self.optional_events)

    @property
    def _format(self) -> ModuleType:
        return toml_text if self.path.endswith(".toml") else json_text

    def _table(self, text: str) -> dict[str, Any]:
        if not isinstance(table := self._format.parse_object(text).get("hooks", {}), dict):
            raise Unparsable('its "hooks" is not an object')
        return table

    def _hooks(self, table: dict[str, Any], events: tuple[str, ...]) -> Iterator[Hook]:
        for event in events:
            groups = table.get(event, [])
            if not _is_list_of_objects(groups) or not all(_is_list_of_objects(g.get("hooks", [])) for g in groups):
                raise Unparsable(f'its "hooks.{event}" is not a list of hook groups')
            for number, group in enumerate(groups):
                for position, handler in enumerate(handlers := group.get("hooks", [])):
                    is_alone, matcher = len(handlers) == 1, group.get("matcher")
                    yield Hook(event, number, position, is_alone=is_alone, matcher=matcher, handler=handler)

    def _is_written_here(self, command: str) -> bool:
        """The user's own may wrap ours, or look like it."""
        try:
            words = shlex.split(command)
        except ValueError:
            return False
        return is_hook_command(words, self.agent) and shlex.join(words) == command


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
