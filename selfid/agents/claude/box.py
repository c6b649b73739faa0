"""Claude Code's input box: a prompt sign between two rules."""

import re

from selfid.agents.boxes import lines_from_sign, text_above_rule

SIGN = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"
SHOWN_WHEN_EMPTY = r'Try ".*"|Press up to edit queued messages'


def draft_on(screen: str) -> str | None:
    lines = lines_from_sign(screen, SIGN)
    text = text_above_rule(lines) if lines else None
    return "" if text and re.fullmatch(SHOWN_WHEN_EMPTY, text) else text
