"""Applies an agent's settings to its files, and takes them out again."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape, glob
from typing import NamedTuple

from selfid import agents
from selfid.agents.edits import Setting, Unparsable
from selfid.errors import SelfidError
from selfid.system.files import DRAFT_SUFFIX, only_writer, write_atomically

MAX_FILE_BYTES = 10_000_000
BOM = "\ufeff"
NO_FILE = "\n"  # the text of a missing file, so that undoing an edit of it leads back to none
LOCK_SECONDS = 10


class Edit(NamedTuple):
    path: str
    what: str
    changed: bool


class Installation(NamedTuple):
    edits: list[Edit]
    dry_run: bool
    hint: str | None = None  # what is left for the user to do


class Saved(NamedTuple):
    """A file's text without the marks of how it was saved, which are put back when it is written."""

    text: str
    bom: str = ""
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        return (self.bom + text.replace("\n", self.newline)).encode()


def install(agent: str, dry_run: bool = False) -> Installation:
    """Add selfid's hooks to an agent's settings."""
    edits = _edit(agent, remove=False, dry_run=dry_run)
    return Installation(edits, dry_run=dry_run, hint=None if dry_run else agents.driver(agent).after_install)


def uninstall(agent: str, dry_run: bool = False) -> Installation:
    """Remove what `install` added."""
    return Installation(_edit(agent, remove=True, dry_run=dry_run), dry_run=dry_run)


def _edit(agent: str, *, remove: bool, dry_run: bool) -> list[Edit]:
    # Every file is parsed before any is written.
    drafts = []
    for setting in agents.driver(agent).settings():
        with _explained(setting.path):
            saved = _read(setting.path)
            drafts.append((setting, saved, setting.remove(saved.text) if remove else setting.add(saved.text)))
    for setting, saved, text in drafts:
        if text != saved.text and not dry_run:
            with _explained(setting.path):
                _write(setting.path, saved.encode(text))
    return [Edit(setting.path, setting.what, changed=text != saved.text) for setting, saved, text in drafts]


def is_installed(setting: Setting) -> bool:
    with _explained(setting.path):
        return setting.is_in(_read(setting.path).text)


def _read(path: str) -> Saved:
    try:
        with open(path, encoding="utf-8", newline="") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return Saved(NO_FILE)
    if len(text) > MAX_FILE_BYTES:
        raise Unparsable(f"it is larger than {MAX_FILE_BYTES} bytes")
    newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
    return Saved(text.removeprefix(BOM).replace(newline, "\n"), BOM * text.startswith(BOM), newline)


def _write(path: str, data: bytes) -> None:
    if data == NO_FILE.encode() and not os.path.islink(path):
        os.unlink(path)
        return
    target = os.path.realpath(path)  # a symlink stays one
    os.makedirs(os.path.dirname(target), mode=0o700, exist_ok=True)
    before = os.stat(target) if os.path.exists(target) else None
    with only_writer(os.path.dirname(target), LOCK_SECONDS):
        for left_by_a_crash in glob(f"{escape(target)}.*{DRAFT_SUFFIX}"):
            os.unlink(left_by_a_crash)
        write_atomically(target, data, stat.S_IMODE(before.st_mode) if before else 0o600)
    if before:
        with suppress(PermissionError):
            os.chown(target, before.st_uid, before.st_gid)


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
        return
    except Unparsable as error:
        problem = f"{error}; mend it, then run this again"
    except UnicodeError:
        problem = "it is not UTF-8 text; save it as that"
    except (ValueError, RecursionError):
        problem = "it is nested too deeply or has too long a number; mend it, then run this again"
    except TimeoutError:
        problem = "another selfid is writing there; run this again"
    except OSError as error:
        problem = f"{error.strerror}; make room or allow access there"
    raise SelfidError(f"{path} was left as it is: {problem}")
