"""What the hook tells an agent about its seat."""

import json

from tests.stages.cast import Claude


def told(agent, event="PreToolUse", **fields):
    outcome = agent.hook(event, **fields)
    return outcome.out and outcome.json["hookSpecificOutput"]["additionalContext"]


def test_an_agent_is_told_at_its_start_and_of_each_change_but_no_more(tmux, home):
    agent = Claude(tmux, "%1")
    assert told(agent, "SessionStart") == ""

    home.selfid("label", "dev:alice", "--pane", "%1")
    assert told(agent, agent_id="subagent") == ""
    assert "you are the seat dev:alice" in told(agent, "UserPromptSubmit")
    assert (told(agent), told(agent, "UserPromptSubmit")) == ("", "")

    home.selfid("label", "dev:bob", "--pane", "%0")
    home.selfid("label", "ops:carol", "--pane", "%2")
    news = told(agent)
    assert ("seats: dev:bob." in news, "carol" in news, len(news.splitlines())) == (True, False, 4)
    assert told(agent, "SessionStart") == news
    assert agent.run(news.splitlines()[1].partition("run: ")[2]) == (0, tmux.ref("%0"), "")

    home.selfid("label", "dev:dan", "--pane", "%1", "--force")
    assert "you are the seat dev:dan" in told(agent)
    home.selfid("release", "dev:dan")
    assert told(agent, "SessionStart") == ""


def test_a_teammates_conversation_does_not_become_the_seats(tmux, home):
    alice, bob = Claude(tmux, "%0"), Claude(tmux, "%1")
    alice.run("selfid claim dev:alice")
    bob.run("selfid claim dev:bob")
    assert told(bob, "SessionStart", session_id=alice.session) == ""
    assert home.selfid("where", "dev:bob", "--field", "session.id").out == bob.session


def turn_to(agent, session):
    """As `/resume` does."""
    row = agent.home.path / f".claude/sessions/{agent.pid}.json"
    row.write_text(json.dumps(json.loads(row.read_text()) | {"sessionId": session}))


def test_neither_repair_nor_close_gives_a_seat_a_teammates_conversation(tmux, home):
    alice, bob = Claude(tmux, "%0"), Claude(tmux, "%1")
    alice.run("selfid claim dev:alice")
    bob.run("selfid claim dev:bob")
    turn_to(bob, alice.session)

    repaired = home.selfid("repair", "--json")
    assert (repaired.code, [each["seat"] for each in repaired.json["unsettled"]]) == (7, ["dev:bob"])
    assert home.selfid("close", "dev:bob", "--yes").code == 0
    assert home.selfid("status", "dev:bob", "--history", "--field", "history.0.session").out == bob.session
    assert alice.session not in home.selfid("status", "dev:bob", "--history", "--json").out


def test_repair_follows_two_seats_that_have_swapped_conversations(tmux, home):
    alice, bob = Claude(tmux, "%0"), Claude(tmux, "%1")
    alice.run("selfid claim dev:alice")
    bob.run("selfid claim dev:bob")
    turn_to(bob, alice.session)
    turn_to(alice, bob.session)
    assert (home.selfid("repair").code, home.selfid("status", "--check").code) == (0, 0)
