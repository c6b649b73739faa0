"""Finds the setting by which a user has switched all of an agent's hooks off."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from selfid.agents.base import HookObstacle
from selfid.agents.edits import Unparsable, files, json_text


def switched_off(path: str, key: str, *, by: bool) -> Iterator[HookObstacle]:
    """`key` has a dot between each two levels."""
    with suppress(Unparsable, LookupError, TypeError, ValueError, RecursionError):
        value: Any = json_text.parse_object(files.text_or_nothing(path))
        for level in key.split("."):
            value = value[level]
        if value is by:
            yield HookObstacle(f'{path} has "{key}": {str(by).lower()}, so no hook runs; remove that line')
