"""What selfid has written, read and put back without its help."""

import shutil
import sqlite3
from contextlib import closing
from typing import NamedTuple

OPTIONS = ("@selfid_label", "@selfid_pane", "@selfid_session")


def state_folder(home):
    return home.path / ".local/state/selfid"


def store_file(home):
    return state_folder(home) / "store.db"


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def recorded(home):
    store = store_file(home)
    has_tables = store.exists() and sql(store, "SELECT name FROM sqlite_master")
    return dict(sql(store, "SELECT seat, pane FROM placements")) if has_tables else {}


def pane_options(tmux):
    layout = "|".join(f"#{{{name}}}" for name in ("pane_id", *OPTIONS))
    rows = (line.split("|") for line in tmux.tmux("list-panes", "-a", "-F", layout).splitlines())
    return {pane: tuple(values) for pane, *values in rows}


def seating(tmux):
    """Each seat's recorded pane, and each pane's label."""
    return recorded(tmux.home), {pane: label for pane, (label, *_) in pane_options(tmux).items() if label}


def assert_fails_in_one_line(outcome, words):
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 0), outcome
    assert outcome.err.startswith("selfid: ") and words in outcome.err


class Snapshot(NamedTuple):
    files: dict[str, bytes] | None  # None where there is no state folder
    options: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, tmux):
        folder = state_folder(tmux.home)
        files = {path.name: path.read_bytes() for path in folder.iterdir()} if folder.exists() else None
        return cls(files, pane_options(tmux))

    def restore(self, tmux):
        folder = state_folder(tmux.home)
        shutil.rmtree(folder, ignore_errors=True)
        if self.files is not None:
            folder.mkdir(0o700, parents=True)
            for name, content in self.files.items():
                (folder / name).write_bytes(content)
        words = []
        for pane, values in self.options.items():
            for option, value in zip(OPTIONS, values, strict=True):
                words += [";", "set", "-p", "-t", pane, *([option, value] if value else ["-u", option])]
        tmux.tmux(*words[1:])
