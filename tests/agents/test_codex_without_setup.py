"""Real Codex as it comes: no hook, no title setting and, unless a test adds them, no labels."""

import pytest

from selfid.version import __version__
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
    records,
    seats_of,
    sessions_in,
)

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("title", [None, "Same topic"], ids=["distinct-names", "equal-names"])
def test_three_seats_on_one_daemon_keep_their_panes_through_new_threads_and_a_restart(stage, make_codex, title):
    codex = make_codex(title=title)
    codex.start_all()
    first, second, third = stage.panes

    first_turn = codex.run_all(WHOAMI)
    assert_each_finds_itself(first_turn, route="session")
    assert {outcome.json["session"]["kind"] for outcome in first_turn.values()} == {"daemon-hosted"}
    before = sessions_in(claim_all(codex))
    assert_seated(stage, seats_of(stage), before)

    codex.slash(second, "/new")
    codex.slash(third, "/fork")
    assert_each_finds_itself(codex.run_all(WHOAMI))
    after = sessions_in(claim_all(codex))
    assert [pane for pane in stage.panes if after[pane] == before[pane]] == [first]
    assert_seated(stage, seats_of(stage), after, unchecked=stage.panes)  # an idle thread may share its name

    codex.restart_daemon()
    assert_each_finds_itself(codex.run_all(WHOAMI))
    # The daemon may put a client's name and version into its later requests.
    assert not [value for value in codex.model.header_values if f"; {__version__})" in value]


def test_subagents_and_nested_agents_get_the_pane_but_cannot_take_it(stage, codex, claude):
    first, second, _ = stage.panes
    codex.start(first)
    codex.start(second)
    claim_all(codex)
    before = records(stage, second, "team:co2")
    line = f"{WHOAMI}; selfid claim team:co2 >&2; selfid claim team:helper"

    outcomes = [codex.run_in_subagent(second, line)]
    for nested, launcher in (codex, "codex exec --skip-git-repo-check"), (claude, "claude -p"):
        errand = nested.errand(line)
        codex.run(second, f"{launcher} {errand.prompt} </dev/null")
        outcomes.append(nested.outcome(second, errand))

    told = [(found(each), each.json["owner"], each.json["session"]["kind"], each.code) for each in outcomes]
    assert told == [(second, False, kind, 6) for kind in ("subagent", "nested", "nested")]
    assert records(stage, second, "team:co2") == before


@pytest.mark.parametrize("title", [None, "Same topic"], ids=["distinct-names", "equal-names"])
def test_a_thread_that_changes_clients_never_names_the_other_pane(stage, make_codex, title):
    codex = make_codex(title=title)
    bystander, loader, viewer = stage.panes
    codex.start(bystander)
    codex.start(loader)
    thread = sessions_in(claim_all(codex))[loader]
    codex.wait_named()
    codex.start(viewer, f"resume {thread}")
    placed = records(stage, loader, "team:co2")

    for prompted in (viewer, loader):
        assert_none_finds_another({prompted: codex.run(prompted, WHOAMI)})
    assert found(codex.run(viewer, "selfid claim team:co3 --json")) in (viewer, *REFUSALS)
    assert records(stage, loader, "team:co2") == placed

    # The daemon goes on naming the loader, which now shows something else.
    codex.slash(loader, "/new")
    acceptable = (viewer, *REFUSALS) if title else (viewer,)
    assert found(codex.run(viewer, WHOAMI)) in acceptable
    assert_none_finds_another(codex.run_all(WHOAMI))
    codex.run(viewer, "selfid claim team:co3")
    assert records(stage, loader, "team:co2") == placed

    codex.quit(loader)
    assert found(codex.run(viewer, WHOAMI)) in acceptable


@pytest.mark.parametrize("title", [None, "Same topic"], ids=["distinct-names", "equal-names"])
def test_seats_on_a_ws_server_are_right_with_labels_and_never_wrong_without(stage, make_codex, title):
    codex = make_codex(host="ws", title=title)
    codex.start_all()

    assert_none_finds_another(codex.run_all(WHOAMI))
    assert_none_finds_another(codex.run_all(WHOAMI))

    label_all(stage)
    claims = claim_all(codex)
    assert_each_finds_itself(claims, route="label")
    assert_seated(stage, seats_of(stage), sessions_in(claims), unchecked=stage.panes)

    _, second, third = stage.panes
    placed = records(stage, third, "team:co3")
    codex.run(second, "selfid claim team:co3")
    assert records(stage, third, "team:co3") == placed

    # With no session on record, only the name in its title protects the seat from a thread that has none yet.
    if title is None:
        codex.wait_named()
        operate(stage.home, "release", "team:co3")
        label_all(stage)
        placed = records(stage, third, "team:co3")
        codex.slash(second, "/new")
        assert codex.run(second, "selfid claim team:co3").code != 0
        assert records(stage, third, "team:co3") == placed


def test_sessions_outside_the_daemon_resolve_by_the_environment(stage, make_codex):
    codex = make_codex(title="Same topic")
    shared, embedded, headless = stage.panes
    codex.start(shared)
    codex.start(embedded, "--no-daemon")

    outcomes = {embedded: codex.run(embedded, WHOAMI), headless: codex.run_exec(headless, WHOAMI)}

    assert_each_finds_itself(outcomes, route="environment")
    assert [outcome.json["session"]["kind"] for outcome in outcomes.values()] == ["foreground", "headless"]
    together = codex.run_all(WHOAMI)
    assert_each_finds_itself(together)

    # The one title left with the thread's name is of a client that is not the daemon's.
    codex.wait_named()
    codex.quit(shared)
    assert stage.home.selfid("whoami", "--session", sessions_in(together)[shared]).out == ""
