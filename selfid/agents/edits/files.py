"""Reads an agent's files as people save them, and changes several of them together or not at all."""

import difflib
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from glob import escape, glob
from typing import NamedTuple

from selfid.agents.edits.base import NO_FILE, Unparsable
from selfid.errors import ReadOnly, SelfidError
from selfid.system.files import DRAFT_SUFFIX, only_writer, write_atomically

MAX_FILE_BYTES = 10_000_000
BOM = "\ufeff"
LOCK_SECONDS = 10


class Saved(NamedTuple):
    """A file's text without the marks of how it was saved, which are put back when it is written."""

    text: str
    bom: str = ""
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        return (self.bom + text.replace("\n", self.newline)).encode()


def read(path: str) -> Saved:
    try:
        with open(path, encoding="utf-8", newline="") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return Saved(NO_FILE)
    if len(text) > MAX_FILE_BYTES:
        raise Unparsable(f"it is larger than {MAX_FILE_BYTES} bytes")
    newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
    return Saved(text.removeprefix(BOM).replace(newline, "\n"), BOM * text.startswith(BOM), newline)


def text_or_nothing(path: str) -> str:
    """For a look that only guides. Whoever goes on to edit or check the file says what is wrong with it."""
    with suppress(OSError, UnicodeError, Unparsable):
        return read(path).text
    return NO_FILE


def check_writable(changes: Mapping[str, tuple[Saved, str]]) -> None:
    """A file that its owner has made read-only is respected, also by root."""
    closed = [path for path in changes if not _is_writable(os.path.realpath(path))]
    if closed:
        cure = "make it writable, or make the change that is printed here by hand; then run this again"
        patch = [line for path in closed for line in _patch(path, changes[path][0].text, changes[path][1])]
        raise ReadOnly(f"nothing was changed, as {' and '.join(closed)} is read-only; {cure}", patch)


def _is_writable(target: str) -> bool:
    while not os.path.exists(target):
        target = os.path.dirname(target)
    folder = target if os.path.isdir(target) else os.path.dirname(target)
    return bool(os.stat(target).st_mode & stat.S_IWUSR) and os.access(target, os.W_OK) and os.access(folder, os.W_OK)


def _patch(path: str, before: str, after: str) -> Iterator[str]:
    return difflib.unified_diff(before.splitlines(), after.splitlines(), path, path, n=2, lineterm="")


def write_all(changes: Mapping[str, tuple[Saved, str]]) -> None:
    """If one write fails, those before it are undone."""
    written = []
    try:
        for path, (saved, text) in changes.items():
            with explained(path):
                _write(path, saved.encode(text))
            written.append(path)
    except SelfidError:
        for path in written:
            with suppress(OSError):
                saved = changes[path][0]
                _write(path, saved.encode(saved.text))
        raise


def _write(path: str, data: bytes) -> None:
    target = os.path.realpath(path)  # a symlink stays one
    before = os.stat(target) if os.path.exists(target) else None
    has_other_names = before is not None and before.st_nlink > 1
    if data == NO_FILE.encode() and not os.path.islink(path) and not has_other_names:
        os.unlink(path)
        return
    os.makedirs(os.path.dirname(target), mode=0o700, exist_ok=True)
    with only_writer(os.path.dirname(target), LOCK_SECONDS):
        for left_by_a_crash in glob(f"{escape(target)}.*{DRAFT_SUFFIX}"):
            os.unlink(left_by_a_crash)
        if has_other_names:
            _overwrite(target, data)
        else:
            write_atomically(target, data, stat.S_IMODE(before.st_mode) if before else 0o600)
    if before:
        with suppress(PermissionError):
            os.chown(target, before.st_uid, before.st_gid)


def _overwrite(target: str, data: bytes) -> None:
    """In place, since a new file would part from its hard links."""
    with open(target, "rb") as file:
        old = file.read()
    try:
        _write_over(target, data)
    except OSError:  # a full disk still has room for what was there
        _write_over(target, old)
        raise


def _write_over(target: str, data: bytes) -> None:
    with open(target, "r+b") as file:
        file.write(data)
        file.truncate()


@contextmanager
def explained(path: str) -> Iterator[None]:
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
