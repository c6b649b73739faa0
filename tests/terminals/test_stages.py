"""The stages give what other tests rely on, and the stand-ins keep the real programs' traps."""

import psutil
import pytest

from tests.stages.base import eventually
from tests.stages.kitty import KittyStage
from tests.stages.wezterm import REAL_WEZTERM

SET_TITLE = r"printf '\033]2;busy\007' >/dev/tty"


def listing(orca):
    return orca.run_cli("terminal", "list", "--include-visual-layouts").json["result"]


def tab_titles(orca):
    return [tab["title"] for layout in listing(orca)["visualLayouts"] for tab in layout["root"]["tabs"]]


def test_three_panes_have_their_own_ids_and_ttys(stage):
    answers = [stage.ask(pane, f"echo ${stage.pane_variable}; tty").out.split() for pane in stage.panes]
    for pane, (variable, _) in zip(stage.panes, answers, strict=True):
        assert variable.endswith(pane.removeprefix("terminal_"))
    assert len({tty for _, tty in answers}) == 3


def test_labelling_typing_and_closing_reach_only_the_named_pane(stage):
    first, second, third = stage.panes
    stage.label(first, "team:é")
    stage.ask(first, SET_TITLE)
    assert [stage.label_of(pane) for pane in stage.panes] == ["team:é", "", ""]
    stage.type(second, "echo $((6 * 7))x")
    eventually(lambda: "42x" in stage.screen(second), "the echo")
    assert "42x" not in stage.screen(third)
    added = stage.add_pane()
    stage.close(second)
    assert stage.live_panes() == [first, third, added]


def test_a_restart_reuses_the_references(stage):
    before, pid = list(map(stage.ref, stage.panes)), stage.server_pid()
    stage.stop()
    stage.stop()
    stage.start()
    assert list(map(stage.ref, stage.panes)) == before
    assert stage.server_pid() != pid
    assert stage.ask(stage.panes[0], "echo up").out == "up"


@pytest.mark.desktop
def test_a_kitty_started_from_tmux_inherits_that_pane(home, tmux):
    with KittyStage(home, launch=lambda line: tmux.type(tmux.panes[0], line)) as kitty:
        assert kitty.ask(kitty.panes[1], "echo $TMUX_PANE").out == tmux.panes[0]


@pytest.mark.desktop
def test_a_renamed_zellij_session_leaves_the_old_name_in_its_panes(zellij):
    zellij.rename_session("other")
    assert zellij.ask(zellij.panes[0], "echo $ZELLIJ_SESSION_NAME").out == "main"
    assert zellij.focused() == zellij.panes[-1]


def test_wezterm_without_a_target_trusts_the_variable(wezterm):
    wezterm.run_cli("set-tab-title", "inherited", WEZTERM_PANE="1")
    assert [wezterm.label_of(pane) for pane in wezterm.panes] == ["", "inherited", ""]


@pytest.mark.skipif(bool(REAL_WEZTERM), reason="a bare mux server has no focus")
def test_wezterm_without_a_target_or_variable_uses_the_focused_pane(wezterm):
    wezterm.cli("set-tab-title", "stray")
    assert [wezterm.label_of(pane) for pane in wezterm.panes] == ["", "", "stray"]


def test_wezterm_shares_a_title_across_a_split(wezterm):
    wezterm.label("0", "team:a")
    assert wezterm.label_of(wezterm.split("0")) == "team:a"


@pytest.mark.parametrize("args", [["--pane-id=99"], ["--pane-id=0", "--", "no-such-program"]])
def test_wezterm_spawns_despite_a_missing_pane_or_program(wezterm, args):
    assert wezterm.cli("spawn", *args) == "3"


def test_a_wezterm_call_that_could_start_a_server_is_recorded(wezterm):
    assert wezterm.calls_that_could_start_a_server() == []
    wezterm.home.run("wezterm", "cli", "list", "--format=json")
    assert wezterm.calls_that_could_start_a_server() == ["cli list --format=json"]


def test_orca_with_an_empty_target_renames_some_tab(orca):
    assert orca.run_cli("terminal", "rename", "--terminal=", "--title=stray").json["ok"]
    assert orca.label_of(orca.panes[0]) == "stray"


def test_orca_shows_a_programs_title_like_a_label(orca):
    orca.label(orca.panes[0], "team:a")
    for pane in orca.panes[:2]:
        orca.ask(pane, SET_TITLE)
    eventually(lambda: tab_titles(orca)[:2] == ["team:a", "busy"], "the titles")


def test_orca_can_list_only_part_of_its_panes(orca):
    remote = orca.add_remote_row()
    assert listing(orca)["terminals"][-1]["leafId"] == remote
    orca.split(orca.panes[0])
    orca.omit_hosts(["runtime:far"])
    orca.truncate_listing(1)
    result = listing(orca)
    assert (result["truncated"], result["totalCount"]) == (True, 5)
    assert result["hostScope"]["omittedHostIds"] == ["runtime:far"]
    assert result["visualLayouts"][0]["root"]["tabs"][0]["panes"]["type"] == "terminal"


def test_orca_can_fail_with_exit_zero(orca):
    orca.fail("terminal.list")
    outcome = orca.run_cli("terminal", "list")
    assert (outcome.code, outcome.json["ok"]) == (0, False)


def test_orca_keeps_its_shells_but_forgets_their_keys_when_the_app_restarts(orca):
    orca.restart_app()
    worktrees = orca.run_cli("diagnostics", "memory").json["result"]["worktrees"]
    sessions = [session for worktree in worktrees for session in worktree["sessions"]]
    assert [session["paneKey"] for session in sessions] == [None] * 3
    assert {psutil.Process(session["pid"]).ppid() for session in sessions} == {orca.daemon_pid()}


@pytest.mark.parametrize(
    ("agent", "variables", "landed"),
    [
        ("claude", "", [True]),
        ("claude", "CLAUDE_JOB_DIR=job", []),
        ("codex", "CLAUDE_JOB_DIR=job", [True]),
        ("codex", "ORCA_PANE_KEY=", []),
        ("codex", "ORCA_TAB_ID=another", [False]),
    ],
)
def test_orcas_hook_posts_under_the_inherited_key(orca, agent, variables, landed):
    pane = orca.panes[0]
    orca.restart_app()
    assert orca.ask(pane, f"echo {{}} | {variables} {orca.hook_script(agent)}").code == 0
    assert [post["landedOn"] == orca.key_of(pane) for post in orca.posts()] == landed


def test_a_detached_orca_pane_posts_its_old_key_and_lands_on_the_new(orca):
    pane = orca.split(orca.panes[0])
    old_key = orca.key_of(pane)
    orca.detach(pane)
    orca.ask(pane, f"echo {{}} | {orca.hook_script('codex')}")
    (post,) = orca.posts()
    assert post["paneKey"] == old_key != orca.key_of(pane) == post["landedOn"]
    assert post["launchToken"] in orca.secrets()
