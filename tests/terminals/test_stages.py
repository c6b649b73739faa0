"""The stages give what other tests rely on, and WezTerm's stand-in keeps the traps of the real program."""

import pytest

from tests.stages.base import eventually
from tests.stages.kitty import KittyStage
from tests.stages.wezterm import REAL_WEZTERM

SET_TITLE = r"printf '\033]2;busy\007' >/dev/tty"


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
