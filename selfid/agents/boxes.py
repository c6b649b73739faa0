"""Reads an input box off a screen, for agents that draw it as a prompt sign with the text indented under it."""

from itertools import takewhile

RULE = "─" * 8


def lines_from_sign(screen: str, sign: str) -> list[str] | None:
    """The screen from the last prompt sign on, without the sign.

    Earlier prompts have the sign too. But then the agent's answer follows, or the box with another sign in its
    place, as in shell mode; and those begin at the margin.
    """
    lines = screen.rstrip().splitlines()
    for at in reversed(range(len(lines))):
        if lines[at].startswith(sign):
            return [lines[at].removeprefix(sign), *lines[at + 1 :]]
        if lines[at][:1].strip() and not lines[at].startswith(RULE):
            break
    return None


def text_above_rule(lines: list[str]) -> str | None:
    """None unless exactly one rule follows, which closes the box."""
    if sum(line.startswith(RULE) for line in lines) != 1:
        return None
    return "\n".join(takewhile(lambda line: not line.startswith(RULE), lines)).strip()
