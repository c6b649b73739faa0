"""The examples in the README and the docs. A comment `<!-- staged: HOW -->` before one says how it is to be run."""

import re
from typing import NamedTuple

from tests.stages.base import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
SHOWN_SOCKET = "/tmp/tmux-1000/default"


class Example(NamedTuple):
    staged: str
    language: str
    text: str


def examples_in(page):
    found = re.findall(r"(?:<!-- staged: (.*) -->\n)?```(\w+)\n((?s:.*?))```", (PROJECT / page).read_text())
    return [*map(Example._make, found)]


def transcript(block, run, tmux):
    """What the block would show, given what its commands really print."""
    lines = []
    for command in re.findall(r"^\$ (.*)", block, re.MULTILINE):
        outcome = run(command)
        lines += [f"$ {command}", *outcome.out.splitlines(), *outcome.err.splitlines()]
    return "".join(f"{line.rstrip()}\n" for line in lines).replace(tmux.server, SHOWN_SOCKET)
