"""For tests that do what a message advises. `test_every_code` looks for calls of `advice_on` in all the tests."""

import re


def advice_on(reason, outcome):
    """The cure in a failed command's message. The command was run with --json."""
    assert (outcome.code != 0, outcome.json["reason"]) == (True, reason), outcome
    assert "; " in outcome.json["hint"], outcome
    return outcome.json["hint"].partition("; ")[2]


def command_in(advice, position=0, **placeholders):
    """One of the commands that the advice quotes, with such words as SEAT filled in."""
    return re.sub(r"\b[A-Z]{3,}\b", lambda word: placeholders.get(word[0], word[0]), advice.split("`")[1::2][position])
