"""OpenCode's shared servers, whose variables and ancestry belong to another pane."""

import pytest

from tests.agents.observe import (
    REFUSALS,
    WHOAMI,
    assert_each_finds_itself,
    assert_none_finds_another,
    assert_seated,
    claim_all,
    found,
    label_all,
    operate,
    seats_of,
    sessions_in,
)
from tests.agents.rigs.opencode import PASSWORD

pytestmark = [pytest.mark.agents, pytest.mark.others]


def start_all(rig):
    """With a server of their own in a fourth pane, where the mode has one."""
    if rig.mode == "server":
        rig.serve(rig.stage.add_pane())
    rig.start_all()


def held_turn(rig, pane):
    """Begin a turn. The function that is returned lets it run `whoami`, and gives the outcome."""
    go = rig.home.path / rig.model.unique("go")
    errand = rig.begin(pane, f": >{go}.waits; until [ -e {go} ]; do sleep 0.05; done; {WHOAMI}")
    rig.wait(pane, go.with_suffix(".waits").exists, "the command to start")

    def finish():
        go.touch()
        return rig.outcome(rig.stage.panes[0], errand)

    return finish


@pytest.mark.parametrize("name", ["opencode server", "opencode1 server"])
def test_under_an_explicit_server_a_label_is_enough_and_its_own_pane_is_never_the_answer(stage, home, make, name):
    rig = make(name)
    start_all(rig)
    assert_none_finds_another(rig.run_all(WHOAMI))

    label_all(stage)
    assert_each_finds_itself(rig.run_each({pane: f"{WHOAMI} {seat}" for pane, seat in seats_of(stage).items()}))

    first, last, third = stage.panes
    finish = held_turn(rig, last)
    for pane in (first, third, last):
        rig.quit(pane)
    assert found(finish()) in REFUSALS


@pytest.mark.parametrize("name", ["opencode", "opencode server", "opencode1 server"])
def test_the_plugin_tells_sessions_with_equal_titles_apart(stage, home, make, name):
    rig = make(name, title="One title for all")
    operate(home, "install", "opencode")
    start_all(rig)

    assert_each_finds_itself(rig.run_all(WHOAMI), "session")
    sessions = sessions_in(claim_all(rig))
    assert_seated(stage, seats_of(stage), sessions)

    subagent = rig.run_in_subagent(stage.panes[2], WHOAMI)
    assert (found(subagent), subagent.json["owner"]) == (stage.panes[2], False)
    assert_seated(stage, seats_of(stage), sessions)

    assert operate(home, "send", "team:co2", "a word for the second", "--field", "via").out == "inbox"
    rig.wait(stage.panes[1], lambda: "a word for the second" in stage.screen(stage.panes[1]), "the message")
    printed = [home.selfid(verb, "--json").out for verb in ("status", "sessions", "doctor")]
    stored = [path.read_bytes() for path in (home.path / ".local/state/selfid").rglob("*") if path.is_file()]
    assert not any(PASSWORD in text for text in printed)
    assert not any(PASSWORD.encode() in data for data in stored)


def test_equal_titles_are_refused_with_the_cure(stage, make):
    rig = make("opencode", title="One title for all")
    rig.start_all()
    rig.run_all("true")

    for outcome in rig.run_all(WHOAMI).values():
        assert found(outcome) == "unknown"
        assert "selfid install opencode" in outcome.json["hint"]


@pytest.mark.parametrize("installed", [False, True], ids=["by titles", "by the plugin"])
def test_a_glance_at_a_tab_never_moves_its_session(stage, home, make, installed):
    rig = make("opencode")
    if installed:
        operate(home, "install", "opencode")
    rig.start_all()
    sessions = sessions_in(claim_all(rig))
    _, owner, glancer = stage.panes
    owners_tab, glancers_tab = rig.title(owner), rig.title(glancer)

    rig.glance(glancer, owners_tab)
    assert found(rig.run(owner, WHOAMI)) == (owner if installed else "ambiguous")
    assert found(rig.run(owner, f"{WHOAMI} team:co2")) == owner

    operate(home, "send", "team:co3", "a word for the glancer")
    rig.glance(glancer, glancers_tab)  # the server now gives the owner's commands the glancer's variables
    rig.wait(glancer, lambda: "a word for the glancer" in stage.screen(glancer), "the message")
    assert "a word for the glancer" not in stage.screen(owner)
    assert found(rig.run(owner, WHOAMI)) == owner

    finish = held_turn(rig, owner)
    rig.glance(owner, glancers_tab)
    rig.glance(glancer, owners_tab)
    assert found(finish()) in REFUSALS
    home.selfid("repair")
    assert {pane: stage.session_of(pane) for pane in sessions} == sessions

    rig.glance(owner, owners_tab)
    finish = held_turn(rig, owner)
    rig.quit(owner)
    assert found(finish()) in REFUSALS


def test_a_client_that_others_attach_to_does_not_lend_them_its_pane(stage, make):
    rig = make("opencode1 port")
    host, guest, elsewhere = stage.panes
    rig.start(host)
    rig.run(host, "true")
    rig.attach(guest)
    rig.run(guest, "true")
    assert [found(rig.run(pane, WHOAMI)) for pane in (host, guest)] == [host, guest]

    rig.attach(elsewhere, f"--dir {stage.home.path / 'bin'}")
    finish = held_turn(rig, host)
    assert found(rig.run(elsewhere, WHOAMI)) in REFUSALS
    assert found(finish()) == host

    finish = held_turn(rig, guest)
    rig.quit(guest)
    assert found(finish()) in REFUSALS
