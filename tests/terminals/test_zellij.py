"""What is particular to zellij: sessions that are names, and actions that land on the focused pane."""

import shutil
import socket

import pytest

from tests.stages.base import AS_ON_MACOS, eventually
from tests.stages.zellij import LaterZellijStage, ZellijStage

SEAT = "dev:alice"
FIRST, SECOND, FOCUSED = "terminal_0", "terminal_1", "terminal_2"


@pytest.mark.desktop
class TestBeforePaneAddressedActions:
    def test_no_command_acts_on_the_focused_pane(self, zellij, home):
        log, recorder = home.path / "calls", home.path / "recorder/zellij"
        recorder.parent.mkdir()
        real = shutil.which("zellij", path=home.env["PATH"])
        recorder.write_text(f'#!/bin/sh\necho "$*" >>{log}\nexec {real} "$@"\n')
        recorder.chmod(0o755)
        commands = [f"claim {SEAT}", "send dev alice alice hello", "repair", "doctor", "release"]
        zellij.ask(FIRST, f"PATH={recorder.parent}:$PATH; " + "; ".join(f"selfid {command}" for command in commands))
        assert log.read_text().splitlines() == ["--session=main --version"]

    def test_a_renamed_session_is_found_under_its_new_name(self, zellij, home):
        zellij.ask(FIRST, f"selfid claim {SEAT}")
        zellij.rename_session("renamed")
        assert zellij.ask(SECOND, "selfid whoami").out == f"zellij:renamed:{SECOND}"
        assert zellij.ask(SECOND, "selfid exec -- printenv ZELLIJ_SESSION_NAME").out == "renamed"
        assert home.selfid("where", SEAT).out == f"zellij:renamed:{FIRST}"

    def test_two_sessions_with_the_same_ids_are_told_apart(self, zellij, home):
        with ZellijStage(home, "other") as other:
            assert other.ask(FIRST, "ZELLIJ_SESSION_NAME=main selfid whoami").out == other.ref(FIRST)

    def test_a_pane_that_gets_a_closed_panes_id_does_not_get_its_seat(self, zellij, home):
        zellij.ask(FOCUSED, f"selfid claim {SEAT}")
        zellij.close(FOCUSED)
        assert zellij.add_pane() == FOCUSED
        assert home.selfid("where", SEAT)[:2] == (3, "")
        assert zellij.ask(FOCUSED, "selfid claim dev:bob").code == 0

    def test_a_detached_session_says_why_it_cannot_spawn(self, zellij, home):
        zellij.detach()
        outcome = home.selfid("spawn", SEAT, "--server", "zellij:main", "--", "cat")
        assert (outcome.code, "zellij attach main" in outcome.err) == (1, True)
        assert zellij.live_panes() == zellij.panes


def test_a_root_that_rewrites_its_variables_takes_no_other_panes_id(later_zellij):
    later_zellij.type(SECOND, "ZELLIJ_PANE_ID=0 exec bash --norc")
    expected = (0, later_zellij.ref(SECOND)) if AS_ON_MACOS else (4, "")  # a Mac hides the rewritten variable
    assert later_zellij.ask(SECOND, f"selfid claim {SEAT}")[:2] == expected
    assert later_zellij.label_of(FIRST) == ""


def test_a_release_gives_the_title_back_to_the_program(later_zellij):
    later_zellij.ask(FIRST, rf"selfid claim {SEAT}; printf '\033]2;busy\007' >/dev/tty")
    assert later_zellij.label_of(FIRST) == SEAT
    later_zellij.ask(FIRST, "selfid release")
    eventually(lambda: later_zellij.label_of(FIRST) == "busy", "the title")


def test_a_program_that_knows_no_brackets_gets_a_bare_paste(later_zellij, home):
    later_zellij.type(FIRST, f"selfid claim {SEAT}; stty raw; cat >typed")
    eventually((home.path / "typed").exists, "cat")
    later_zellij.ask(SECOND, "selfid send dev bob alice hello --paste")
    assert eventually((home.path / "typed").read_text, "the paste").startswith("[dev:bob] hello␊")


@pytest.mark.parametrize(("has_no_focus", "focused"), [(False, "terminal_3"), (True, FOCUSED)], ids=["0.44", "0.45"])
def test_spawn_leaves_the_focus_alone_where_zellij_can(home, has_no_focus, focused):
    with LaterZellijStage(home, has_no_focus=has_no_focus) as zellij:
        assert zellij.ask(FIRST, f"selfid spawn {SEAT} -- cat").out == zellij.ref("terminal_3")
        assert zellij.focused() == focused


def test_another_versions_dead_socket_does_not_hide_a_session_of_the_same_name(later_zellij, home):
    (home.path / "zellij/0.43.1").mkdir()
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(home.path / "zellij/0.43.1/main"))
    assert later_zellij.ask(FIRST, "selfid whoami").out == later_zellij.ref(FIRST)


def test_a_session_is_not_taken_for_a_folder_of_the_same_name(later_zellij, home):
    (home.path / "main").mkdir()
    assert home.selfid("label", SEAT, "--pane", later_zellij.ref(FIRST)) == (0, later_zellij.ref(FIRST), "")


def test_a_closed_pane_is_gone_even_while_its_process_lingers(later_zellij, home):
    pane = later_zellij.panes[0]
    later_zellij.type(pane, "trap '' HUP; touch ~/deaf; exec sleep 60")
    eventually((home.path / "deaf").exists, "the pane's process")
    later_zellij.close(pane)
    assert home.selfid("label", "dev:bob", "--pane", later_zellij.ref(pane))[:2] == (3, "")
