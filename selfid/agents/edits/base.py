"""What the edits have in common."""

from typing import Protocol

NO_FILE = "\n"  # the text of a missing file, so that undoing an edit of it leads back to none


class Unparsable(Exception):
    """Why a file cannot be edited safely."""


class Setting(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def what(self) -> str: ...
    def is_in(self, text: str) -> bool: ...
    def add(self, text: str) -> str: ...
    def remove(self, text: str) -> str: ...
