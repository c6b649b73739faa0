"""One item in a list of a TOML file."""

import re
from typing import Any, NamedTuple

import tomlkit

from selfid.agents.edits.base import Unparsable
from selfid.agents.edits.toml_text import least_change, on_whole_lines, parse

# From a key to the last string in its list.
TO_THE_LAST_ITEM = r"""["']?\s*=\s*\[(?:(?:[\s,]|#.*\n)*(?:"[^"\n]*"|'[^'\n]*'))+"""


class ListItem(NamedTuple):
    """A comment at the file's end records how much was added: the item, its key, or its table too."""

    path: str
    table: str
    key: str
    item: str
    default: list[str]  # what the agent shows when the key is absent

    @property
    def what(self) -> str:
        return f'"{self.item}" in {self.table}.{self.key}'

    def is_in(self, text: str) -> bool:
        return self.item in (self._items(parse(text)) or ())

    def add(self, text: str) -> str:
        return text if self.is_in(text) else on_whole_lines(self._add, text)

    def remove(self, text: str) -> str:
        return on_whole_lines(self._remove, text)

    def _add(self, text: str) -> str:
        text = self._marks.sub("", text)
        document = parse(text)
        if (items := self._items(document)) is not None:
            added, place, addition = "item", re.escape(self.key) + TO_THE_LAST_ITEM, rf'\g<0>, "{self.item}"'
            items.append(self.item)
        else:
            added, place, addition = "key" if self.table in document else "table", r"\Z", self._new_table
            document.setdefault(self.table, tomlkit.table())[self.key] = [*self.default, self.item]
        mark = f"# selfid added the {added} for {self.what}; `selfid uninstall` needs this line\n"
        return least_change(text, document, place, addition) + mark

    def _remove(self, text: str) -> str:
        mark = self._marks.search(text)
        text = self._marks.sub("", text)
        document = parse(text)
        items = self._items(document)
        if mark is None or self.item not in (items or ()):
            return text
        items.remove(self.item)
        if mark[1] != "item" and items == self.default:
            del document[self.table][self.key]
            if mark[1] == "table" and not tomlkit.dumps(document[self.table]).strip():
                del document[self.table]
        return least_change(text, document, f'{re.escape(self._new_table)}|, "{re.escape(self.item)}"', "")

    def _items(self, document: Any) -> Any:
        table = document.get(self.table, {})
        if not isinstance(table, dict) or not isinstance(table.get(self.key, []), list):
            raise Unparsable(f"its {self.table}.{self.key} is not a list")
        return table.get(self.key)

    @property
    def _new_table(self) -> str:
        return "\n" + tomlkit.dumps({self.table: {self.key: [*self.default, self.item]}})

    @property
    def _marks(self) -> re.Pattern[str]:
        return re.compile(rf"^# selfid added the (\w+) for {re.escape(self.what)};.*\n", re.MULTILINE)
