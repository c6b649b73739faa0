"""Which pane and which session, for each agent."""

import pytest

from tests.agents.observe import WHOAMI, assert_each_finds_itself, assert_seated, claim_all, found, operate, seats_of

pytestmark = [pytest.mark.agents, pytest.mark.others]

TELLS_NO_SESSION = ("gemini", "opencode1")  # without `install`; nor, then, which commands are a subagent's


def listed(home):
    return {each["pane"]["id"]: each for each in operate(home, "sessions", "--json").json["sessions"] if each["pane"]}


@pytest.mark.parametrize(
    "name", ["opencode", "opencode standalone", "opencode1", "opencode1 port", "gemini", "qwen", "copilot", "pi"]
)
def test_three_seats_find_their_panes_with_no_set_up(stage, home, make, name):
    rig = make(name)
    rig.start_all()
    _, second, third = stage.panes

    assert_each_finds_itself(rig.run_all(WHOAMI))
    claims = claim_all(rig)
    sessions = {pane: outcome.json["session"]["id"] for pane, outcome in claims.items()}
    assert len(set(sessions.values()) - {None}) == (0 if name in TELLS_NO_SESSION else 3)
    assert {pane: stage.label_of(pane) for pane in stage.panes} == seats_of(stage)
    assert {pane: each["agent"] for pane, each in listed(home).items()} == dict.fromkeys(stage.panes, rig.program)

    if name != "pi":  # which has no subagents
        subagent = rig.run_in_subagent(second, WHOAMI)
        assert (found(subagent), subagent.json["owner"]) == (second, name in TELLS_NO_SESSION)
    nested = rig.run_nested(second, WHOAMI)
    assert (found(nested), nested.json["owner"]) == ("unknown" if name == "opencode" else second, False)

    rig.quit(third)
    assert home.selfid("where", "team:co3").code == 3


@pytest.mark.parametrize("name", ["opencode", "opencode1", "gemini", "qwen", "copilot", "pi"])
def test_an_installed_agent_is_told_its_seat_is_followed_and_is_resumed(stage, home, make, name):
    rig, pane = make(name), stage.panes[0]
    operate(home, "install", rig.program)
    stage.ask(pane, "selfid claim team:alice")
    rig.start(pane)

    first = rig.run(pane, WHOAMI).json
    assert (first["seat"], first["owner"]) == ("team:alice", True)
    assert rig.model.heard("selfid send")
    assert_seated(stage, {pane: "team:alice"}, {pane: first["session"]["id"]})

    rig.slash(pane, rig.new_command)
    session = rig.run(pane, f"echo a word to remember >&2; {WHOAMI}").json["session"]["id"]
    assert session not in (None, first["session"]["id"])
    assert_seated(stage, {pane: "team:alice"}, {pane: session})
    assert listed(home)[pane]["id"] == session

    stage.close(pane)
    rig.model.requests.clear()
    resumed = stage.ask(stage.panes[1], "selfid resume team:alice")
    assert (resumed.code, "team:alice: resumed" in resumed.out) == (0, True), resumed
    pane = operate(home, "where", "team:alice", "--field", "pane.id").out
    rig.wait_ready(pane)
    assert rig.run(pane, WHOAMI).json["session"]["id"] == session
    assert rig.model.heard("a word to remember")


def test_spawn_has_nothing_to_say_of_an_agent_that_begins_with_no_session(stage, home, make):
    rig = make("pi")

    spawned = stage.ask(stage.panes[0], f"cd {rig.workspace}; selfid spawn team:bob --field pane.id -- pi")

    assert (spawned.code, spawned.err) == (0, "")
    rig.wait_ready(spawned.out)
    operate(home, "status", "--check")
    assert rig.run(spawned.out, "selfid whoami --field seat").out == "team:bob"
