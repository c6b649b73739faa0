"""What is particular to kitty: its remote control, and labels that are titles."""

import pytest

from tests.stages.base import eventually
from tests.stages.kitty import KittyStage, kitty_line, private_display

pytestmark = pytest.mark.desktop

SEAT = "dev:alice"


def test_a_kitty_started_from_a_tmux_pane_is_not_that_pane(home, tmux):
    with KittyStage(home, launch=lambda line: tmux.type("%0", line)) as kitty:
        assert kitty.ask("2", f"selfid claim {SEAT}") == (0, kitty.ref("2"), "")
        assert kitty.ask("2", "selfid exec -- sh -c 'echo ${TMUX_PANE-unset}'").out == "unset"
    assert tmux.label_of("%0") == ""


def test_with_remote_control_off_it_says_how_to_turn_it_on(home, tmux):
    command, outcome = home.job("selfid whoami")
    with private_display(home) as display:
        tmux.type("%0", kitty_line(display, *command.split()))
        answer = outcome()
    assert answer[:2] == (4, "")
    assert "allow_remote_control socket-only" in answer.err


def test_a_kitty_without_remote_control_is_not_taken_for_the_one_that_started_it(kitty, home):
    command, outcome = home.job(f"selfid claim {SEAT}")
    kitty.type("1", kitty_line(kitty.display, *command.split()))
    assert outcome()[:2] == (4, "")
    assert kitty.label_of("1") == ""


def test_an_abstract_socket_is_reached(home, tmux):
    command, outcome = home.job(f"selfid claim {SEAT} && selfid where {SEAT}")
    address = f"@{home.path}/abstract"
    with private_display(home) as display:
        tmux.type("%0", kitty_line(display, *command.split(), listen_on=address))
        answer = outcome()
    assert (answer.out.split(), answer.err) == ([f"kitty:{address}:1"] * 2, "")


def test_the_second_socket_of_a_single_instance_is_passed_over(home, tmux):
    command, outcome = home.job("SELFID_DEBUG=1 selfid whoami")
    address, options = home.path / "remote", ["--single-instance", f"--instance-group={home.path.name}"]
    with private_display(home) as display:
        tmux.type("%0", kitty_line(display, *options, *command.split(), listen_on=address))
        answer = outcome()
    assert (answer.out, "kitty-ipc" in answer.err) == (f"kitty:{address}:1", False)


def test_a_label_outlasts_the_titles_that_programs_set(kitty, home):
    kitty.ask("1", rf"selfid claim {SEAT}; printf '\033]2;busy\007' >/dev/tty")
    assert home.selfid("status", "--check").code == 0
    assert kitty.label_of("1") == SEAT


def test_a_title_that_looks_like_a_seat_is_not_listed_as_one(kitty, home):
    kitty.ask("1", r"printf '\033]2;me@box:~\007' >/dev/tty")
    eventually(lambda: kitty.label_of("1") == "me@box:~", "the title")
    assert home.selfid("status", "--json").json["seats"] == []


def test_spawn_leaves_the_focus_alone(kitty):
    assert kitty.ask("1", f"selfid spawn {SEAT} -- cat") == (0, kitty.ref("4"), "")
    assert kitty.focused() == "3"


def test_without_kitty_on_the_path_its_own_program_serves(kitty):
    checks = kitty.ask("1", "selfid=$(command -v selfid); PATH=/nowhere $selfid doctor --json").json["checks"]
    assert [each["level"] for each in checks if each["topic"] == "kitty"] == ["ok"]
