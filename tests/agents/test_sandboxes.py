"""Real agents whose commands see no ancestors and reach no socket, before and after `selfid install`."""

import pytest

from tests.agents.observe import (
    WHOAMI,
    assert_each_finds_itself,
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

NETWORK = "[sandbox_workspace_write]\nnetwork_access = true"
OWN_TITLE = '[tui]\nterminal_title = ["project-name", "activity"]'  # the id will follow the spinner
SANDBOXES = {
    "read-only": {"sandbox": "read-only"},
    "workspace-write-in-code-mode": {"sandbox": "workspace-write", "code_mode": True},
    "workspace-write-with-network": {"sandbox": "workspace-write", "config": NETWORK},
    "read-only-on-ws": {"sandbox": "read-only", "host": "ws", "config": OWN_TITLE},
}


@pytest.mark.parametrize("options", SANDBOXES.values(), ids=SANDBOXES)
def test_three_sandboxed_codex_seats_give_three_panes(stage, make_codex, options):
    codex = make_codex(title="Same topic", **options)
    operate(stage.home, "install", "codex")
    codex.start_all()
    _, second, third = stage.panes

    first_turn = codex.run_all(WHOAMI)
    assert_each_finds_itself(first_turn)
    assert {pane: stage.session_of(pane) for pane in stage.panes} == sessions_in(first_turn)

    label_all(stage)
    codex.slash(second, "/new")
    claims = claim_all(codex)
    assert_seated(stage, seats_of(stage), sessions_in(claims))

    placed = records(stage, third, "team:co3")
    assert codex.run(second, "selfid claim team:co3").code == 6
    assert records(stage, third, "team:co3") == placed


def test_a_first_claim_in_a_sandbox_is_refused_with_a_cure_that_works(stage, make_codex):
    codex = make_codex(sandbox="workspace-write")
    operate(stage.home, "install", "codex")
    first, pane, _ = stage.panes
    codex.start(first)
    codex.start(pane)

    refused = codex.run(pane, "selfid claim team:alice")
    assert (refused.code, refused.out, stage.label_of(pane)) == (4, "", "")
    assert all(cure in refused.err for cure in ("before starting", "!selfid claim team:alice", "selfid spawn"))

    assert codex.run_as_user(pane, "selfid claim team:alice").out == stage.ref(pane)
    assert codex.run(pane, "selfid claim team:alice")[:2] == (0, stage.ref(pane))

    subagent = codex.run_in_subagent(pane, WHOAMI)
    assert (found(subagent), subagent.json["owner"]) == (pane, False)
    assert_seated(stage, {pane: "team:alice"}, {pane: codex.session(pane)})


@pytest.mark.parametrize("config", ["", NETWORK], ids=["no-network", "network"])
def test_a_codex_sandbox_without_the_hook_says_unknown_and_names_the_cure(stage, make_codex, config):
    codex = make_codex(sandbox="workspace-write", config=config)
    first, pane, _ = stage.panes
    codex.start(first)
    codex.start(pane)
    label_all(stage)

    for outcome in codex.run_each({first: WHOAMI, pane: "selfid claim team:co2 --json"}).values():
        assert (outcome.code, found(outcome), outcome.json["reason"]) == (4, "unknown", "sandboxed")
        assert "selfid install codex" in outcome.err


def test_unlabelled_seats_on_a_ws_server_give_three_panes_after_install(stage, make_codex):
    codex = make_codex(host="ws", title="Same topic")
    operate(stage.home, "install", "codex")
    codex.start_all()

    assert_each_finds_itself(codex.run_all(WHOAMI), route="session")
    claims = claim_all(codex)
    assert_seated(stage, seats_of(stage), sessions_in(claims))


def test_claudes_bash_sandbox_needs_the_hook_and_then_knows_its_pane(stage, make_claude):
    claude = make_claude(sandbox=True)
    bare, pane, _ = stage.panes
    claude.start(bare)
    unhooked = claude.run(bare, WHOAMI)
    assert (unhooked.code, found(unhooked)) == (4, "unknown")
    assert "selfid install claude" in unhooked.err

    operate(stage.home, "install", "claude")
    claude.start(pane)
    assert_each_finds_itself({pane: claude.run(pane, WHOAMI)}, route="environment")
    assert claude.run(pane, "selfid claim team:alice").code == 4

    operate(stage.home, "label", "team:alice", "--pane", stage.ref(pane))
    claude.slash(pane, "/clear")
    claim = claude.run(pane, "selfid claim team:alice --json")
    assert_each_finds_itself({pane: claim})
    assert_seated(stage, {pane: "team:alice"}, sessions_in({pane: claim}))
