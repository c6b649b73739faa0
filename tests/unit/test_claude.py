"""Claude Code's registry rows, and what they and the arguments say of a process."""

import json
import os
from types import SimpleNamespace

import pytest

from selfid.agents import AGENTS
from selfid.agents.claude import Claude
from selfid.agents.claude.registry import MAX_ROW_BYTES, registry_row
from selfid.observed import ProcessId

PID, STARTED_SECONDS, CREATED = 46, 286, 1_800_000_000.0
TICKS = STARTED_SECONDS * os.sysconf("SC_CLK_TCK")
SESSION = "2d1c26e3-0000-4000-8000-000000000001"
ROW = {
    "pid": PID,
    "sessionId": SESSION,
    "procStart": str(TICKS),
    "startedAt": CREATED * 1000 + 500,
    "kind": "interactive",
    "entrypoint": "cli",
}


@pytest.fixture
def process(tmp_path):
    """Make a Claude Code process with these arguments, and with this row or file content."""

    def make(row=None, arguments=()):
        if row is not None:
            (tmp_path / "sessions").mkdir(exist_ok=True)
            (tmp_path / f"sessions/{PID}.json").write_bytes(row if isinstance(row, bytes) else json.dumps(row).encode())
        return SimpleNamespace(
            pid=PID,
            id=ProcessId(PID, STARTED_SECONDS * 100),
            created=CREATED,
            program="claude",
            argv=["claude", *arguments],
            arguments=list(arguments),
            env_hints={"CLAUDE_CONFIG_DIR": str(tmp_path)},
        )

    return make


OWN_ROWS = {
    "linux": ROW,
    "start time as a date": ROW | {"procStart": "Sat Jan  2 09:00:00 2027"},
    "unknown fields": ROW | {"new": {"nested": [1]}},
}


@pytest.mark.parametrize("row", OWN_ROWS.values(), ids=OWN_ROWS)
def test_a_row_that_describes_the_process_is_believed(process, row):
    assert registry_row(process(row)) == row
    assert Claude().session_under(process(row), {}) == SESSION


BACKGROUND = ROW | {"kind": "bg"}
BAD_ROWS = {
    "missing": None,
    "another pid": BACKGROUND | {"pid": PID + 1},
    "an earlier holder of the pid": BACKGROUND | {"procStart": str(TICKS - 500)},
    "an earlier holder, by the clock": BACKGROUND | {"procStart": None, "startedAt": (CREATED - 60) * 1000},
    "no start time": BACKGROUND | {"procStart": None, "startedAt": "soon"},
    "endless start time": BACKGROUND | {"procStart": "9" * 5000},
    "empty": b"",
    "half written": json.dumps(BACKGROUND).encode()[:60],
    "not an object": b"[46]",
    "not text": b"\xff\xfe\x00",
    "too deep": b"[" * 50_000,
    "too large": BACKGROUND | {"name": "x" * MAX_ROW_BYTES},
}


@pytest.mark.parametrize("row", BAD_ROWS.values(), ids=BAD_ROWS)
def test_a_stale_or_damaged_row_says_nothing(process, row):
    claude = process(row)

    assert registry_row(claude) == {}
    assert Claude().session_under(claude, {}) is None
    assert Claude().role(claude) == "interactive"


def test_a_row_that_is_being_rewritten_is_waited_for(process, monkeypatch):
    claude, steps = process(b""), iter([b"", b"{", ROW])
    monkeypatch.setattr("time.sleep", lambda _: process(next(steps)))

    assert registry_row(claude) == ROW


ROLES = {
    "foreground": (ROW, [], "interactive"),
    "print": (ROW | {"entrypoint": "sdk-cli"}, ["-p", "hello"], "headless"),
    "piped": (ROW | {"entrypoint": "sdk-cli"}, [], "headless"),
    "print before its row": (None, ["--print"], "headless"),
    "worker that looks like a TUI": (BACKGROUND, ["--session-id", SESSION], "background"),
    "spare worker": (None, ["--bg-spare", "socket"], "background"),
    "pty host": (None, ["--bg-pty-host", "socket"], "background"),
    "daemon": (None, ["daemon", "run"], "background"),
    "viewer of a job": (None, ["attach", "abc"], None),
    "prompt that names a command": (ROW, ["doctor"], "interactive"),
}


@pytest.mark.parametrize(("row", "arguments", "role"), ROLES.values(), ids=ROLES)
def test_the_row_and_the_arguments_tell_the_role(process, row, arguments, role):
    assert Claude().role(process(row, arguments)) == role


SESSIONS = {
    "the variable, as the row lags": (ROW, {"CLAUDE_PID": str(PID), "CLAUDE_CODE_SESSION_ID": "resumed"}, "resumed"),
    "the row, over a parent's variable": (ROW, {"CLAUDE_PID": "7", "CLAUDE_CODE_SESSION_ID": "parent"}, SESSION),
    "none once parked": (ROW | {"parkedJobId": "abc"}, {}, None),
    "none for a spare": (ROW | {"kind": "bg", "spare": True}, {}, None),
    "none that is a path": (ROW | {"sessionId": "../other"}, {}, None),
    "none that is a number": (ROW | {"sessionId": 7}, {}, None),
}


@pytest.mark.parametrize(("row", "env", "session"), SESSIONS.values(), ids=SESSIONS)
def test_a_commands_session_is_its_nearest_agents(process, row, env, session):
    assert Claude().session_under(process(row), env) == session


@pytest.mark.parametrize(
    ("program", "argv", "is_claude"),
    [
        ("claude", ["/usr/bin/claude"], True),
        ("2.1.358", ["/home/u/.local/share/claude/versions/2.1.358"], True),
        ("cli", ["node", "/lib/@anthropic-ai/claude-code/cli.js"], True),
        ("claude-usage", ["claude-usage"], False),
        ("vim", ["vim", "claude"], False),
        ("less", ["less", "/lib/@anthropic-ai/claude-code/cli.js"], False),
        ("du", ["du", "/home/u/.local/share/claude/versions/2.1.358"], False),
    ],
)
def test_claude_is_known_by_its_program_not_by_a_mention(program, argv, is_claude):
    assert (
        AGENTS["claude"].runs_as(SimpleNamespace(pid=0, name=program, tty=None, program=program, argv=argv))
        == is_claude
    )


INPUT_BOX = "────\n> {}\n────\n  manual mode on · {}\n\n"
SCREENS = {
    "idle": (INPUT_BOX.format("", "? for shortcuts"), False),
    "working": (INPUT_BOX.format("", "esc to interrupt"), False),
    "a message about dialogs": (INPUT_BOX.format("press esc to cancel", ""), False),
    "approval": (" 1. Yes\n 2. No\n tab to amend · esc to cancel\n\n", True),
    "approval, wrapped": (" 1. Yes\n tab to amend · Esc\n to cancel", True),
    "approval behind a draft": ("  Send or clear your message to answer\n" + INPUT_BOX.format("draft", ""), True),
    "a menu": ("  type to search\n  / to search · esc to close", True),
    "nothing": ("", False),
}


@pytest.mark.parametrize(("screen", "is_open"), SCREENS.values(), ids=SCREENS)
def test_a_dialog_is_known_by_its_footer(screen, is_open):
    assert Claude().shows_dialog(screen) == is_open
