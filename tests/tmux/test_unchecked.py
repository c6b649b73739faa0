"""What selfid could not see is never ok, and a healthy team always is."""

import subprocess

import pytest

from selfid.system.processes import ProcessTable
from tests.stages.base import AS_ON_MACOS, eventually, is_running
from tests.stages.cast import Claude, Codex
from tests.stages.tmux import TmuxStage


def verdicts(home):
    return {row["seat"]: row["verdict"] for row in home.selfid("status", "--json").json["seats"]}


def hide_the_session(tmux, pane):
    tmux.tmux("select-pane", "-t", pane, "-T", "project")


@pytest.mark.parametrize("words", ["status dev:typo --check", "status --team typo --check", "repair dev:typo"])
def test_a_seat_or_team_that_does_not_exist_is_not_ok(tmux, home, words):
    tmux.ask("%1", "selfid claim dev:alice")
    text, data = home.selfid(*words.split()), home.selfid(*words.split(), "--json")
    assert (text.code, data.code, "typo was not found" in text.out, "nothing to" in text.out) == (7, 7, True, False)
    assert "typo" in data.json["not_found"]


@pytest.mark.parametrize("words", ["status --check", "status --team dev --check", "repair"])
def test_a_frozen_server_may_hold_an_unrecorded_seat(tmux, home, words):
    tmux.ask("%1", "selfid claim dev:alice")
    with TmuxStage(home, "other") as other, other.frozen():
        text, data = home.selfid(*words.split()), home.selfid(*words.split(), "--json")
        assert home.selfid("status", "dev:alice", "--check").code == 0
    assert (text.code, "seats may be hidden" in text.out, len(data.json["unchecked"])) == (7, True, 1)
    assert home.selfid(*words.split()).code == 0


def test_from_a_sandbox_nothing_is_vouched_for(home):
    listed = home.selfid("sessions", "--json", CODEX_SANDBOX="seatbelt")
    assert (listed.code, listed.json["status"], listed.json["reason"]) == (4, "unknown", "sandboxed")
    codes = [home.selfid(*words, CODEX_SANDBOX="seatbelt").code for words in (["status", "--check"], ["repair"])]
    assert codes == ([4, 4] if AS_ON_MACOS else [7, 7])  # there Codex hides even the list of processes


def test_a_session_that_cannot_be_told_is_unchecked(tmux, home):
    Codex(tmux, "%1").run("selfid claim dev:alice")
    hide_the_session(tmux, "%1")
    assert (verdicts(home), home.selfid("status", "--check").code) == ({"dev:alice": "unchecked"}, 7)
    repair = home.selfid("repair")
    assert (repair.code, "selfid install codex" in repair.out) == (7, True)
    assert home.selfid("where", "dev:alice").out == tmux.ref("%1")


@pytest.mark.parametrize("agent", [Codex, Claude])
def test_a_seat_whose_agent_has_only_just_started_is_ok(tmux, home, agent):
    home.selfid("label", "dev:alice", "--pane", "%1")
    agent(tmux, "%1")
    assert (verdicts(home), home.selfid("status", "--check").code) == ({"dev:alice": "ok"}, 0)


def test_a_strangers_label_on_an_agent_of_unknown_session_is_left_unsettled(tmux, home):
    Codex(tmux, "%1")
    hide_the_session(tmux, "%1")
    tmux.label("%1", "old:stranger")
    repair = home.selfid("repair", "--json")
    assert (repair.code, repair.json["changes"], verdicts(home)) == (7, [], {"old:stranger": "unchecked"})
    assert [each["command"] for each in repair.json["unsettled"]] == ["selfid label old:stranger --pane PANE"]
    home.selfid("label", "old:stranger", "--pane", "%1")
    assert verdicts(home) == {"old:stranger": "ok"}


@pytest.mark.parametrize("mender", ["hook", "repair"])
def test_a_shells_seat_passes_to_each_agent_that_it_starts(tmux, home, mender):
    tmux.ask("%1", "selfid claim dev:alice")
    for _ in range(3):
        agent = Claude(tmux, "%1")
        assert home.selfid("where", "dev:alice").out == tmux.ref("%1")
        agent.hook("SessionStart") if mender == "hook" else home.selfid("repair")
        assert (verdicts(home), tmux.session_of("%1")) == ({"dev:alice": "ok"}, agent.session)
        agent.kill()
        tmux.tmux("send-keys", "-t", "%1", "C-j")
        eventually(lambda: home.selfid("where", "dev:alice").code == 3, "the seat to be gone")


def test_a_seat_that_an_agent_took_for_itself_does_not_pass_to_the_next(tmux, home):
    first = Claude(tmux, "%1")
    first.run("selfid claim dev:alice")
    first.kill()
    tmux.tmux("send-keys", "-t", "%1", "C-j")
    Claude(tmux, "%1").hook("SessionStart")
    assert verdicts(home) == {}


def test_another_homes_agents_and_daemons_are_left_out(tmux, home):
    Codex(tmux, "%0"), Claude(tmux, "%1")
    (home.path / "elsewhere").mkdir()

    def seen(**env):
        daemons = [each for each in home.selfid("doctor", "--json", **env).json["checks"] if each["topic"] == "daemon"]
        return len(home.selfid("sessions", "--json", **env).json["sessions"]), len(daemons)

    assert (seen(), seen(HOME=str(home.path / "elsewhere"))) == ((2, 1), (0, 0))


@pytest.mark.parametrize("is_reaped", [False, True])
def test_another_homes_process_that_ends_during_the_scan_is_left_out_too(is_reaped):
    with subprocess.Popen(["/bin/cat"], env={"HOME": "/elsewhere"}, stdin=subprocess.PIPE) as ending:
        process = ProcessTable().get(ending.pid)
        ending.kill()
        eventually(lambda: not is_running(ending.pid), "it to end")
        if is_reaped:
            ending.wait()
        assert not process.may_share_my_home
