"""Finding a herdr pane: after moves, restarts and handoffs, among several servers, and nested with tmux."""

import pytest

from tests.stages.base import SHELL, eventually
from tests.stages.cast import Claude, Codex
from tests.stages.herdr import HerdrStage

pytestmark = pytest.mark.herdr

SEAT = "dev:alice"


def verdict(home):
    (row,) = home.selfid("status", "--json").json["seats"]
    return row["verdict"]


def test_a_moved_pane_answers_with_its_new_id(herdr):
    moved = herdr.move_to_new_workspace("w1:p1")
    answer = herdr.ask(moved, "selfid whoami --json").json
    assert (answer["pane"]["ref"], answer["route"]) == (herdr.ref(moved), "environment")
    shown = herdr.ask(moved, "selfid exec -- printenv HERDR_PANE_ID HERDR_TAB_ID HERDR_WORKSPACE_ID")
    assert shown.out.split() == ["w2:p1", "w2:t1", "w2"]


def test_a_seat_follows_its_pane_through_a_move(herdr, home):
    herdr.ask("w1:p1", f"selfid claim {SEAT}")
    moved = herdr.move_to_new_workspace("w1:p1")
    assert (home.selfid("where", SEAT).out, verdict(home)) == (herdr.ref(moved), "stale")
    assert herdr.ask(moved, "selfid claim dev:bob").code == 6
    assert herdr.ask(moved, f"selfid claim {SEAT}").out == herdr.ref(moved)
    assert verdict(home) == "ok"


def test_a_moved_panes_old_id_still_names_it(herdr, home):
    moved = herdr.move_to_new_workspace("w1:p1")
    assert home.selfid("label", SEAT, "--pane", "herdr:w1:p1") == (0, herdr.ref(moved), "")


def test_a_label_that_a_restart_restores_is_a_leftover(herdr, home):
    herdr.ask("w1:p1", f"selfid claim {SEAT}")
    herdr.stop()
    herdr.start()
    assert (herdr.label_of("w1:p1"), verdict(home)) == (SEAT, "gone")
    assert home.selfid("repair").code == 0
    assert herdr.label_of("w1:p1") == ""


def test_a_seat_whose_session_is_resumed_after_a_restart_is_put_back(herdr, home):
    seat = Claude(herdr, "w1:p1")
    seat.run(f"selfid claim {SEAT}")
    herdr.stop()
    herdr.start()
    Claude(herdr, "w1:p2", seat.session)
    assert home.selfid("repair").code == 0
    assert [herdr.label_of(pane) for pane in herdr.panes] == ["", SEAT, ""]
    assert herdr.session_of("w1:p2") == seat.session


def test_panes_and_seats_outlive_a_handoff(herdr, home):
    herdr.ask("w1:p1", f"selfid claim {SEAT}")
    moved = herdr.move_to_new_workspace("w1:p2")
    herdr.handoff()
    for pane in ("w1:p1", moved, herdr.add_pane()):
        assert herdr.ask(pane, "selfid whoami") == (0, herdr.ref(pane), "")
    assert home.selfid("where", SEAT).out == herdr.ref("w1:p1")
    assert herdr.ask("w1:p1", f"selfid claim {SEAT}").code == 0
    assert (herdr.record("w1:p1")["tokens"], verdict(home)) == ({"selfid_seat": SEAT}, "ok")


def test_codex_seats_are_told_apart_after_a_handoff(herdr):
    _, seat = Codex(herdr, "w1:p1"), Codex(herdr, "w1:p2")
    assert seat.run(f"selfid claim {SEAT}").code == 0
    herdr.handoff()
    assert seat.run(f"selfid whoami {SEAT}") == (0, herdr.ref("w1:p2"), "")


def test_two_servers_with_the_same_ids_are_never_confused(herdr, other_herdr, home):
    servers = {"dev:here": herdr, "dev:there": other_herdr}
    for seat, server in servers.items():
        assert server.ask("w1:p1", f"selfid claim {seat}").out == server.ref("w1:p1")
    for seat, server in servers.items():
        assert (server.label_of("w1:p1"), home.selfid("where", seat).out) == (seat, server.ref("w1:p1"))
    misled = other_herdr.ask("w1:p1", f"HERDR_SOCKET_PATH={herdr.server} selfid whoami")
    assert misled.out == other_herdr.ref("w1:p1")
    assert home.selfid("label", SEAT, "--pane", "herdr:w1:p1")[:2] == (5, "")


def test_a_daemon_from_one_server_writes_to_the_seats_own(herdr, other_herdr):
    _, seat = Codex(herdr, "w1:p1"), Codex(other_herdr, "w1:p1")
    assert seat.run(f"selfid claim {SEAT}") == (0, other_herdr.ref("w1:p1"), "")
    assert (other_herdr.label_of("w1:p1"), other_herdr.session_of("w1:p1")) == (SEAT, seat.session)
    assert (herdr.label_of("w1:p1"), herdr.session_of("w1:p1")) == ("", "")


def test_tmux_inside_herdr_wins(herdr, home):
    socket = home.path / "inner.sock"
    command, outcome = home.job("selfid whoami; selfid exec -- sh -c 'echo ${HERDR_PANE_ID-unset}'")
    herdr.type("w1:p1", f"tmux -S {socket} -f /dev/null new-session '{command}; {SHELL[0]}'")
    assert outcome().out.split() == [f"tmux:{socket}:%0", "unset"]


def test_herdr_inside_tmux_wins(tmux, home):
    herdr = HerdrStage(home)
    try:
        herdr.start_inside(tmux, "%0")
        pane = herdr.panes[1]
        assert herdr.ask(pane, "echo $TMUX_PANE").out == "%0"
        assert herdr.ask(pane, f"selfid claim {SEAT}") == (0, herdr.ref(pane), "")
        assert tmux.label_of("%0") == ""
    finally:
        herdr.stop()


def test_a_background_claude_session_with_a_panes_variables_writes_nothing(herdr, home):
    program = Claude(herdr, "w1:p2").program.with_name("background") / "claude"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nshift\n"$@"\nexit\n')
    program.chmod(0o755)
    outcome = herdr.ask("w1:p1", f"{program} --bg-pty-host selfid claim {SEAT} --json")
    assert (outcome.code, outcome.json["reason"]) == (3, "background_session")
    assert [(herdr.label_of(pane), herdr.session_of(pane)) for pane in herdr.panes] == [("", "")] * 3


def test_the_occupants_next_action_restores_its_label(herdr):
    _, seat = Codex(herdr, "w1:p1"), Codex(herdr, "w1:p2")
    seat.run(f"selfid claim {SEAT}")
    herdr.label("w1:p2", ".dotteam:alice")
    assert seat.hook().code == 0
    assert herdr.label_of("w1:p2") == SEAT


def test_spawn_leaves_the_focus_alone(herdr):
    assert herdr.ask("w1:p1", f"selfid spawn {SEAT} -- cat") == (0, herdr.ref("w1:p4"), "")
    assert herdr.record("w1:p3")["focused"]


def test_a_spawn_that_fails_closes_its_pane(herdr, home):
    (home.path / "not-a-program").write_bytes(b"\0")
    (home.path / "not-a-program").chmod(0o755)
    assert herdr.ask("w1:p1", f"selfid spawn {SEAT} -- ~/not-a-program").code == 1
    eventually(lambda: herdr.live_panes() == herdr.panes, "the pane to close")
    assert home.selfid("where", SEAT).code == 3
