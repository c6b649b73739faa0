"""What is particular to WezTerm: ttys, tab-wide labels, and a command line that likes to start servers."""

import os

import pytest

from tests.stages.wezterm import WeztermStage

SEAT = "dev:alice"


def test_no_call_could_start_a_server(wezterm, home):
    commands = [f"claim {SEAT}", "spawn dev:bob -- cat", "send dev alice bob hello", "status", "doctor", "release"]
    # Through PATH, where the calls are recorded.
    line = "unset WEZTERM_EXECUTABLE_DIR; " + " && ".join(f"selfid {command}" for command in commands)
    assert wezterm.ask("0", line).code == 0
    assert wezterm.calls_that_could_start_a_server() == []


@pytest.mark.parametrize("leaves_its_socket", [False, True])
def test_a_server_that_has_ended_stays_ended(wezterm, home, leaves_its_socket):
    wezterm.ask("0", f"selfid claim {SEAT}")
    os.link(wezterm.server, home.path / "socket")
    wezterm.stop()
    if leaves_its_socket:
        os.link(home.path / "socket", wezterm.server)
    assert home.selfid("spawn", "dev:bob", "--server", f"wezterm:{wezterm.server}", "--", "cat")[:2] == (4, "")
    assert home.selfid("repair").code == 0
    assert wezterm.run_cli("list", "--format=json").code == 1


def test_in_a_split_tab_the_placement_stands_in_for_the_label(wezterm, home):
    daemon = wezterm.daemon("2")
    panes = {SEAT: "0", "dev:bob": wezterm.split("0")}
    for seat, pane in panes.items():
        assert wezterm.ask(pane, f"selfid claim {seat}") == (0, wezterm.ref(pane), "")
    for seat, pane in panes.items():
        assert wezterm.ask(pane, f"selfid whoami {seat}", daemon).out == wezterm.ref(pane)
    assert wezterm.label_of("0") == ""
    assert home.selfid("status", "--check").code == 0


def test_the_title_of_a_split_tab_names_no_pane(wezterm):
    daemon = wezterm.daemon("2")
    wezterm.label("0", SEAT)
    wezterm.split("0")
    assert wezterm.ask("0", f"selfid whoami {SEAT}", daemon)[:2] == (4, "")


def test_a_tabs_title_does_not_pass_to_the_pane_that_is_left(wezterm, home):
    daemon = wezterm.daemon("2")
    wezterm.ask("0", f"selfid claim {SEAT}")
    left = wezterm.split("0")
    wezterm.close("0")
    assert wezterm.ask(left, f"selfid whoami {SEAT}", daemon)[:2] == (4, "")
    assert home.selfid("where", SEAT)[:2] == (3, "")


def test_a_release_in_a_split_tab_leaves_no_seat_behind(wezterm, home):
    wezterm.ask("0", f"selfid claim {SEAT}")
    left = wezterm.split("0")
    assert wezterm.ask("0", "selfid release").code == 0
    wezterm.close("0")
    assert (wezterm.label_of(left), home.selfid("where", SEAT).code) == ("", 3)


def test_two_servers_with_the_same_ids_are_told_apart(wezterm, home):
    with WeztermStage(home, "other") as other:
        claimed = other.ask("0", f"WEZTERM_UNIX_SOCKET={wezterm.server} selfid claim {SEAT}")
        assert (claimed.out, other.label_of("0"), wezterm.label_of("0")) == (other.ref("0"), SEAT, "")
