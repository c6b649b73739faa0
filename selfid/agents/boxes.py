"""Reads an input box off a screen: one that begins with a prompt sign, or one in a frame above the footer."""

from itertools import takewhile

RULE = "─" * 8
EDGES = ("──", "▄▄", "▀▀")  # an edge may have a word or a spinner in it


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


def framed_text(screen: str, signs: tuple[str, ...], max_footer: int) -> str | None:
    """The text between the last two edges, after its prompt sign.

    None with any other sign, or with more lines below than the footer has: the frame is then an earlier prompt's.
    """
    lines = screen.rstrip().splitlines()
    edges = [at for at, line in enumerate(lines) if line.startswith(EDGES)]
    if len(edges) < 2 or sum(bool(line.strip()) for line in lines[edges[-1] + 1 :]) > max_footer:
        return None
    text = "\n".join(lines[edges[-2] + 1 : edges[-1]])
    return next((text.removeprefix(sign).strip() for sign in signs if text.startswith(sign)), None)
