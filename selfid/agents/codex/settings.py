"""What `selfid install` puts into Codex's files, and what in them keeps the hooks from running."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from selfid.agents.base import Agent, HookObstacle
from selfid.agents.codex.launch import home_folder
from selfid.agents.edits import Hooks, ListItem, Setting, Unparsable, toml_text
from selfid.agents.edits.allowance import confined_command, confined_script, prefix_rule
from selfid.agents.edits.files import explained, read, text_or_nothing

DEFAULT_TITLE = ["activity", "thread-name", "project-name"]


def _folder() -> str:
    """Orca gives its panes a mirror of the real folder, and overwrites it at each start of Codex."""
    is_mirror = os.environ.get("ORCA_CODEX_HOME") == home_folder(os.environ)
    return home_folder({} if is_mirror else os.environ)


def _hooks(codex: Agent) -> tuple[Hooks, Hooks]:
    """Where they belong, and the other place. Codex warns at each start if both files have hooks."""
    in_json, in_toml = (codex.hooks_in(os.path.join(_folder(), name)) for name in ("hooks.json", "config.toml"))
    with suppress(Unparsable, ValueError, RecursionError):
        json_is_used, toml_is_used = (each.any_of_the_users(text_or_nothing(each.path)) for each in (in_json, in_toml))
        if toml_is_used and not json_is_used:
            return in_toml, in_json
    return in_json, in_toml


def settings(codex: Agent) -> list[Setting]:
    config = os.path.join(_folder(), "config.toml")
    title = ListItem(config, table="tui", key="terminal_title", item="thread-id", default=DEFAULT_TITLE)
    return [_hooks(codex)[0], title]


def misplaced_settings(codex: Agent) -> list[Setting]:
    return [_hooks(codex)[1]]


def allowance() -> list[Setting]:
    folders = dict.fromkeys([_folder(), home_folder(os.environ)])  # Orca does not mirror rules
    rules = (prefix_rule(os.path.join(each, "rules", "selfid.rules"), confined_command(_folder())) for each in folders)
    return [confined_script(_folder()), *rules]


def hook_obstacles(codex: Agent) -> Iterator[HookObstacle]:
    path = os.path.join(_folder(), "config.toml")
    with explained(path):
        config, hooks = toml_text.parse_object(read(path).text), _hooks(codex)[0]
    for feature in ("hooks", "codex_hooks"):
        if _table(config, "features").get(feature) is False:
            yield HookObstacle(f"{path} has `{feature} = false` under [features]; remove that line")
    if _folder() != home_folder(os.environ):  # Orca keeps the trust in its mirror
        return
    # A state's key is a path, which Codex may have spelt through a link.
    states = {os.path.realpath(key): state for key, state in _table(_table(config, "hooks"), "state").items()}
    for hook in hooks.ours(text_or_nothing(hooks.path)):
        event = re.sub("(?<=.)(?=[A-Z])", "_", hook.event).lower()
        state = _table(states, os.path.realpath(f"{hooks.path}:{event}:{hook.group}:{hook.position}"))
        if state.get("enabled") is False:
            yield HookObstacle(f"the {hook.event} hook is switched off; switch it on with /hooks in Codex")
        elif "trusted_hash" not in state:
            yield HookObstacle("the hooks were never trusted; start Codex, and accept its hook review")
        elif state["trusted_hash"] != _trust_hash(event, hook.matcher, hook.handler):
            cause = "the hooks seem to have changed since they were trusted"  # or Codex hashes them differently
            yield HookObstacle(f"{cause}; start Codex, and accept its hook review", is_certain=False)


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := table.get(key), dict) else {}


def _trust_hash(event: str, matcher: object, handler: dict[str, Any]) -> str:
    hook = {"event_name": event, "hooks": [{"async": False, **handler}], **({"matcher": matcher} if matcher else {})}
    text = json.dumps(hook, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
