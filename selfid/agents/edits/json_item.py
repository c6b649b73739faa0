"""One string in a list at the top of a JSON file."""

from typing import NamedTuple

from selfid.agents.edits import json_text
from selfid.agents.edits.base import Unparsable


class JsonItem(NamedTuple):
    path: str
    key: str
    item: str
    what: str

    def is_in(self, text: str) -> bool:
        return self.item in self._items(text)

    def add(self, text: str) -> str:
        return text if self.is_in(text) else json_text.append(text, [self.key], self.item)

    def remove(self, text: str) -> str:
        items = self._items(text)
        return json_text.remove(text, [self.key, items.index(self.item)]) if self.item in items else text

    def _items(self, text: str) -> list[object]:
        items = json_text.parse_object(text).get(self.key, [])
        if not isinstance(items, list):
            raise Unparsable(f'its "{self.key}" is not a list')
        return items
