"""A plugin or an extension: a file of JavaScript that is wholly selfid's."""

import json
from pathlib import Path
from typing import NamedTuple

from selfid.agents.edits.base import NO_FILE, Unparsable
from selfid.agents.launcher import can_still_run, hook_command

AGENTS_FOLDER = Path(__file__).parents[1]
MARK = "// Written by `selfid install`, and replaced or removed by selfid.\n"
COMMAND = "const HOOK = "


class Script(NamedTuple):
    path: str
    agent: str
    source: str  # a file in the agent's package
    what: str
    calls_hook: bool = True

    def is_in(self, text: str) -> bool:
        """Whether it is of this version of selfid, and names a program that still exists."""
        if not self.calls_hook or not text.endswith(self._body()):
            return text == MARK + self._body()
        return can_still_run(json.loads(text.splitlines()[1].removeprefix(COMMAND)))

    def add(self, text: str) -> str:
        if text.strip() and not text.startswith(MARK):
            raise Unparsable("it was not written by selfid")
        command = f"{COMMAND}{json.dumps(hook_command(self.agent))}\n" if self.calls_hook else ""
        return MARK + command + self._body()

    def remove(self, text: str) -> str:
        return NO_FILE if text.startswith(MARK) else text

    def _body(self) -> str:
        parts = ["announce.js"] * self.calls_hook + [f"{self.agent}/{self.source}"]
        return "\n".join((AGENTS_FOLDER / part).read_text(encoding="utf-8") for part in parts)
