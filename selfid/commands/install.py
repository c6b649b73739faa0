"""Applies an agent's settings to its files, and takes them out again."""

import os
from contextlib import suppress
from typing import NamedTuple

from selfid import agents
from selfid.agents.base import Agent
from selfid.agents.edits import Setting, files
from selfid.agents.edits.allowance import SCRIPT, confined_command
from selfid.errors import SelfidError, UsageError


class Edit(NamedTuple):
    path: str
    what: str
    changed: bool
    removes: bool = False


class Installation(NamedTuple):
    edits: list[Edit]
    dry_run: bool
    hint: str | None = None  # what is left for the user to do


def install(agent: str, dry_run: bool = False, *, allow_send: bool = False) -> Installation:
    """Add selfid's hooks to an agent's settings. An allowance to send from its sandbox, once given, is kept."""
    driver = agents.driver(agent)
    if allow_send and not driver.allowance():
        raise UsageError(f"selfid knows no sandbox of {agent} to let `send` out of; leave --allow-send out")
    allowance = driver.allowance() if allow_send or any(map(_has_any_version, driver.allowance())) else []
    misplaced = [setting for setting in driver.misplaced_settings() if _has_any_version(setting)]
    edits = _edit(add=[*driver.settings(), *allowance], remove=misplaced, dry_run=dry_run)
    offer = f"; {allow_send_offer(driver)}" if driver.allowance() and not allowance else ""
    return Installation(edits, dry_run=dry_run, hint=None if dry_run else driver.after_install + offer)


def uninstall(agent: str, dry_run: bool = False) -> Installation:
    """Remove what `install` added."""
    driver = agents.driver(agent)
    extras = [setting for setting in (*driver.allowance(), *driver.misplaced_settings()) if _has_any_version(setting)]
    return Installation(_edit(add=[], remove=[*extras[::-1], *driver.settings()[::-1]], dry_run=dry_run), dry_run)


def allow_send_offer(driver: Agent) -> str:
    return f"for its seats to send messages from a sandbox, run `selfid install {driver.name} --allow-send`"


def has_allowance(driver: Agent) -> bool:
    with suppress(SelfidError):  # a file that cannot be read allows nothing
        return bool(driver.allowance()) and all(map(is_installed, driver.allowance()))
    return False


def allowed_command(driver: Agent) -> list[str] | None:
    """The words with which a command must begin to leave the agent's sandbox, if the allowance is installed."""
    folders = (os.path.dirname(each.path) for each in driver.allowance() if each.path.endswith(SCRIPT))
    return confined_command(next(folders)) if has_allowance(driver) else None


def is_installed(setting: Setting) -> bool:
    with files.explained(setting.path):
        return setting.is_in(files.read(setting.path).text)


def _has_any_version(setting: Setting) -> bool:
    with files.explained(setting.path):
        text = files.read(setting.path).text
        return setting.remove(text) != text


def _edit(*, add: list[Setting], remove: list[Setting], dry_run: bool) -> list[Edit]:
    """Every file is parsed, and found to be writable, before any is written."""
    drafts: dict[str, tuple[files.Saved, str]] = {}
    edits = []
    for setting, removes in [*((each, False) for each in add), *((each, True) for each in remove)]:
        with files.explained(setting.path):
            saved, before = drafts.get(setting.path) or (saved := files.read(setting.path), saved.text)
            after = setting.remove(before) if removes else setting.add(before)
        drafts[setting.path] = saved, after
        edits.append(Edit(setting.path, setting.what, changed=after != before, removes=removes))
    changes = {path: (saved, text) for path, (saved, text) in drafts.items() if text != saved.text}
    files.check_writable(changes)
    if not dry_run:
        files.write_all(changes)
    return edits
