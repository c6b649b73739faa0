"""One string in a list of a JSON file."""

from typing import NamedTuple

from selfid.agents.edits import json_text
from selfid.agents.edits.base import Unparsable


class JsonItem(NamedTuple):
    path: str
    keys: tuple[str, ...]  # they lead to the list
    item: str
    what: str

    def is_in(self, text: str) -> bool:
        return self.item in self._items(text)

    def add(self, text: str) -> str:
        return text if self.is_in(text) else json_text.append(text, self.keys, self.item)

    def remove(self, text: str) -> str:
        while self.is_in(text):
            text = json_text.remove(text, [*self.keys, self._items(text).index(self.item)])
        return text

    def _items(self, text: str) -> list[object]:
        found: object = json_text.parse_object(text)
        for depth, key in enumerate(self.keys, 1):
            found = found.get(key, [] if depth == len(self.keys) else {}) if isinstance(found, dict) else None
        if not isinstance(found, list):
            raise Unparsable(f'its "{".".join(self.keys)}" is not a list')
        return found
