"""The entries that let selfid's confined command out of an agent's sandbox."""

import json
import os
import shlex
import sys
from typing import NamedTuple

from selfid.agents.edits.base import NO_FILE, Unparsable
from selfid.agents.edits.json_item import JsonItem
from selfid.agents.launcher import AS_MODULE

WHAT = "the allowance to send from a sandbox"
HEADING = "# Written by `selfid install --allow-send`, for selfid send, send.sh, where and status.\n"
SCRIPT = "selfid-confined.sh"


def confined_command(folder: str) -> list[str]:
    """A script in the agent's own folder, outside any workspace.

    Python is not named directly, since neither agent matches a rule to a program with a space in its path.
    """
    return ["/bin/sh", os.path.join(os.path.abspath(folder), SCRIPT)]


class OwnFile(NamedTuple):
    """A file that is wholly selfid's."""

    path: str
    body: str
    what: str

    def is_in(self, text: str) -> bool:
        return text == HEADING + self.body

    def add(self, text: str) -> str:
        if text.strip() and not text.startswith(HEADING):
            raise Unparsable("it was not written by selfid")
        return HEADING + self.body

    def remove(self, text: str) -> str:
        return NO_FILE if text.startswith(HEADING) else text


def confined_script(folder: str) -> OwnFile:
    """-E and -P keep PYTHONPATH and the working directory, which a workspace may control, from supplying code."""
    line = shlex.join([sys.executable, "-E", *AS_MODULE, "confined"])
    return OwnFile(confined_command(folder)[-1], f'exec {line} "$@"\n', "the command that may leave the sandbox")


def prefix_rule(path: str, command: list[str]) -> OwnFile:
    """In the form of Codex's rules."""
    return OwnFile(path, f'prefix_rule(pattern={json.dumps(command, ensure_ascii=False)}, decision="allow")\n', WHAT)


def command_pattern(path: str, section: str, key: str, pattern: str) -> JsonItem:
    """In the form of Claude Code's settings."""
    return JsonItem(path, (section, key), pattern, f"{WHAT}, in {section}.{key}")
