"""The entries that let selfid's confined command out of an agent's sandbox."""

import json
import os
import shlex
import sys
from typing import NamedTuple

from selfid.agents.edits import json_text
from selfid.agents.edits.base import NO_FILE, Unparsable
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


class CommandPattern(NamedTuple):
    """An entry in a list of command patterns, under a key of a JSON file's top-level object."""

    path: str
    section: str
    key: str
    pattern: str

    @property
    def what(self) -> str:
        return f"{WHAT}, in {self.section}.{self.key}"

    def is_in(self, text: str) -> bool:
        return self.pattern in self._entries(text)

    def add(self, text: str) -> str:
        return text if self.is_in(text) else json_text.append(text, [self.section, self.key], self.pattern)

    def remove(self, text: str) -> str:
        while self.is_in(text):
            text = json_text.remove(text, [self.section, self.key, self._entries(text).index(self.pattern)])
        return text

    def _entries(self, text: str) -> list[object]:
        section = json_text.parse_object(text).get(self.section, {})
        if not isinstance(section, dict) or not isinstance(entries := section.get(self.key, []), list):
            raise Unparsable(f'its "{self.section}.{self.key}" is not a list')
        return entries
