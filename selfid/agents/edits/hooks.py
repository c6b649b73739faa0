"""selfid's entries in a JSON file of hooks."""

import json
import os
import shlex
import sys
from typing import Any, NamedTuple

from selfid.agents.edits import json_text
from selfid.agents.edits.base import Unparsable

AS_MODULE = ["-P", "-m", "selfid"]


def own_command() -> list[str]:
    """By absolute path, since a hook's PATH is not the user's."""
    script = os.path.abspath(sys.argv[0])
    return [script] if os.path.basename(script) == "selfid" else [sys.executable, *AS_MODULE]


class _Ours(NamedTuple):
    group: int
    position: int
    words: list[str]


class Hooks(NamedTuple):
    path: str
    agent: str
    events: tuple[str, ...]
    timeout: int

    @property
    def what(self) -> str:
        return f"the {' and '.join(self.events)} hooks"

    def is_in(self, text: str) -> bool:
        """Whether every event has a hook of ours whose program still exists."""
        return all(any(os.path.exists(hook.words[0]) for hook in self._ours(text, event)) for event in self.events)

    def add(self, text: str) -> str:
        words = [*own_command(), "hook", self.agent]
        group = {"hooks": [{"type": "command", "command": shlex.join(words), "timeout": self.timeout}]}
        for event in self.events:
            document = _parse(text, self.events)
            if ours := self._ours(text, event):
                for hook in (hook for hook in ours if hook.words != words):
                    place: json_text.Path = ["hooks", event, hook.group, "hooks", hook.position, "command"]
                    text = json_text.replace(text, place, shlex.join(words))
            elif "hooks" not in document:
                text = json_text.add(text, ["hooks"], {event: [group]})
            elif event not in document["hooks"]:
                text = json_text.add(text, ["hooks", event], [group])
            else:  # last, since Codex keys its trust in a hook by position
                text = json_text.add(text, ["hooks", event, -1], group)
        return text

    def remove(self, text: str) -> str:
        for event in reversed(self.events):
            for hook in reversed(self._ours(text, event)):
                is_alone = len(_parse(text, self.events)["hooks"][event][hook.group]["hooks"]) == 1
                group: json_text.Path = ["hooks", event, hook.group]
                text = json_text.remove(text, group if is_alone else [*group, "hooks", hook.position])
        return text

    def _ours(self, text: str, event: str) -> list[_Ours]:
        return [
            _Ours(number, position, words)
            for number, group in enumerate(_parse(text, self.events).get("hooks", {}).get(event, []))
            for position, hook in enumerate(group.get("hooks", []))
            if (words := self._as_written_here(str(hook.get("command"))))
        ]

    def _as_written_here(self, command: str) -> list[str] | None:
        """Its words, unless it is the user's own: that may wrap ours, or look like it."""
        try:
            program, *arguments = words = shlex.split(command)
        except ValueError:
            return None
        launcher = [] if os.path.basename(program) == "selfid" else AS_MODULE
        is_ours = os.path.isabs(program) and arguments == [*launcher, "hook", self.agent]
        return words if is_ours and shlex.join(words) == command else None


def _parse(text: str, wanted: tuple[str, ...]) -> dict[str, Any]:
    try:
        document = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        comment = " (JSON has no comments)" if text[error.pos : error.pos + 1] in ("/", "#") else ""
        raise Unparsable(f"line {error.lineno} is not JSON: {error.msg}{comment}") from None
    if not isinstance(document, dict):
        raise Unparsable("it is not a JSON object")
    events = document.get("hooks", {})
    if not isinstance(events, dict):
        raise Unparsable('its "hooks" is not an object')
    for event in wanted:
        groups = events.get(event, [])
        if not _is_list_of_objects(groups) or not all(_is_list_of_objects(group.get("hooks", [])) for group in groups):
            raise Unparsable(f'its "hooks.{event}" is not a list of hook groups')
    return document


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
