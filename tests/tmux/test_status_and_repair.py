import json
import subprocess

import pytest

from tests.stages.base import RELAYED, eventually
from tests.stages.cast import Claude, Codex
from tests.stages.tmux import TmuxStage


def verdicts(home, *options):
    return {row["seat"]: row["verdict"] for row in home.selfid("status", "--json", *options).json["seats"]}


def assert_one_repair_mends(home, seats):
    before = home.selfid("status", "--json").out
    assert home.selfid("status", "--check").code == 7
    planned = home.selfid("repair", "--dry-run", "--json").json["changes"]
    assert home.selfid("status", "--json").out == before
    done = home.selfid("repair", "--json")
    assert (done.code, done.json["changes"]) == (0, planned)
    assert verdicts(home) == dict.fromkeys(seats, "ok")
    assert home.selfid("status", "--check").code == 0
    assert home.selfid("repair") == (0, "nothing to repair", "")


@pytest.fixture
def seated(tmux):
    tmux.ask("%0", "selfid claim dev:alice")
    tmux.ask("%1", "selfid claim dev:bob")
    return tmux


def test_the_table_that_looked_like_three_bugs(tmux, home):
    closed = tmux.add_pane()
    second, third = Codex(tmux, "%1"), Codex(tmux, "%2")
    first = Codex(tmux, closed)
    for name, seat in {"t:co1": first, "t:co2": second, "t:co3": third}.items():
        seat.run(f"selfid claim {name}")
    tmux.close(closed)
    Codex(tmux, "%0", first.session)
    tmux.label("%0", ".dotteam:alice")
    for pane, session in {"%0": third.session, "%1": "old-2", "%2": "old-3"}.items():
        tmux.tmux("set", "-p", "-t", pane, "@selfid_session", session)

    rows = home.selfid("status", "--json").json["seats"]
    assert [(r["seat"], r["verdict"], r["recorded"]["id"], r["actual"]["id"], r["label"]) for r in rows] == [
        ("t:co1", "stale", closed, "%0", ".dotteam:alice"),
        ("t:co2", "wrong session", "%1", "%1", "t:co2"),
        ("t:co3", "wrong session", "%2", "%2", "t:co3"),
    ]
    assert_one_repair_mends(home, ["t:co1", "t:co2", "t:co3"])
    assert [tmux.session_of(pane) for pane in tmux.panes] == [first.session, second.session, third.session]


def test_swapped_labels(seated, home):
    seated.label("%0", "dev:bob")
    seated.label("%1", "dev:alice")
    assert set(verdicts(home).values()) == {"mislabelled"}
    assert_one_repair_mends(home, ["dev:alice", "dev:bob"])
    assert [seated.label_of(pane) for pane in seated.panes] == ["dev:alice", "dev:bob", ""]


def test_a_duplicate_label(seated, home):
    seated.label("%2", "dev:bob")
    assert verdicts(home) == {"dev:alice": "ok", "dev:bob": "duplicate label"}
    assert_one_repair_mends(home, ["dev:alice", "dev:bob"])
    assert seated.label_of("%2") == ""


def test_a_duplicate_that_nothing_settles_is_left_with_the_command_that_would(tmux, home):
    tmux.label("%0", "dev:bob")
    tmux.label("%1", "dev:bob")
    outcome = home.selfid("repair")
    assert (outcome.code, "selfid label dev:bob --pane" in outcome.out) == (7, True)
    assert (tmux.label_of("%0"), tmux.label_of("%1")) == ("dev:bob", "dev:bob")
    home.selfid("label", "dev:bob", "--pane", "%1")
    assert verdicts(home) == {"dev:bob": "ok"}


def test_the_settling_command_also_works_between_two_agents(tmux, home):
    for pane in "%0", "%1":
        Claude(tmux, pane)
        tmux.label(pane, "dev:bob")
    home.selfid("label", "dev:bob", "--pane", "%1")
    assert (tmux.label_of("%0"), tmux.label_of("%1")) == ("", "dev:bob")


def test_a_respawned_pane(seated, home):
    seated.tmux("respawn-pane", "-k", "-t", "%1")
    eventually(lambda: verdicts(home) == {"dev:alice": "ok", "dev:bob": "gone"}, "bob to be gone")
    assert_one_repair_mends(home, ["dev:alice"])
    assert seated.label_of("%1") == ""


def test_a_restarted_server_with_reused_ids(seated, home):
    seated.stop()
    seated.start()
    eventually(lambda: set(verdicts(home).values()) == {"gone"}, "the seats to be gone")
    assert_one_repair_mends(home, [])
    assert [seated.label_of(pane) for pane in seated.panes] == ["", "", ""]


@pytest.mark.parametrize("repaired_meanwhile", [False, True])
def test_after_a_restart_a_resumed_session_gets_its_seat_back(tmux, home, repaired_meanwhile):
    agent = Claude(tmux, "%1")
    agent.run("selfid claim dev:alice")
    tmux.stop()
    eventually(lambda: verdicts(home) == {"dev:alice": "gone"}, "the seat to be gone")
    if repaired_meanwhile:
        home.selfid("repair")
    tmux.start()
    Claude(tmux, "%0", agent.session)
    assert_one_repair_mends(home, ["dev:alice"])
    assert home.selfid("where", "dev:alice").out == tmux.ref("%0")


def test_a_released_seat_does_not_come_back(tmux, home):
    Claude(tmux, "%1").run("selfid claim dev:alice && selfid release")
    home.selfid("repair")
    assert verdicts(home) == {}


def test_a_frozen_server_loses_nothing_and_spoils_no_other(seated, home):
    home.configure("deadline: 1")
    with TmuxStage(home, "other") as other:
        other.label("%1", "dev:carol")
        with seated.frozen():
            assert verdicts(home) == {"dev:alice": "unreachable", "dev:bob": "unreachable", "dev:carol": "unrecorded"}
            assert home.selfid("repair").code == 7
        assert set(verdicts(home).values()) == {"ok"}


def test_a_pane_that_only_agmsg_labelled_is_shown_and_recorded(tmux, home):
    tmux.tmux("set", "-p", "-t", "%1", "@agmsg_agent", "dev:alice")
    assert verdicts(home) == {"dev:alice": "unrecorded"}
    assert_one_repair_mends(home, ["dev:alice"])


def test_one_seat_or_one_team_can_be_picked(seated, home):
    seated.label("%2", "ops:carol")
    seated.label("%0", "")
    assert verdicts(home, "--team", "ops") == {"ops:carol": "unrecorded"}
    home.selfid("repair", "dev:alice")
    assert verdicts(home) == {"dev:alice": "ok", "dev:bob": "ok", "ops:carol": "unrecorded"}


def test_the_history_tells_who_wrote_what_and_why(tmux, home):
    home.selfid("label", "dev:alice", "--pane", "%0")
    tmux.ask("%1", "selfid claim dev:alice")
    home.selfid("release", "dev:alice")
    entries = home.selfid("status", "dev:alice", "--history", "--json").json["history"]
    assert [(e["pane"]["id"], e["writer"], e["ended_by"], e["cause"]) for e in entries] == [
        ("%0", "label", "claim", "replaced"),
        ("%1", "claim", "release", "released"),
    ]
    assert "ancestry" in home.selfid("status", "dev:alice", "--history").out


@pytest.mark.parametrize("command", ["status", "repair --dry-run", "doctor", "sessions"])
def test_escape_sequences_and_markup_are_shown_as_text(home, command):
    with TmuxStage(home, "[bold]x") as tmux:
        home.selfid("label", "[red]:a[/]", "--pane", "%1")
        tmux.label("%1", "\x1b]2;owned\x07")
        Claude(tmux, "%1")
        shown = home.selfid(*command.split()).out
    assert ("\x1b" in shown, "[bold]x" in shown) == (False, True)
    assert command in ("doctor", "sessions") or "[red]:a[/]" in shown


def test_the_table_fits_80_columns_and_has_colour_only_where_it_is_wanted(tmux, home):
    home.selfid("label", "t" * 90 + ":" + "a" * 90, "--pane", "%0")
    tmux.label("%0", "x" * 150)
    table = home.selfid("status").out.partition("\npanes on")[0]
    assert (max(map(len, table.splitlines())) <= 80, "mislabelled" in table, "\x1b" in table) == (True, True, False)
    coloured, plain = (tmux.ask("%1", RELAYED.format(f"env {env} selfid status")).out for env in ("", "NO_COLOR=1"))
    assert ("\x1b[31m" in coloured, "\x1b[31m" in plain) == (True, False)


def test_watch_prints_each_change(seated, home):
    argv = ["selfid", "status", "--watch", "--json"]
    with subprocess.Popen(argv, env=home.env, stdout=subprocess.PIPE) as watch:
        try:
            first = json.loads(watch.stdout.readline())
            seated.label("%0", "")
            second = json.loads(watch.stdout.readline())
        finally:
            watch.kill()
    assert [report["seats"][0]["verdict"] for report in (first, second)] == ["ok", "mislabelled"]


def test_the_number_of_tmux_calls_does_not_grow_with_the_seats(tmux, home):
    counting = home.path / "counting/tmux"
    counting.parent.mkdir()
    counting.write_text(f'#!/bin/sh\necho >>"$HOME/calls"\nPATH={home.env["PATH"]} exec tmux "$@"\n')
    counting.chmod(0o755)

    def calls(command):
        (home.path / "calls").write_text("")
        assert home.selfid(command, PATH=f"{counting.parent}:{home.env['PATH']}").code == 0
        return len((home.path / "calls").read_text())

    counts = []
    for size in 2, 20:
        for number in range(size):
            tmux.label(tmux.add_pane(), f"team{size}:{number}")
        counts.append((calls("status"), calls("repair")))
    assert counts[0] == counts[1]
