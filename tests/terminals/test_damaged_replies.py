"""Whatever a terminal replies, its driver gives well-formed values or fails with TerminalError.

Real replies are recorded on a stage, then played back with seeded damage to one of them.
"""

import json
import random
import re
import subprocess
from contextlib import nullcontext, suppress
from unittest.mock import Mock

from selfid import terminals
from selfid.errors import TerminalError, Unsupported
from selfid.model import Session
from selfid.system.processes import ProcessTable
from selfid.terminals import calls

ROUNDS = 1000
ODD_VALUES = [None, True, -1, 2**70, 1.5, float("inf"), "", "x", "\0", "\ud800", [], [None], {}, {"x": None}]


def damaged_value(value, rng):
    """The value with one part of it dropped or replaced."""
    if isinstance(value, str) and value.startswith("["):  # kitty's listing is JSON within JSON
        return damaged_text(value, rng)
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.05:
        return rng.choice(ODD_VALUES)
    copy = value.copy()
    keys = list(copy) if isinstance(copy, dict) else range(len(copy))
    (key,) = rng.choices(keys, [1 + str(copy[key]).count(":") for key in keys])  # so that deep fields get their share
    if rng.random() < 0.1:
        del copy[key]
    else:
        copy[key] = damaged_value(copy[key], rng)
    return copy


def damaged_text(text, rng):
    found = re.search(r"[\[{].*[\]}]", text, re.DOTALL)
    if found and rng.random() < 0.8:
        with suppress(ValueError):
            return text.replace(found[0], json.dumps(damaged_value(json.loads(found[0]), rng)))
    start = rng.randint(0, len(text))
    end = rng.choice([start, start + rng.randint(1, 20), len(text)])
    return text[:start] + rng.choice(["", "\n", "-", "9", "\0", "�", "[" * 5000]) + text[end:]


class Tape:
    """Stands between a driver and its server: it records replies, and after `rewind` only plays them back."""

    def __init__(self, monkeypatch):
        self.replies, self._playing = [], None
        run, read_until = calls.run, calls.read_until

        def taped_run(*args, **options):
            return subprocess.CompletedProcess([], 0, self._next(lambda: run(*args, **options).stdout), "")

        def taped_read(*args):
            return self._next(lambda: read_until(*args).decode()).encode()

        monkeypatch.setattr(calls, "run", taped_run)
        monkeypatch.setattr(calls, "read_until", taped_read)
        monkeypatch.setattr("os.urandom", bytes)  # tmux's separator must match the recording

    def _next(self, ask):
        if self._playing is not None:
            return next(self._playing, "")
        self.replies.append(ask())
        return self.replies[-1]

    def rewind(self, rng):
        replies = self.replies.copy()
        at = rng.choice([0, rng.randrange(len(replies))])  # the listing comes first, and has the most fields
        replies[at] = damaged_text(replies[at], rng)
        self._playing = iter(replies)


def assert_usable(text):
    """It can go into an argument, a variable and the store."""
    assert "\0" not in text.encode().decode()


def read_everything(driver):
    panes = driver.list_panes().panes
    for pane in panes:
        assert re.fullmatch(driver.pane_id_pattern, pane.ref.id)
        assert all(isinstance(text, str) for text in (pane.label, pane.title or "", pane.session))
        assert isinstance(pane.root, int | None)
        for text in (pane.ref.ref, *pane.variables.values()):
            assert_usable(text)
    assert all(isinstance(pid, int) for pid in driver.roots(panes).values())
    assert isinstance(driver.version(), str)
    for pane in panes[:1]:
        assert isinstance(driver.current_id(pane.ref.id), str)
        assert isinstance(driver.foreground(pane), str | None)
        with suppress(Unsupported):
            assert isinstance(driver.screen(pane), str)
        with suppress(Unsupported):
            driver.report_sessions([(pane, Session("codex", "one", "foreground"))])
        with suppress(Unsupported):
            assert isinstance(driver.open_pane(pane, ["cat"]), str | None)
        with suppress(Unsupported):
            assert isinstance(driver.open_window(pane, ["cat"], "dev:bob"), str | None)
        assert all(isinstance(tile.columns + tile.rows, int) for tile in driver.tiles(pane))


def test_a_damaged_reply_fails_only_as_a_terminal_error(stage, home, monkeypatch):
    stage.label(stage.panes[0], "dev:alice")
    monkeypatch.setattr("os.environ", home.env.copy())
    tape, processes = Tape(monkeypatch), ProcessTable()

    def new_driver():
        return terminals.driver(stage.terminal)(stage.server, processes, deadline=30)

    read_everything(new_driver())
    server_pid = stage.server_pid()
    for base in type(new_driver()).__mro__[:-1]:
        monkeypatch.setattr(f"{base.__module__}.peer_pid", lambda _: server_pid, raising=False)
    monkeypatch.setattr(calls, "connected", Mock(return_value=nullcontext(Mock())))
    refused = 0
    for seed in range(ROUNDS):
        tape.rewind(random.Random(seed))
        try:
            read_everything(new_driver())
        except TerminalError:
            refused += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    assert refused < ROUNDS, "no playback got as far as the later calls"
