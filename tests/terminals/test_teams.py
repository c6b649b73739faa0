"""Each terminal does what it can for a team, and says in one line what it cannot."""

from tests.stages.base import eventually

SPLITS = {"tmux", "herdr", "kitty"}
FOCUSES = {"tmux", "herdr", "kitty", "wezterm"}


def assert_unsupported(outcome):
    assert (outcome.code, outcome.json["reason"], outcome.err.count("\n")) == (1, "unsupported", 0)


def test_a_seat_is_spawned_renamed_focused_and_closed(stage, home):
    pane = stage.ask(stage.panes[0], "selfid spawn dev:a --field pane.id -- cat").out
    assert home.selfid("rename", "dev:a", "dev:b").code == 0
    assert home.selfid("status", "dev:b", "--check").code == 0
    focused = home.selfid("focus", "dev:b", "--json")
    if stage.terminal in FOCUSES:
        assert (focused.code, focused.json["pane"]["id"]) == (0, pane)
    else:
        assert_unsupported(focused)
    if stage.terminal == "kitty":
        assert stage.focused() == pane
    closed = home.selfid("close", "dev:b", "--json")
    if stage.terminal == "zellij" and "0.44" in closed.err:
        assert_unsupported(closed)
    else:
        assert closed.code == 0, closed
        assert eventually(lambda: stage.live_panes() == stage.panes, "the pane to close")


def test_a_split_or_a_window_that_was_asked_for_is_made_or_refused(stage):
    option, can = ("--window", False) if stage.terminal == "zellij" else ("--split down", stage.terminal in SPLITS)
    spawned = stage.ask(stage.panes[0], f"selfid spawn dev:a {option} --json -- cat")
    assert len(stage.live_panes()) == len(stage.panes) + can
    assert (spawned.code, spawned.json["reason"]) == ((0, "placed") if can else (1, "unsupported"))
