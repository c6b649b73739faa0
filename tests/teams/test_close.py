"""`close`."""

from tests.stages.base import ACTORS, eventually


def test_a_closed_seat_comes_back_by_name_and_not_with_its_team(any_team, home):
    team = any_team
    pane, _ = team.spawn("dev:a"), team.spawn("dev:b")
    refused = home.selfid("close", "dev:a")
    assert refused.code == 2 and "--yes" in refused.err and pane in team.stage.live_panes()
    assert home.selfid("close", "dev:a", "--yes") == (0, f"closed dev:a in {team.stage.ref(pane)}", "")
    assert pane not in team.stage.live_panes() and list(team.status()) == ["dev:b"]
    assert team.outcomes("--team", "dev") == {"dev:b": "already live"}
    assert team.outcomes("dev:a") == {"dev:a": "resumed"}
    assert team.starts[-1]["session"] == team.starts[0]["session"]


def test_a_team_is_closed_but_for_the_callers_own_pane(team, home):
    team.stage.ask("%0", "selfid claim dev:lead")
    team.spawn("dev:a")
    other = team.spawn("devops:b", command=["cat"])
    assert team.stage.ask("%0", "selfid close dev:lead --yes").code == 6
    closed = team.stage.ask("%0", "selfid close --team dev --yes")
    assert closed.code == 0 and "dev:lead is in this very pane" in closed.err
    assert team.stage.live_panes() == [*team.stage.panes, other]
    assert "dev:a" not in team.outcomes()
    assert team.outcomes("--team", "dev")["dev:a"] == "resumed"


def test_a_person_is_asked_and_only_yes_closes(team, home):
    pane = team.spawn("dev:a")
    for answer, panes in (("", 4), ("y", 3)):
        team.stage.type("%0", f"clear; selfid close dev:a; touch ~/answered{answer}")
        eventually(lambda: team.stage.screen("%0").endswith("[y/N]"), "the question")
        team.stage.type("%0", answer)
        eventually((home.path / f"answered{answer}").exists, "close to end")
        assert len(team.stage.live_panes()) == panes
    assert pane not in team.stage.live_panes()


def test_a_seat_with_no_agent_needs_no_yes_and_closing_the_last_pane_is_no_failure(team, home):
    team.spawn("dev:a", command=["cat"])
    for pane in team.stage.panes:
        team.stage.close(pane)
    assert home.selfid("close", "--team", "dev").code == 2
    assert home.selfid("close", "dev:a").code == 0


def test_no_pane_is_closed_on_the_word_of_an_id_or_a_label(team, home):
    home.selfid("label", "dev:a", "--pane", "%1")
    team.stage.tmux("respawn-pane", "-k", "-t", "%1")
    team.stage.label("%2", "dev:b")
    assert [home.selfid("close", seat, "--yes").code for seat in ("dev:a", "dev:b")] == [3, 3]
    assert home.selfid("close", "--team", "dev", "--yes").out == ""
    assert home.selfid("close", "--yes").code == 2
    assert team.stage.live_panes() == team.stage.panes


def test_nothing_is_closed_by_a_caller_whose_own_pane_cannot_be_told(team, home):
    home.selfid("label", "dev:a", "--pane", "%1")
    assert team.stage.ask("%1", "selfid close dev:a --yes", team.stage.daemon("%0")).code == 4
    assert team.stage.live_panes() == team.stage.panes


def test_a_caller_on_a_hidden_pty_does_not_close_the_pane_that_it_came_from(team, home):
    home.selfid("label", "dev:a", "--pane", "%1")
    assert team.stage.ask("%1", "selfid close dev:a --yes", f"{ACTORS} hide {{}}").code == 6


def test_the_session_that_is_shown_at_the_close_is_the_one_that_is_resumed(team, home):
    home.selfid("label", "dev:a", "--pane", "%1")
    session = team.start_by_hand("%1", "claude")
    assert home.selfid("close", "dev:a", "--yes").code == 0
    assert team.resume("dev:a")["dev:a"]["command"][1:] == ["--resume", session]
