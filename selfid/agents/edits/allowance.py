"""The entries that let selfid's confined command out of an agent's sandbox."""

import json
import shlex
from typing import NamedTuple

from selfid.agents.edits import json_text
from selfid.agents.edits.base import NO_FILE, Unparsable
from selfid.agents.launcher import CONFINED

WHAT = "the allowance to send from a sandbox"
RULES_HEADING = "# Written by `selfid install --allow-send`, for selfid send, send.sh, where and status.\n"


class PrefixRule(NamedTuple):
    """A file of Codex's rules that is wholly selfid's."""

    path: str
    what: str = WHAT

    def is_in(self, text: str) -> bool:
        return text == self._text()

    def add(self, text: str) -> str:
        if text.strip() and not text.startswith(RULES_HEADING):
            raise Unparsable("it was not written by selfid")
        return self._text()

    def remove(self, text: str) -> str:
        return NO_FILE if text.startswith(RULES_HEADING) else text

    def _text(self) -> str:
        return f'{RULES_HEADING}prefix_rule(pattern={json.dumps(CONFINED, ensure_ascii=False)}, decision="allow")\n'


class CommandPattern(NamedTuple):
    """An entry in a list of command patterns, under a key of a JSON file's top-level object."""

    path: str
    section: str
    key: str
    form: str  # with {} for the command

    @property
    def what(self) -> str:
        return f"{WHAT}, in {self.section}.{self.key}"

    def is_in(self, text: str) -> bool:
        return self.form.format(shlex.join(CONFINED)) in self._entries(text)

    def add(self, text: str) -> str:
        if self.is_in(text):
            return text
        text, entry = self.remove(text), self.form.format(shlex.join(CONFINED))
        return json_text.append(text, [self.section, self.key], entry)

    def remove(self, text: str) -> str:
        """Also those of a selfid that has since been moved."""
        ending = f"{shlex.join(CONFINED[1:])}{self.form.partition('{}')[2]}"
        for at, entry in reversed([*enumerate(self._entries(text))]):
            if str(entry).endswith(ending):
                text = json_text.remove(text, [self.section, self.key, at])
        return text

    def _entries(self, text: str) -> list[object]:
        section = json_text.parse_object(text).get(self.section, {})
        if not isinstance(section, dict) or not isinstance(entries := section.get(self.key, []), list):
            raise Unparsable(f'its "{self.section}.{self.key}" is not a list')
        return entries
