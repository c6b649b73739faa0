"""Where `spawn` puts a pane, and what its command gets."""

import shlex

import pytest

from tests.stages.base import eventually
from tests.stages.tmux import TmuxStage


def listed(tmux, fields, *scope):
    return [line.split("|") for line in tmux.tmux("list-panes", *scope or ["-a"], "-F", fields).splitlines()]


def are_usable(tmux):
    return all(int(x) >= 50 and int(y) >= 12 for x, y in listed(tmux, "#{pane_width}|#{pane_height}"))


def window_of(tmux, pane, field="window_id"):
    return tmux.tmux("display", "-p", "-t", pane, f"#{{{field}}}")


def spawn(stage, words, prefix=""):
    spawned = stage.ask(stage.panes[0], f"{prefix} selfid spawn --field pane.id {words}")
    assert spawned.code == 0, spawned
    return spawned.out


def test_twenty_spawns_leave_every_pane_usable_and_open_windows_in_order(tmux):
    tmux.tmux("kill-window", "-t", "%1")  # a gap in the numbers is not the end
    assert tmux.ask("%0", "for n in $(seq 20); do selfid spawn dev:s$n -- cat || exit; done")[::2] == (0, "")
    assert are_usable(tmux)
    windows = [name for name, first in listed(tmux, "#{window_name}|#{==:#{pane_index},0}") if first == "1"]
    assert windows[2:] == ["dev:s4", "dev:s8", "dev:s12", "dev:s16", "dev:s20"]
    assert listed(tmux, "#{pane_id}|#{window_active}#{pane_active}", "-t", "%2") == [["%2", "11"]]
    assert window_of(tmux, "%0", "pane_active") == "1"


@pytest.mark.herdr
@pytest.mark.parametrize("stage", ["herdr"], indirect=True)
def test_twenty_spawns_on_herdr_leave_every_pane_usable(stage):
    assert stage.ask("w1:p1", "for n in $(seq 20); do selfid spawn dev:s$n -- cat || exit; done")[::2] == (0, "")
    snapshot = stage.request("session.snapshot")["snapshot"]
    rects = [pane["rect"] for layout in snapshot["layouts"] for pane in layout["panes"]]
    assert len(rects) == 23 and all(rect["width"] >= 53 and rect["height"] >= 14 for rect in rects)
    assert [tab["label"] for tab in snapshot["tabs"]][3:] == ["dev:s4", "dev:s8", "dev:s12", "dev:s16", "dev:s20"]
    assert snapshot["focused_pane_id"] == "w1:p3"


def test_spawns_at_once_do_not_halve_the_same_pane(tmux):
    assert tmux.ask("%0", "for n in $(seq 6); do selfid spawn dev:s$n -- cat & done; wait").err == ""
    assert len(tmux.live_panes()) == 9 and are_usable(tmux)


def test_the_users_own_panes_and_zoom_are_left_as_they_are(tmux):
    editor = tmux.tmux("split-window", "-dh", "-l", "100", "-t", "%0", "-P", "-F", "#{pane_id}", "cat")
    place = "#{pane_id}|#{pane_left}|#{pane_top}|#{pane_width}|#{pane_height}"
    before = listed(tmux, place, "-t", "%0")[-1]
    assert window_of(tmux, spawn(tmux, "dev:a -- cat")) == window_of(tmux, editor)
    assert before in listed(tmux, place)
    tmux.tmux("resize-pane", "-Z", "-t", "%0")
    assert window_of(tmux, spawn(tmux, "dev:b -- cat")) != window_of(tmux, editor)
    assert window_of(tmux, "%0", "window_zoomed_flag") == "1"


def test_window_and_split_say_where(tmux, home):
    seat = f"dev:#(touch {home.path}/ran)#I;"
    assert window_of(tmux, spawn(tmux, f"{shlex.quote(seat)} --window -- cat"), "window_name") == seat
    assert window_of(tmux, spawn(tmux, "ops:a --split down -- cat"), "pane_left},#{pane_top") == "0,23"
    assert window_of(tmux, spawn(tmux, "ops:b --split right -- cat"), "pane_left},#{pane_top") == "81,0"
    cramped = tmux.ask("%0", "selfid spawn ops:c --split down -- cat")
    assert cramped.code == 0 and "a window of its own" in cramped.err
    assert are_usable(tmux) and not (home.path / "ran").exists()


@pytest.mark.parametrize(
    "hook",
    [
        "run-shell 'exit 3'",
        "display -p %0",
        "select-pane -t %99",
        "run-shell 'sleep 8'",
        "select-layout -t %0 main-horizontal ; resize-pane -t %0 -y 40",
    ],
)
def test_the_users_own_hook_neither_fails_a_spawn_nor_cramps_its_pane(tmux, home, hook):
    tmux.tmux("set-hook", "-g", "after-split-window", hook)
    assert spawn(tmux, "dev:new -- cat") == "%3"
    assert home.selfid("where", "dev:new").out == tmux.ref("%3")
    assert are_usable(tmux)


@pytest.mark.parametrize(
    "line",
    [
        "set -g base-index 1; set -g renumber-windows on; set -g pane-border-status bottom; set -g default-size 60x26",
        "new-session -d -s mine; set -g default-command false; no-such-command",
        "set-hook -g after-new-window 'split-window -dh -l 20'; run-shell 'sleep 4'",
    ],
)
def test_the_users_own_configuration_does_not_stop_a_team(home, line):
    (home.path / ".tmux.conf").write_text(line.replace("; ", "\n") + "\n")
    assert [home.selfid("spawn", f"dev:s{n}", "--", "cat", LINES="27").code for n in range(4)] == [0] * 4
    sizes = home.run("tmux", "list-panes", "-af", "#{@selfid_label}", "-F", "#{pane_width} #{pane_height}").out
    assert [int(x) >= 50 and int(y) >= 12 for x, y in map(str.split, sizes.splitlines())] == [True] * 4
    assert home.selfid("status", "--check").code == 0


def test_a_failed_spawn_closes_its_pane_although_dead_ones_are_kept(tmux, home):
    tmux.tmux("set", "-g", "remain-on-exit", "on")
    (home.path / "broken").write_bytes(b"\0")
    (home.path / "broken").chmod(0o755)
    assert tmux.ask("%0", "selfid spawn dev:new -- ./broken").code == 1
    assert tmux.live_panes() == tmux.panes


def test_the_profile_goes_with_the_agent_and_no_sessions_variable_does(team, home):
    (home.path / "api").mkdir()
    team.stage.tmux("set-environment", "-g", "CODEX_THREAD_ID", "of the server's starter")
    own = {"CLAUDE_CONFIG_DIR": "work", "ANTHROPIC_API_KEY": "key", "CLAUDE_CODE_MESSAGING_TOKEN": "x", "OTHER": "x"}
    team.spawn("dev:a", "--cwd", "api", "--env", "ROLE=a=b #{c};", "--env", "EMPTY=", **own)
    (start,) = team.starts
    assert start["cwd"] == start["env"]["PWD"] == str(home.path / "api")
    carried = {
        name: value for name, value in start["env"].items() if name in {*own, "CODEX_THREAD_ID", "ROLE", "EMPTY"}
    }
    assert carried == {
        "CLAUDE_CONFIG_DIR": str(home.path / "work"),
        "ANTHROPIC_API_KEY": "key",
        "ROLE": "a=b #{c};",
        "EMPTY": "",
    }


def test_outside_any_terminal_it_starts_tmux_and_says_how_to_attach(team, home):
    first = home.selfid("spawn", "dev:a", "--", "claude", CLAUDE_CONFIG_DIR=str(home.path / "work"), CLAUDECODE="1")
    second = home.selfid("spawn", "dev:b", "--", "claude")
    assert first.err == second.err == "selfid: to see it, run `tmux attach -t dev`"
    assert home.run("tmux", "list-windows", "-t", "dev", "-F", "#W").out.split() == ["dev:a", "dev:b"]
    assert "CLAUDE" not in home.run("tmux", "show-environment", "-g").out
    assert home.selfid("status", "--check").code == 0


def test_a_named_socket_gets_a_new_server_only_when_its_terminal_is_named_too(home):
    other = TmuxStage(home, "other")
    refused = home.selfid("spawn", "dev:a", "--server", other.server, "--", "cat")
    assert refused.code == 4 and refused.err.endswith(f"write tmux:{other.server}")
    started = home.selfid("spawn", "dev:a", "--server", f"tmux:{other.server}", "--", "cat")
    assert started == (0, other.ref("%0"), f"selfid: to see it, run `tmux -S {other.server} attach -t dev`")


@pytest.mark.parametrize(
    "options", ["--split up", "--window --split down", "--cwd nowhere", "--cwd ''", "--env NAME", "--env 'A B=c'"]
)
def test_a_bad_option_is_one_line_and_opens_nothing(tmux, options):
    refused = tmux.ask("%0", f"selfid spawn dev:new {options} -- cat")
    assert (refused.code, refused.err.count("\n"), tmux.live_panes()) == (2, 0, tmux.panes)


def test_an_agent_that_ends_at_once_is_said_to_have(team, home):
    (home.path / "broken").touch()
    assert "has ended already" in team.stage.ask("%0", "selfid spawn dev:a -- claude").err
    eventually(lambda: team.stage.live_panes() == team.stage.panes, "its pane to close")
