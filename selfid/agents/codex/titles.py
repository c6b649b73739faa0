"""Reads the terminal title that a Codex client sets: items such as `⠋ Topic | project | 01a2d57d-…`."""

from functools import lru_cache

SEPARATOR = " | "
CUT = "..."
SHOWN_ID_LENGTH = 29
SHORTEST_CUT_NAME = 40  # a project's name is cut shorter than a thread's
# Braille patterns. The spinner is an item too, but only spaces part it from its neighbours.
_SPINNER = dict.fromkeys(range(0x2800, 0x2900), SEPARATOR)


def _items(title: str) -> list[str]:
    return [" ".join(item.split()) for item in title.translate(_SPINNER).split(SEPARATOR) if item.strip()]


@lru_cache(maxsize=4096)  # `status` reads every title once for each thread
def thread_id_in(title: str | None) -> str | None:
    """As much of the thread's id as the title shows."""
    if title is None or title.count("-") < 4:
        return None
    # From the right, since a thread's name can hold anything and comes first.
    for item in reversed(_items(title)):
        shown = item.removesuffix(CUT)
        parts = shown.split("-")
        shaped = len(shown) in (SHOWN_ID_LENGTH, 36) and [len(part) for part in parts[:-1]] == [8, 4, 4, 4]
        if shaped and not "".join(parts).strip("0123456789abcdef"):
            return shown
    return None


def shows_name(title: str, name: str) -> bool:
    items, name = _items(title), SEPARATOR.join(_items(name))
    if f"{SEPARATOR}{name}{SEPARATOR}" in SEPARATOR.join(["", *items, ""]):
        return True
    cut = (item.removesuffix(CUT) for item in items if item.endswith(CUT))
    return any(len(start) >= SHORTEST_CUT_NAME and name.startswith(start) for start in cut)


def is_busy(title: str) -> bool:
    return title != title.translate(_SPINNER) or is_waiting(title)


def is_waiting(title: str) -> bool:
    return "] Action Required" in title
