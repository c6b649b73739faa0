"""`send.sh` from real seats, and `send --paste` into real input boxes."""

import pytest

from tests.agents.observe import assert_seated, operate, records
from tests.stages.base import PROJECT

pytestmark = pytest.mark.agents

SEND = PROJECT / "shell/send.sh"
NAMES = ["co1", "co2", "co3"]
MESSAGES = {
    "short": "look at $HOME",
    "long": " ".join(f"word{number}" for number in range(600)),
    "multi-line": "\n".join(f"line {number} of many" for number in range(30)),
    "like a command": "/exit\n!touch ran",
}


def spawn_three(codex):
    """Return each seat's name by its pane."""
    stage, names = codex.stage, {}
    # Each beside a pane of its own, so that none is too small for the TUI.
    for spawner, name in zip(stage.panes, NAMES, strict=True):
        spawned = stage.ask(spawner, f"cd {codex.workspace}; selfid spawn team:{name} --json -- codex")
        assert spawned.code == 0, spawned
        names[pane := spawned.json["pane"]["id"]] = name
        codex.wait_ready(pane)
    return names


def each_to_the_next(names):
    pairs = zip(names.items(), [*NAMES[1:], NAMES[0]], strict=True)
    return {pane: f"sh {SEND} team {name} {to} 'hello from {name}'" for (pane, name), to in pairs}


def assert_all_seated(codex, names, sessions):
    assert_seated(codex.stage, {pane: f"team:{name}" for pane, name in names.items()}, sessions)
    assert [codex.stage.label_of(spawner) for spawner in codex.stage.panes] == [""] * 3


def test_sandboxed_spawned_seats_hand_over_to_a_sender_with_their_own_panes(stage, make_codex):
    codex = make_codex(sandbox="workspace-write")
    operate(stage.home, "install", "codex")
    sender = stage.home.path / "sender.sh"
    sender.write_text('#!/bin/sh\necho "$TMUX_PANE $*"\n')
    sender.chmod(0o755)
    config = stage.home.configure(f"sender: {sender}\n")
    names = spawn_three(codex)
    first, _, third = names

    sent = codex.run_each(each_to_the_next(names))

    assert list(sent.values()) == [
        (0, f"{pane} team {name} {to} hello from {name}", "")
        for (pane, name), to in zip(names.items(), [*NAMES[1:], NAMES[0]], strict=True)
    ]
    sessions = {pane: outcome.out for pane, outcome in codex.run_all("echo $CODEX_SESSION_ID").items()}
    assert_all_seated(codex, names, sessions)

    before = records(stage, first, "team:co1")
    posing = codex.run(third, f"sh {SEND} team co1 co2 hello")
    assert posing.code == 0
    assert "team:co1 was not claimed" in posing.err
    assert first not in posing.out.split()
    assert records(stage, first, "team:co1") == before

    config.unlink()
    walled_in = codex.run(third, f"sh {SEND} team co3 co2 hello")
    assert walled_in.code != 0
    assert "allow" in walled_in.err


def test_unsandboxed_spawned_seats_send_to_each_others_conversations(stage, codex):
    operate(stage.home, "install", "codex")
    names = spawn_three(codex)
    first, second, third = names
    sessions = {pane: outcome.out for pane, outcome in codex.run_all("echo $CODEX_SESSION_ID").items()}

    # One at a time, since a turn that a message begins would get in the way of the next prompt.
    for (pane, line), recipient in zip(each_to_the_next(names).items(), (second, third, first), strict=True):
        text = f"[team:{names[pane]}] hello from {names[pane]}"
        assert codex.run(pane, line) == (0, stage.ref(recipient), "")
        codex.wait(recipient, lambda text=text, to=recipient: codex.model.times_told(sessions[to], text), "the message")
        codex.wait(recipient, lambda to=recipient: not codex.is_busy(to), "the turn to end")
    assert_all_seated(codex, names, sessions)

    before = records(stage, first, "team:co1")
    posing = codex.run(third, f"sh {SEND} team co1 co2 hello")
    assert (posing.code, posing.out) == (0, stage.ref(second))
    assert "team:co1 was not claimed" in posing.err
    assert records(stage, first, "team:co1") == before
    assert_all_seated(codex, names, sessions)


@pytest.fixture(params=["codex", "claude"])
def cautious(request, make_codex, make_claude):
    """An agent that asks before it runs a command."""
    if request.param == "claude":
        return make_claude(settings={"permissions": {"defaultMode": "default", "disableAutoMode": "disable"}})
    codex = make_codex(config='approval_policy = "on-request"')
    (codex.folder / "rules").mkdir()
    (codex.folder / "rules/ask.rules").write_text('prefix_rule(pattern=["sh"], decision="prompt")\n')
    return codex


def test_a_submitted_paste_reaches_the_model_but_never_answers_an_approval_dialog(stage, cautious):
    pane = stage.panes[0]
    cautious.start(pane)
    operate(stage.home, "label", "team:bob", "--pane", stage.ref(pane))

    def submit(message):
        return stage.home.selfid("send", "team", "alice", "bob", message, "--paste", "--submit")

    for kind, message in MESSAGES.items():
        assert submit(message)[:2] == (0, stage.ref(pane)), (kind, stage.screen(pane))
        cautious.wait(pane, lambda message=message: cautious.model.heard(f"[team:alice] {message}"), kind)
        cautious.wait(pane, lambda: not cautious.is_busy(pane), "the turn to end")
    assert not (cautious.workspace / "ran").exists()

    errand = cautious.errand("touch approved")
    assert submit(errand.prompt).code == 0
    cautious.wait(pane, lambda: "1. Yes" in stage.screen(pane), "the dialog")

    # Tab opens a field beside Claude Code's Yes, where a paste would show and Enter would approve.
    for key in ("", "Tab"):
        stage.tmux("send-keys", "-t", pane, key)
        for options in (["--submit"], []):
            held_back = stage.home.selfid("send", "team", "alice", "bob", "go ahead", "--paste", *options)
            assert held_back.code == 1, stage.screen(pane)
            assert "has a dialog open" in held_back.err
    assert "1. Yes" in stage.screen(pane)
    assert "go ahead" not in stage.screen(pane)

    assert stage.home.selfid("send", "team:bob", "1", "--submit", "--field", "via") == (0, "inbox", "")
    assert "1. Yes" in stage.screen(pane)
    assert errand.output is None
    assert not (cautious.workspace / "approved").exists()


def test_claudes_agent_view_gets_no_paste_and_its_conversation_still_gets_messages(stage, claude):
    pane = stage.panes[0]
    claude.start(pane)
    claude.run(pane, "selfid claim team:bob")
    stage.tmux("send-keys", "-t", pane, "Left")
    claude.wait(pane, lambda: "for a new session" in claude.composer(pane), "the agent view")

    assert stage.home.selfid("send", "team:bob", "typed", "--paste", "--submit").code == 1
    claude.wait(pane, lambda: stage.home.selfid("send", "team:bob", "go ahead").code == 0, "the job to start")

    claude.wait(pane, lambda: claude.model.heard("go ahead"), "the message")
    (conversation,) = ["".join(each) for each in claude.model.conversations.values() if "go ahead" in "".join(each)]
    assert ("errand_" in conversation, claude.model.heard("[operator] typed")) == (True, False)
