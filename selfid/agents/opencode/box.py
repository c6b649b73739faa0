"""OpenCode's input box: lines behind a bar, the last of which names its mode, and a lower edge."""

import re
from itertools import takewhile

BAR, CORNER = "┃", "╹"
SHOWN_WHEN_EMPTY = r'Ask anything(…|\.\.\.)( ".*")?'
# A dialog floats over the box, with "esc" at the right of its title. An approval takes the box's place.
DIALOG = re.compile(r"\S {4,}esc( {2,}|$)|enter confirm", re.M)


def draft_on(screen: str) -> str | None:
    above, corner, below = screen.rpartition(CORNER)
    if not corner:
        return None
    *lines, margin = above.split("\n")
    width = len(below) - len(below.lstrip("▀")) or None  # a sidebar may follow
    in_box = takewhile(lambda line: line.startswith(margin + BAR), reversed(lines))
    mode, *rows = [line.removeprefix(margin + BAR)[:width].strip() for line in in_box] or ["Shell"]
    text = "\n".join(reversed(rows)).strip()
    return None if mode.startswith("Shell") else "" if re.fullmatch(SHOWN_WHEN_EMPTY, text) else text


def has_dialog(screen: str) -> bool:
    return DIALOG.search(screen) is not None
