"""A change runs on the host that owns the pane."""

import pytest

from tests.stages.base import eventually
from tests.stages.cast import Claude


@pytest.mark.parametrize("scope", ["--host build", "--all-hosts"])
def test_a_stale_placement_is_repaired_from_another_host(home, build, scope):
    def verdict():
        return home.selfid("status", *scope.split(), "--json").json["seats"][0]["verdict"]

    build.seat("t:a", "%0")
    build.tmux.close("%0")
    build.tmux.label("%1", "t:a")
    assert f"would record t:a in {build.ref('%1')}" in home.selfid("repair", "--dry-run", *scope.split()).out
    assert verdict() == "stale"
    assert home.selfid("repair", *scope.split()).code == 0
    assert verdict() == "ok"
    assert build.home.selfid("status", "--json").json["seats"][0]["recorded"]["ref"] == build.tmux.ref("%1")
    assert home.selfid("status", "--json").json["seats"] == []


def test_what_repair_leaves_is_settled_by_the_command_that_it_prints(home, build):
    build.tmux.label("%0", "t:a")
    build.tmux.label("%1", "t:a")
    left = home.selfid("repair", "--all-hosts")
    assert left.code == 7
    command = left.out.partition("to settle it: selfid ")[2].replace("PANE", build.ref("%1"))
    assert home.selfid(*command.split()).code == 0
    assert home.selfid("where", "t:a", "--all-hosts").out == build.ref("%1")


def test_label_takes_the_other_hosts_pane_of_that_id(home, tmux, build):
    assert home.selfid("label", "t:a", "--pane", "%1", "--host", "build") == (0, build.ref("%1"), "")
    assert (build.tmux.label_of("%1"), tmux.label_of("%1")) == ("t:a", "")


def test_a_printed_pane_brings_its_host_along(home, build):
    assert home.selfid("label", "t:a", "--pane", build.ref("%2")).out == build.ref("%2")
    assert build.tmux.label_of("%2") == "t:a"


def test_another_hosts_refusal_keeps_its_exit_code(home, build):
    build.seat("t:a", "%1")
    refused = home.selfid("label", "t:b", "--pane", "%1", "--host", "build", "--json")
    assert (refused.code, refused.json["status"]) == (6, "conflict")
    assert refused.err.startswith("selfid: ssh:build: ")
    nowhere = home.selfid("label", "t:b", "--pane", "%9", "--host", "build", "--json")
    assert (nowhere.code, nowhere.json["status"], nowhere.json["reason"]) == (3, "none", "no_such_pane")
    assert home.selfid("send", "t", "a", "b", "hi", "--host", "build").code == 3
    assert home.selfid("label", "t:b", "--pane", "%1", "--host", "build", "--force").code == 0


def test_spawn_opens_a_placed_pane_on_the_other_host(home, tmux, build):
    line = "selfid where t:new >~/draft; mv ~/draft ~/seen; exec cat"
    spawned = home.selfid("spawn", "t:new", "--host", "build", "--", "sh", "-c", line)
    assert spawned == (0, build.ref("%3"), "")
    eventually((build.home.path / "seen").exists, "the command")
    assert (build.home.path / "seen").read_text().strip() == build.tmux.ref("%3")
    assert tmux.live_panes() == tmux.panes


def test_spawn_on_a_host_with_no_server_asks_for_one(home, bare):
    refused = home.selfid("spawn", "t:new", "--host", "bare", "--", "cat")
    assert refused.code == 2
    assert "--server" in refused.err


def test_send_claims_here_and_delivers_there(tmux, build):
    agent = Claude(build.tmux, "%1")
    build.seat("t:b", "%1")
    assert tmux.ask("%0", "selfid send t a b 'over there' --host build --submit") == (0, build.ref("%1"), "")
    eventually(lambda: b"[t:a] over there" in agent.typed, "the message")
    assert (tmux.label_of("%0"), build.tmux.label_of("%0")) == ("t:a", "")


def test_a_seat_and_a_team_are_reached_on_another_host_and_a_refusal_comes_back(tmux, build):
    agent = Claude(build.tmux, "%1")
    build.seat("t:b", "%1")
    tmux.ask("%0", "selfid claim u:a")
    assert tmux.ask("%0", "selfid send --team t all --submit --host build") == (0, f"t:b {build.ref('%1')}", "")
    assert tmux.ask("%0", "selfid send t:b one --host build --field via") == (0, "keyboard", "")
    assert b"[u:a] one\n(from another host; to reply: selfid send --host HOST u:a 'MESSAGE')" in agent.typed
    refused = tmux.ask("%0", "selfid send t:b two --host build --json")
    assert (refused.code, refused.json["reason"]) == (1, "not_ready")


def test_no_seat_message_or_argument_meets_a_shell(home, build):
    trap = "$(touch ~/ran)`touch ~/ran`;touch ~/ran'\"|&\\ é"
    agent = Claude(build.tmux, "%1")
    assert home.selfid("label", f"t:{trap}", "--pane", "%1", "--host", "build").code == 0
    assert build.tmux.label_of("%1") == f"t:{trap}"
    assert home.selfid("where", f"t:{trap}", "--all-hosts").out == build.ref("%1")
    assert home.selfid("send", "t", "a", trap, "-", "--host", "build", stdin=f"{trap}\n{trap}").code == 0
    eventually(lambda: agent.typed.count(trap.encode()) == 2, "the message")
    command = ["sh", "-c", 'printf %s "$0" >~/draft; mv ~/draft ~/argument; exec cat', trap]
    assert home.selfid("spawn", "t:new", "--host", "build", "--", *command).code == 0
    eventually((build.home.path / "argument").exists, "the command")
    assert (build.home.path / "argument").read_text() == trap
    assert not (build.home.path / "ran").exists()
    assert not (home.path / "ran").exists()


def test_the_longest_message_arrives_whole(home, build):
    agent = Claude(build.tmux, "%1")
    build.seat("t:b", "%1")
    message = "é" * 32_768  # several pipes' worth once it is JSON
    assert home.selfid("send", "t", "a", "b", "-", "--host", "build", stdin=message).code == 0
    assert eventually(lambda: message.encode() in agent.typed, "the message")
