"""Seats of several hosts, seen from one."""

from tests.stages.cast import Claude


def rows(outcome):
    return [(row["host"], row["seat"], row["verdict"]) for row in outcome.json["seats"]]


def test_three_hosts_share_one_table_and_equal_ids_stay_apart(home, tmux, fleet, build):
    lab = fleet.add("lab", tmux=True)
    assert home.selfid("label", "t:here", "--pane", tmux.ref("%1")).code == 0
    build.seat("t:builder", "%1")
    lab.seat("t:tester", "%1")

    found = home.selfid("status", "--all-hosts", "--check", "--json")
    assert found.code == 0
    assert rows(found) == [("ssh:build", "t:builder", "ok"), ("local", "t:here", "ok"), ("ssh:lab", "t:tester", "ok")]
    for column in ("recorded", "actual"):
        assert [row[column]["ref"] for row in found.json["seats"]] == [build.ref("%1"), tmux.ref("%1"), lab.ref("%1")]
    table = [line.split() for line in home.selfid("status", "--all-hosts").out.splitlines()[1:4]]
    assert [line[:2] for line in table] == [["ssh:build", "t:builder"], ["local", "t:here"], ["ssh:lab", "t:tester"]]
    assert len({line[4] for line in table}) == 3


def test_a_view_covers_only_the_host_that_is_named(home, tmux, build):
    home.selfid("label", "t:here", "--pane", tmux.ref("%0"))
    build.seat("t:builder", "%0")
    for name in ("build", "ssh:build"):
        assert rows(home.selfid("status", "--host", name, "--json")) == [("ssh:build", "t:builder", "ok")]
    logins = build.logins()
    assert rows(home.selfid("status", "--host", "local", "--json")) == [("local", "t:here", "ok")]
    assert rows(home.selfid("status", "--json")) == [("local", "t:here", "ok")]
    assert build.logins() == logins


def test_where_finds_a_seat_on_another_host(home, build):
    build.seat("t:a", "%1")
    assert home.selfid("where", "t:a", "--host", "build") == (0, build.ref("%1"), "")
    assert home.selfid("where", "t:a", "--all-hosts") == (0, build.ref("%1"), "")
    assert home.selfid("where", "t:a").code == 3
    assert home.selfid("where", "t:nobody", "--all-hosts").code == 3


def test_where_says_that_a_seat_on_another_host_is_gone(home, build):
    build.seat("t:a", "%1")
    build.tmux.close("%1")
    answer = home.selfid("where", "t:a", "--all-hosts", "--json")
    assert (answer.code, answer.json["reason"]) == (3, "gone")


def test_one_seat_on_two_hosts_is_a_clash(home, tmux, build):
    home.selfid("label", "t:a", "--pane", tmux.ref("%0"))
    build.seat("t:a", "%2")
    found = home.selfid("status", "--all-hosts", "--check", "--json")
    assert (found.code, rows(found)) == (7, [("local", "t:a", "clash"), ("ssh:build", "t:a", "clash")])
    answer = home.selfid("where", "t:a", "--all-hosts", "--json")
    assert (answer.code, answer.json["status"], answer.json["pane"]) == (5, "ambiguous", None)
    assert [pane["ref"] for pane in answer.json["candidates"]] == [tmux.ref("%0"), build.ref("%2")]


def test_a_seat_that_has_left_one_host_does_not_clash(home, tmux, build):
    build.seat("t:a", "%2")
    build.tmux.close("%2")
    home.selfid("label", "t:a", "--pane", tmux.ref("%0"))
    assert rows(home.selfid("status", "--all-hosts", "--json")) == [
        ("local", "t:a", "ok"),
        ("ssh:build", "t:a", "gone"),
    ]
    assert home.selfid("where", "t:a", "--all-hosts").out == tmux.ref("%0")


def test_sessions_carry_their_host(home, build):
    agent = Claude(build.tmux, "%1")
    for scope in (["--host", "build"], ["--all-hosts"]):
        listed = home.selfid("sessions", *scope, "--json")
        assert (listed.code, listed.err) == (0, "")
        there = [each for each in listed.json["sessions"] if each["host"] == "ssh:build" and each["pid"] == agent.pid]
        assert [(each["id"], each["pane"]["ref"]) for each in there] == [(agent.session, build.ref("%1"))]


def test_history_is_read_on_the_host_that_owns_it(home, build):
    build.seat("t:a", "%1")
    history = home.selfid("status", "t:a", "--history", "--host", "build", "--json").json["history"]
    assert [entry["pane"]["ref"] for entry in history] == [build.ref("%1")]


def test_every_partial_view_names_the_missing_host(home, fleet, build):
    build.seat("t:a", "%0")
    fleet.add_port("down", listening=False)
    for command, code in (("status", 0), ("status --check", 7), ("sessions", 0), ("repair", 7), ("where t:a", 0)):
        shown = home.selfid(*command.split(), "--all-hosts")
        assert shown.code == code
        assert "missing ssh:down: unreachable" in shown.out + shown.err
        missing = home.selfid(*command.split(), "--all-hosts", "--json").json["missing_hosts"]
        assert [(each["host"], each["health"]) for each in missing] == [("ssh:down", "unreachable")]


def test_a_seat_that_may_be_on_a_missing_host_is_unknown(home, fleet):
    fleet.add_port("down", listening=False)
    assert home.selfid("where", "t:a", "--all-hosts", "--json").json["status"] == "unknown"
    assert home.selfid("where", "t:a", "--host", "down").code == 4


def test_where_names_a_host_that_cannot_tell(home, tmux, build):
    home.selfid("label", "t:a", "--pane", tmux.ref("%0"))
    build.seat("t:a", "%0")
    build.home.configure("deadline: 0.2")
    with build.tmux.frozen():
        answer = home.selfid("where", "t:a", "--all-hosts")
    assert answer.out == tmux.ref("%0")
    assert "missing ssh:build: t:a cannot be checked" in answer.err


def test_a_broken_store_here_spoils_no_other_host(home, build):
    build.seat("t:a", "%0")
    store = next((build.home.path / ".local/state/selfid").glob("*.*"))
    damaged = home.path / store.relative_to(build.home.path)
    damaged.parent.mkdir(parents=True)
    damaged.write_bytes(b"not a database" * 100)
    found = home.selfid("status", "--all-hosts", "--json")
    assert rows(found) == [("ssh:build", "t:a", "ok")]
    assert [each["detail"].partition(": ")[0] for each in found.json["missing_hosts"]] == ["local"]


def test_relabelling_or_removing_a_host_changes_nothing_on_it(home, fleet, build):
    build.seat("t:a", "%1")
    before = home.selfid("status", "--all-hosts", "--json").json
    fleet.configure("build", label="Build box")
    assert fleet.states()["build"]["label"] == "Build box"
    assert home.selfid("status", "--all-hosts", "--json").json == before
    fleet.remove("build")
    assert home.selfid("repair", "--all-hosts") == (0, "nothing to repair", "")
    assert rows(home.selfid("status", "--all-hosts", "--json")) == []
    assert build.tmux.label_of("%1") == "t:a"
    fleet.configure("build")
    assert home.selfid("status", "--all-hosts", "--json").json == before


def test_a_wrong_choice_of_hosts_is_a_usage_error(home):
    for words, cure in (
        ("status --host nowhere", "`selfid hosts`"),
        ("status --host local --all-hosts", "give one"),
        ("status t:a --history --all-hosts", "--host NAME"),
        ("status nocolon --watch --host nowhere", "team:agent"),
        ("label t:a --pane ssh:one:tmux:/s:%1 --host two", "leave --host out"),
    ):
        refused = home.selfid(*words.split())
        assert (refused.code, len(refused.err.splitlines())) == (2, 1)
        assert cure in refused.err
