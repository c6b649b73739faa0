"""Inboxes that are missing, hung or of a changed form. The real ones are tested in tests/agents."""

import json
import socket
import threading

import pytest

from tests.cures.advice import advice_on
from tests.stages.cast import Claude, Codex


@pytest.fixture(autouse=True)
def short_deadline(home):
    home.configure("deadline: 0.5")


def assert_one_line_and_no_typing(agent, reason):
    agent.run("selfid claim dev:bob")
    failed = agent.home.selfid("send", "dev:bob", "hello", "--submit", "--json")
    assert (failed.code, failed.json["reason"], failed.err.count("\n"), agent.typed) == (1, reason, 0, b"")
    return failed


@pytest.mark.parametrize(("path", "reason"), [("missing", "no_inbox"), (7, "no_inbox"), ("hung", "unconfirmed")])
def test_claudes_socket(tmux, home, path, reason):
    agent = Claude(tmux, "%0")
    row = home.path / f".claude/sessions/{agent.pid}.json"
    named = str(home.path / path) if isinstance(path, str) else path
    row.write_text(json.dumps(json.loads(row.read_text()) | {"messagingSocketPath": named}))
    with socket.create_server(str(home.path / "hung"), family=socket.AF_UNIX):
        failed = assert_one_line_and_no_typing(agent, reason)
    if reason == "no_inbox":
        assert "--paste" in advice_on("no_inbox", failed)
        assert home.selfid("send", "dev:bob", "hello", "--paste").code == 0


@pytest.mark.parametrize(
    ("behaviour", "reason"),
    [("exec sleep 60", "unconfirmed"), ("echo done", "unconfirmed"), ("echo 'a\nError: b' >&2; exit 1", "declined")],
)
def test_codexs_queue(tmux, home, behaviour, reason):
    (home.path / "queue.sh").write_text(behaviour)
    assert_one_line_and_no_typing(Codex(tmux, "%0"), reason)


def test_a_full_codex_queue_is_tried_again(tmux, home):
    home.configure("deadline: 20")
    agent = Codex(tmux, "%0")
    agent.run("selfid claim dev:bob")
    full_at_first = "[ -e ~/room ] || { touch ~/room; echo queue cannot contain more than 100 >&2; exit 1; }"
    (home.path / "queue.sh").write_text(f"{full_at_first}\necho Queued for {agent.session}\n")
    assert home.selfid("send", "dev:bob", "hello", "--field", "via") == (0, "inbox", "")
    assert ((home.path / "room").exists(), agent.typed) == (True, b"")


def test_a_claude_that_is_registered_before_its_socket_is_waited_for(tmux, home):
    agent = Claude(tmux, "%0")
    agent.run("selfid claim dev:bob")
    row = home.path / f".claude/sessions/{agent.pid}.json"
    starting = json.loads(row.read_text()) | {"version": "2.1.358"}
    row.write_text(json.dumps(starting))
    opened = json.dumps(starting | {"messagingSocketPath": str(home.path / "missing")})
    threading.Timer(1, row.write_text, [opened]).start()
    assert (home.selfid("send", "dev:bob", "hello", "--json").json["reason"], agent.typed) == ("no_inbox", b"")
