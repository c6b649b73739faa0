"""What `selfid install` puts into Claude Code's settings, and what in them keeps the hooks from running."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress

from selfid.agents import claude_folder
from selfid.agents.base import HookObstacle
from selfid.agents.edits import Setting, Unparsable, files, json_text
from selfid.agents.edits.allowance import command_pattern, confined_command, confined_script

MANAGED = ("/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json")


def users_file() -> str:
    return os.path.join(claude_folder(os.environ), "settings.json")


def allowance() -> list[Setting]:
    """A command outside the sandbox needs an approval too."""
    folder = claude_folder(os.environ)
    pattern = f"{shlex.join(confined_command(folder))} *"
    return [
        confined_script(folder),
        command_pattern(users_file(), section="sandbox", key="excludedCommands", pattern=pattern),
        command_pattern(users_file(), section="permissions", key="allow", pattern=f"Bash({pattern})"),
    ]


def hook_obstacles() -> Iterator[HookObstacle]:
    """Of the files that set a key, the first here counts. The project is the working directory."""
    ours = (".claude/settings.local.json", ".claude/settings.json", users_file())
    for key, paths in (("allowManagedHooksOnly", MANAGED), ("disableAllHooks", (*MANAGED, *ours))):
        path, value = next(((path, value) for path in paths if (value := _value(path, key)) is not None), ("", False))
        if value is True:
            yield HookObstacle(f'{os.path.abspath(path)} has "{key}": true, so no hook runs; remove that line')


def _value(path: str, key: str) -> object:
    with suppress(Unparsable, ValueError, RecursionError):
        return json_text.parse_object(files.text_or_nothing(path)).get(key)
    return None
