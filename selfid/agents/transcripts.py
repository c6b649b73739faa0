"""Looks things up in the files of JSON lines where agents save their conversations."""

import json
import mmap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any


def rows_with(path: str, text: str) -> Iterator[dict[str, Any]]:
    """The rows that hold the text, last first. Only those are parsed, since a file can have gigabytes."""
    with (
        suppress(OSError, ValueError),  # missing, or empty
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        start = len(content)
        while (found := content.rfind(text.encode(), 0, start)) >= 0:
            content.seek(start := content.rfind(b"\n", 0, found) + 1)
            with suppress(ValueError, RecursionError):  # a crash can cut the last row short
                if isinstance(row := json.loads(content.readline()), dict):
                    yield row
