import shlex

import pytest

from tests.stages.base import eventually
from tests.stages.cast import Claude, Codex
from tests.stages.tmux import TmuxStage

AWKWARD = [
    "a b:c d",
    "t:#{pane_id} #(id)",
    "t:$b ${c} \\$d",
    "t:a|b",
    "t:x;",
    "t:y\\;",
    "チーム:太郎",
    "t:{ ~ ' \" %1",
    "t:" + "é" * 198,
]


def labels(tmux):
    return [tmux.label_of(pane) for pane in tmux.panes]


def test_a_claim_labels_records_and_prints_the_pane(tmux, home):
    assert tmux.ask("%1", "selfid claim dev:alice") == (0, tmux.ref("%1"), "")
    assert labels(tmux) == ["", "dev:alice", ""]
    assert home.selfid("where", "dev:alice").out == tmux.ref("%1")


def test_a_claim_reports_the_session_and_a_second_writes_nothing(tmux, home):
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    assert seat.run("selfid claim dev:alice --json").json["report"]["result"] == "corrected"
    assert (tmux.session_of("%0"), tmux.session_of("%1")) == ("", seat.session)
    store = (home.path / ".local/state/selfid/store.db").read_bytes()
    again = seat.run("selfid claim dev:alice --json").json
    assert (again["changes"], again["report"]["result"]) == ([], "already right")
    assert (home.path / ".local/state/selfid/store.db").read_bytes() == store


def test_reporting_can_be_turned_off(tmux, home):
    home.configure("report: false")
    assert Claude(tmux, "%1").run("selfid claim dev:alice --json").json["report"]["result"] == "ignored"
    assert tmux.session_of("%1") == ""


@pytest.mark.parametrize("locale", ["", "env -u LANG", "env LC_ALL=C"])
def test_awkward_names_round_trip(tmux, home, locale):
    daemon = tmux.daemon("%0")
    for name in AWKWARD:
        seat = shlex.quote(name)
        assert tmux.ask("%1", f"{locale} selfid claim {seat}").code == 0
        answer = tmux.ask("%1", f"{locale} env -u TMUX selfid whoami {seat} --json", daemon).json
        assert (answer["seat"], answer["pane"]["id"], answer["evidence"][0]["detail"]) == (
            name,
            "%1",
            "the one pane with the label",
        )
        assert home.selfid("release", name).code == 0
        assert labels(tmux) == ["", "", ""]


@pytest.mark.parametrize(
    "name", ["", "alice", ":alice", "dev:", "dev:a\nb", "dev:\x1b[0m", "dev:" + "a" * 200, "dev:\udcff"]
)
def test_a_bad_name_gets_one_line(home, name):
    outcome = home.selfid("claim", name)
    assert (outcome.code, outcome.err.count("\n"), "team:agent" in outcome.err) == (2, 0, True)


@pytest.mark.parametrize("pane", ["", " ", "1", "%", "%1;", "%-1", "main:0", "tmux:", "tmux::%1", "%1\n"])
def test_a_malformed_pane_never_reaches_tmux(tmux, home, pane):
    outcome = home.selfid("label", "dev:alice", "--pane", pane)
    assert (outcome.code in (2, 3), outcome.err.count("\n"), labels(tmux)) == (True, 0, ["", "", ""])


def test_a_short_pane_needs_one_server_that_fits(tmux, home):
    assert home.selfid("label", "dev:alice", "--pane", "%1").out == tmux.ref("%1")
    assert home.selfid("label", "dev:bob", "--pane", "%99").code == 3
    with TmuxStage(home, "other"):
        assert home.selfid("label", "dev:bob", "--pane", "%0").code == 5


def test_a_held_pane_is_a_conflict_before_any_label_is_touched(tmux, home):
    tmux.ask("%1", "selfid claim dev:alice")
    tmux.label("%1", "by:hand")
    assert tmux.ask("%1", "selfid claim dev:bob")[:2] == (6, "")
    assert home.selfid("label", "dev:bob", "--pane", "%1").code == 6
    assert labels(tmux) == ["", "by:hand", ""]


def test_a_claimed_seat_is_not_taken_to_another_pane_without_force(tmux, home):
    tmux.ask("%1", "selfid claim dev:alice")
    assert tmux.ask("%0", "selfid claim dev:alice").code == 6
    assert tmux.ask("%0", "selfid claim dev:alice --force").out == tmux.ref("%0")
    assert labels(tmux) == ["dev:alice", "", ""]


def test_force_evicts_the_panes_holder(tmux, home):
    tmux.ask("%1", "selfid claim dev:alice")
    assert home.selfid("label", "dev:bob", "--pane", "%1", "--force").code == 0
    assert [home.selfid("where", seat).code for seat in ("dev:alice", "dev:bob")] == [3, 0]


def test_a_placement_made_from_outside_moves_with_the_seat_unless_an_agent_holds_it(tmux, home):
    home.selfid("label", "dev:alice", "--pane", "%0")
    assert tmux.ask("%1", "selfid claim dev:alice").code == 0
    assert labels(tmux) == ["", "dev:alice", ""]
    home.selfid("label", "dev:bob", "--pane", "%2")
    Claude(tmux, "%2")
    assert tmux.ask("%0", "selfid claim dev:bob").code == 6


def test_of_twelve_panes_racing_for_a_seat_one_wins(tmux, home):
    panes = tmux.panes + [tmux.add_pane() for _ in range(9)]
    outcomes = []
    for pane in panes:
        command, outcome = home.job("until [ -e go ]; do sleep .01; done; selfid claim dev:alice")
        tmux.type(pane, command)
        outcomes.append(outcome)
    (home.path / "go").touch()
    codes = [outcome().code for outcome in outcomes]
    assert sorted(codes) == [0] + [6] * 11
    assert [tmux.label_of(pane) for pane in panes] == ["" if code else "dev:alice" for code in codes]


@pytest.mark.parametrize("under_daemon", [False, True])
def test_a_relabelled_pane_is_restored_by_its_occupants_next_claim(tmux, under_daemon):
    wrapper = tmux.daemon("%0") if under_daemon else "{}"
    tmux.ask("%1", "selfid claim dev:alice")
    tmux.label("%1", ".dotteam:alice")
    assert tmux.ask("%1", "selfid claim dev:alice", wrapper).out == tmux.ref("%1")
    assert labels(tmux) == ["", "dev:alice", ""]


def test_agmsgs_label_is_kept_in_step_only_where_it_exists(tmux, home):
    tmux.tmux("set", "-p", "-t", "%1", "@agmsg_agent", "old:name")
    tmux.tmux("set", "-w", "-t", "%0", "@agmsg_agent", "of:the window")
    tmux.tmux("select-pane", "-t", "%1", "-T", "my title")
    tmux.ask("%1", "selfid claim dev:alice")
    tmux.ask("%0", "selfid claim dev:bob")
    assert [tmux.tmux("show", "-pqv", "-t", pane, "@agmsg_agent") for pane in ("%0", "%1")] == ["", "dev:alice"]
    assert tmux.tmux("display", "-p", "-t", "%1", "#{pane_title}") == "my title"


@pytest.mark.parametrize("end", ["agent killed", "pane respawned", "server restarted"])
def test_a_dead_seat_never_squats(tmux, home, end):
    tmux.ask("%1", "selfid claim dev:alice")
    agent = Claude(tmux, "%1")
    agent.run("selfid claim dev:alice")
    if end == "agent killed":
        agent.kill()
        tmux.tmux("send-keys", "-t", "%1", "C-j")
    elif end == "pane respawned":
        tmux.tmux("respawn-pane", "-k", "-t", "%1")
    else:
        tmux.stop()
        tmux.start()
    eventually(lambda: home.selfid("where", "dev:alice").code == 3, "the seat to be gone")
    assert home.selfid("label", "dev:bob", "--pane", tmux.ref("%1")).code == 0
    assert tmux.ask("%0", "selfid claim dev:alice").code == 0
    assert labels(tmux) == ["dev:alice", "dev:bob", ""]


def test_a_label_moved_to_another_pane_does_not_take_the_placement_along(tmux, home):
    daemon = tmux.daemon("%0")
    home.selfid("label", "dev:alice", "--pane", "%1")
    tmux.tmux("set", "-pu", "-t", "%1", "@selfid_label")
    tmux.label("%0", "dev:alice")
    assert tmux.ask("%1", "selfid claim dev:alice", daemon).code == 5
    assert home.selfid("where", "dev:alice").out == tmux.ref("%1")


def test_naming_a_seat_does_not_make_the_caller_that_seat(tmux, home):
    alice, bob = Codex(tmux, "%0"), Codex(tmux, "%1")
    alice.run("selfid claim dev:alice")
    bob.run("selfid claim dev:bob")
    before = home.selfid("status", "--json").json["seats"]
    assert bob.run("selfid claim dev:alice").code == 6
    for pane in "%0", "%1":  # now only the label speaks
        tmux.tmux("select-pane", "-t", pane, "-T", "project")
    assert bob.run("selfid claim dev:alice").code == 5
    assert alice.run("CODEX_SESSION_ID=unheard-of CODEX_THREAD_ID=unheard-of selfid claim dev:alice").code == 0
    after = home.selfid("status", "--json").json["seats"]
    assert [row["believed_session"] for row in after] == [row["believed_session"] for row in before]


def test_a_subagent_gets_the_pane_and_never_rebinds_it(tmux):
    seat = Codex(tmux, "%1")
    assert seat.run("selfid claim dev:alice", thread="sub").code == 6
    seat.run("selfid claim dev:alice")
    answer = seat.run("selfid claim dev:alice --json", thread="sub").json
    assert (answer["pane"]["id"], answer["owner"], answer["changes"]) == ("%1", False, [])


def test_a_caller_with_no_pane_writes_nothing(tmux, home):
    assert home.selfid("claim", "dev:alice", TMUX=f"{tmux.server},{tmux.server_pid()},0", TMUX_PANE="%1").code == 3
    assert (labels(tmux), (home.path / ".local").exists()) == (["", "", ""], False)


def test_release_clears_the_label_the_session_and_the_placement(tmux, home):
    seat = Claude(tmux, "%1")
    seat.run("selfid claim dev:alice")
    assert seat.run("selfid release").code == 0
    assert (tmux.label_of("%1"), tmux.session_of("%1"), home.selfid("where", "dev:alice").code) == ("", "", 3)


def test_release_without_a_name_touches_only_the_callers_pane(tmux, home):
    tmux.ask("%1", "selfid claim dev:alice")
    tmux.label("%0", "dev:alice")
    tmux.ask("%0", "selfid release")
    assert (labels(tmux), home.selfid("where", "dev:alice").out) == (["", "dev:alice", ""], tmux.ref("%1"))


def test_an_unreachable_seat_is_neither_gone_nor_released_nor_free(tmux, home):
    home.configure("deadline: 1")
    tmux.ask("%1", "selfid claim dev:alice")
    with TmuxStage(home, "other") as other, tmux.frozen():
        assert [home.selfid(verb, "dev:alice").code for verb in ("where", "release")] == [4, 4]
        assert other.ask("%1", "selfid claim dev:alice").code == 6
    assert home.selfid("where", "dev:alice").out == tmux.ref("%1")


def test_where_follows_a_pane_that_was_moved_and_a_seat_that_has_only_a_label(tmux, home):
    tmux.ask("%1", "selfid claim dev:alice")
    tmux.tmux("join-pane", "-s", "%1", "-t", "%0", ";", "set", "-p", "-t", "%2", "@agmsg_agent", "dev:bob")
    assert [home.selfid("where", seat).out for seat in ("dev:alice", "dev:bob")] == [tmux.ref("%1"), tmux.ref("%2")]
    tmux.label("%0", "dev:bob")
    assert home.selfid("where", "dev:bob").code == 5
