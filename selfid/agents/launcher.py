"""The command lines by which agents and their settings name this installation of selfid."""

import os
import sys

AS_MODULE = ["-P", "-m", "selfid"]


def own_command() -> list[str]:
    """By absolute path, since an agent's PATH is not the user's."""
    script = _script()
    return [script] if script else [sys.executable, *AS_MODULE]


def hook_command(agent: str) -> list[str]:
    """A hook runs outside the sandbox. Without -E, PYTHONPATH could supply code that was written inside."""
    script = _script()
    return [sys.executable, "-E", *([script] if script else AS_MODULE), "hook", agent]


def is_hook_command(words: list[str], agent: str) -> bool:
    """Whether an installation of any version could have written it."""
    if words[-2:] != ["hook", agent] or not os.path.isabs(words[0]):
        return False
    match words[:-2]:
        case [script] | [_, "-E", script]:
            return os.path.basename(script) == "selfid"
    return words[1:-2] in (AS_MODULE, ["-E", *AS_MODULE])


def can_still_run(words: list[str]) -> bool:
    return all(map(os.path.exists, filter(os.path.isabs, words)))


def _script() -> str | None:
    path = os.path.abspath(sys.argv[0])
    return path if os.path.basename(path) == "selfid" else None
