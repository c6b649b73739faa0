"""Codex's input box: a prompt sign, then a rule or, in older versions, a blank line above the footer."""

from selfid.agents.boxes import RULE, lines_from_sign, text_above_rule

SIGN = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
SHOWN_WHEN_EMPTY = "Ask Codex to do anything"
SEARCHING = "reverse-i-search:"  # in the footer, while the box looks as ever


def draft_on(screen: str) -> str | None:
    lines = lines_from_sign(screen, SIGN)
    if lines is None or lines[-1].strip().startswith(SEARCHING):
        return None
    if any(line.startswith(RULE) for line in lines):
        text = text_above_rule(lines)
    else:
        above, gap, _footer = "\n".join(line.strip() for line in lines).rpartition("\n\n")
        text = above.strip() if gap else None
    return "" if text == SHOWN_WHEN_EMPTY else text
