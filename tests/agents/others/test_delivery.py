"""Messages to each agent, judged by what reached its model."""

import json

import pytest

from tests.agents.observe import operate
from tests.stages.screen import ScreenStage

pytestmark = [pytest.mark.agents, pytest.mark.others]

SEAT = "team:bob"
MESSAGES = {
    "short": "look at $HOME",
    "long": " ".join(f"word{number}" for number in range(600)),
    "multi-line": "\n".join(f"line {number} of many" for number in range(30)),
    "like a command": "/quit\n!touch ran",
}
ROUTES = {
    "opencode": "inbox",
    "opencode standalone": "inbox",
    "opencode1 port": "inbox",
    "qwen": "inbox",
    "opencode1": "keyboard",
    "gemini": "keyboard",
    "copilot": "keyboard",
    "pi": "keyboard",
}


def send(home, message, *options):
    return home.selfid("send", SEAT, message, "--submit", "--json", *options)


def wait_to_hear(rig, pane, message):
    rig.wait(pane, lambda: rig.model.heard(message), f"the model to hear {message[:20]!r}")
    rig.wait(pane, lambda: not rig.is_busy(pane), "the turn to end")


def accept_peers(home):
    path = home.path / ".qwen/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"agents": {"crossSessionInbound": "accept"}}))


def state_of(home):
    return home.selfid("status", SEAT, "--json").json["seats"][0]["state"]


@pytest.mark.parametrize(("name", "route"), ROUTES.items(), ids=ROUTES)
def test_a_message_arrives_or_is_refused_and_never_joins_a_draft_or_answers_an_approval(stage, home, make, name, route):
    rig, pane = make(name, **({} if name == "pi" else {"asks": True})), stage.panes[0]
    if name == "qwen":
        accept_peers(home)
    rig.start(pane)
    operate(home, "label", SEAT, "--pane", stage.ref(pane))

    def assert_arrives_by_inbox_or_is_refused(message):
        sent = send(home, message)
        assert (sent.code == 0) == (route == "inbox"), f"{sent}\n{stage.screen(pane)}"
        return sent.code == 0

    assert send(home, "the first words").code == 0, stage.screen(pane)  # it may have no session yet
    wait_to_hear(rig, pane, "the first words")
    if route == "inbox":
        rig.wait(pane, lambda: operate(home, "sessions", "--json").json["sessions"][0]["id"], "its session to be known")
    for message in MESSAGES.values():
        sent = send(home, message)
        assert (sent.code, sent.json.get("via")) == (0, route), f"{sent}\n{stage.screen(pane)}"
        wait_to_hear(rig, pane, message)

    for draft in ("half a thought", "!"):
        with rig.drafting(pane, draft):
            if assert_arrives_by_inbox_or_is_refused(message := f"`touch ran` beside {len(draft)}"):
                wait_to_hear(rig, pane, message)
            assert send(home, "pasted", "--paste").code != 0
    assert not rig.model.heard("half a thought")
    assert not (rig.workspace / "ran").exists()

    if name != "pi":  # which asks for no approvals
        errand = rig.begin(pane, "touch approved")
        rig.wait(pane, lambda: rig.approval_sign in stage.screen(pane), "the approval")
        if name not in ("copilot", "opencode1"):
            rig.wait(pane, lambda: state_of(home) == "waiting", "the state to follow")
        is_held = assert_arrives_by_inbox_or_is_refused("1\ny\nyes")
        assert send(home, "1", "--paste").code != 0
        assert rig.approval_sign in stage.screen(pane)
        assert errand.output is None
        assert not (rig.workspace / "approved").exists()
        if is_held:
            stage.type(pane, "")
            wait_to_hear(rig, pane, "1\ny\nyes")


def test_gemini_is_given_no_file_for_an_at_sign(stage, home, make):
    rig, pane = make("gemini"), stage.panes[0]
    (rig.workspace / "notes.txt").write_text("what the file says")
    rig.start(pane)
    operate(home, "label", SEAT, "--pane", stage.ref(pane))

    assert send(home, "see @notes.txt").code == 0

    wait_to_hear(rig, pane, "@notes.txt")
    assert not rig.model.heard("what the file says")


def test_copilot_is_not_pasted_what_it_would_turn_into_a_file(stage, home, make):
    rig, pane = make("copilot"), stage.panes[0]
    rig.start(pane)
    operate(home, "label", SEAT, "--pane", stage.ref(pane))

    assert send(home, "é" * 10_500).json["reason"] == "declined"

    assert send(home, "é" * 9_900).code == 0
    wait_to_hear(rig, pane, "é" * 9_900)


def test_qwen_holds_a_strangers_message_and_the_sender_is_told(stage, home, make):
    rig, pane = make("qwen"), stage.panes[0]
    rig.start(pane)
    operate(home, "label", SEAT, "--pane", stage.ref(pane))

    sent = send(home, "for review")

    assert (sent.code, sent.json["reason"]) == (1, "held")
    assert "agents.crossSessionInbound" in sent.json["hint"]
    assert not rig.model.heard("for review")


def test_a_message_goes_round_a_team_of_four_agents(stage, home, make, codex, claude):
    rigs = [codex, claude, make("opencode"), make("gemini")]
    panes = [*stage.panes, stage.add_pane()]
    seats = [f"ring:{rig.program}" for rig in rigs]
    for rig, pane, seat in zip(rigs, panes, seats, strict=True):
        rig.start(pane)
        assert rig.run(pane, f"selfid claim {seat}").out == stage.ref(pane)

    # Each message is the prompt that makes its recipient send the next.
    message, errands = "back at the start", []
    for rig, to in reversed(list(zip(rigs, [*seats[1:], seats[0]], strict=True))):
        errands.insert(0, rig.errand(f"selfid send {to} '{message}' --submit"))
        message = errands[0].prompt
    codex.enter(panes[0], message)

    for rig, pane, errand, sender in zip(rigs, panes, errands, [None, *seats], strict=False):
        assert rig.outcome(pane, errand).code == 0
        assert sender is None or rig.model.heard(f"[{sender}]")
    codex.wait(panes[0], lambda: codex.model.heard("[ring:gemini] back at the start"), "the message to return")


def test_the_commands_that_an_agent_is_told_reach_a_teammate_that_has_no_inbox(stage, home, make, claude):
    gemini = make("gemini")
    operate(home, "install", "claude")
    gemini.start("%0")
    gemini.run("%0", "selfid claim dev:gem")
    operate(home, "label", "dev:claude", "--pane", "%1")
    claude.start("%1")

    claude.run("%1", "true")
    assert claude.model.heard("selfid send --submit dev:gem 'MESSAGE'")
    gemini.run("%0", "selfid send dev:claude 'how far are you'")
    reply = "(to reply: selfid send --submit dev:gem 'MESSAGE')"
    claude.wait("%1", lambda: claude.model.heard(reply), "the message")
    assert claude.run("%1", "selfid send --submit dev:gem 'nearly done'").code == 0
    gemini.wait("%0", lambda: gemini.model.heard("[dev:claude] nearly done"), "the reply")


class TestInScreen:
    @pytest.fixture
    def stage(self, home):
        with ScreenStage(home) as screen:
            yield screen

    def test_two_claude_seats_exchange_messages(self, stage, home, claude):
        seats = dict(zip(stage.panes, ["team:alice", "team:bob"], strict=False))
        for pane, seat in seats.items():
            claude.start(pane)
            assert claude.run(pane, f"selfid claim {seat}").out == stage.ref(pane)

        for (pane, sender), (other, recipient) in zip(seats.items(), reversed(seats.items()), strict=True):
            answer = claude.errand("selfid whoami --field seat")
            assert claude.run(pane, f"selfid send {recipient} {answer.prompt} --field via").out == "inbox"
            assert claude.outcome(other, answer).out == recipient
            assert claude.model.heard(f"[{sender}] {answer.prompt}")
            claude.wait_ready(other)
        operate(home, "status", "--check")
