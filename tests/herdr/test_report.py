"""Correcting herdr's map of sessions."""

import os
import time
import uuid

import pytest

from tests.stages.base import eventually
from tests.stages.cast import Claude, Codex
from tests.stages.herdr import write_program

pytestmark = pytest.mark.herdr

SEAT = "dev:alice"
CORRECTED = {"result": "corrected", "reason": None}


def detected(kind, herdr, pane):
    seat = kind(herdr, pane)
    eventually(lambda: herdr.record(pane).get("agent") == kind.name, f"herdr to detect {kind.name}")
    return seat


def claim(seat, name=SEAT):
    outcome = seat.run(f"selfid claim {name} --json")
    assert outcome.code == 0, outcome.err
    return outcome.json["report"]


def agent_map(herdr):
    agents = herdr.herdr("agent", "list").json["result"]["agents"]
    return {agent["pane_id"]: agent["agent_session"]["value"] for agent in agents}


def test_three_claims_put_a_wrong_map_right_and_a_spoilt_entry_is_mended_again(herdr):
    first, _, third = seats = [detected(Codex, herdr, pane) for pane in herdr.panes]
    for pane, believed in zip(herdr.panes, (third.session, "old-b", "old-c"), strict=True):
        herdr.report(pane, "codex", believed)
    assert [claim(seat, f"dev:seat{at}") for at, seat in enumerate(seats)] == [CORRECTED] * 3
    right = {seat.pane: seat.session for seat in seats}
    assert agent_map(herdr) == right

    herdr.report(first.pane, "codex", third.session, "compact")
    assert agent_map(herdr)[first.pane] == third.session
    first.hook()
    assert agent_map(herdr) == right


@pytest.mark.parametrize("kind", [Codex, Claude])
def test_a_stale_entry_is_corrected_once_and_later_hook_reports_still_land(herdr, kind):
    seat = detected(kind, herdr, "w1:p1")
    herdr.report("w1:p1", kind.name, "stale")
    assert (claim(seat), herdr.session_of("w1:p1")) == (CORRECTED, seat.session)
    assert claim(seat) == {"result": "already right", "reason": None}
    herdr.report("w1:p1", kind.name, "next", "clear")
    assert herdr.session_of("w1:p1") == "next"


def test_a_seq_from_the_future_is_not_outbid(herdr):
    seat = detected(Codex, herdr, "w1:p1")
    ahead = time.time_ns() + 3600 * 10**9
    report = {"pane_id": "w1:p1", "source": "herdr:codex", "agent": "codex", "session_start_source": "resume"}
    herdr.request("pane.report_agent_session", **report, agent_session_id="forced", seq=ahead)
    outcome = claim(seat)
    assert outcome["result"] == "ignored"
    assert "later seq" in outcome["reason"]
    assert (herdr.session_of("w1:p1"), herdr.label_of("w1:p1")) == ("forced", SEAT)


def test_nothing_is_reported_where_herdr_detects_another_agent(herdr, home):
    command, outcome = home.job(f"selfid claim {SEAT} --json")
    claude, go = home.path / "claude", home.path / "go"
    os.mkfifo(go)
    write_program(claude, f"#!/bin/sh\nread -r _ <{go}\nCLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=one {command}\nexit\n")
    herdr.ask("w1:p1", "true", f"{claude} & {{}}")
    herdr.run_agent("w1:p1", "codex")
    go.write_text("\n")
    assert outcome().json["report"] == {"result": "ignored", "reason": "herdr sees codex in that pane, not claude"}
    assert herdr.session_of("w1:p1") == ""


def test_the_agents_name_is_kept(herdr):
    seat = detected(Codex, herdr, "w1:p1")
    herdr.report("w1:p1", "codex", "stale")
    herdr.request("agent.rename", target="w1:p1", name="alice")
    assert claim(seat) == CORRECTED
    assert herdr.request("agent.get", target="alice")["agent"]["agent_session"]["value"] == seat.session


def test_the_seat_is_published_as_a_token_that_hides_no_label(herdr):
    herdr.ask("w1:p1", f"selfid claim {SEAT}")
    record = herdr.record("w1:p1")
    assert (record["label"], record["tokens"], record.get("title")) == (SEAT, {"selfid_seat": SEAT}, None)
    herdr.ask("w1:p1", "selfid release")
    assert not herdr.record("w1:p1").keys() & {"label", "tokens"}


def test_the_config_turns_reporting_off(herdr, home):
    home.configure("report: false\n")
    assert claim(Codex(herdr, "w1:p1")) == {"result": "ignored", "reason": "reporting is turned off in the config"}
    assert herdr.record("w1:p1").keys() & {"label", "tokens", "agent_session"} == {"label"}
    assert home.selfid("status", "--check").code == 0


def test_a_release_takes_back_a_token_from_before_reporting_was_turned_off(herdr, home):
    herdr.ask("w1:p1", f"selfid claim {SEAT}")
    home.configure("report: false\n")
    herdr.ask("w1:p1", "selfid release")
    assert "tokens" not in herdr.record("w1:p1")


def test_a_subagent_reports_nothing(herdr):
    seat = Codex(herdr, "w1:p1")
    claim(seat)
    herdr.report("w1:p1", "codex", "stale")
    assert seat.run(f"selfid claim {SEAT} --json", thread=uuid.uuid4()).json["report"] is None
    assert herdr.session_of("w1:p1") == "stale"


def test_a_session_listed_on_two_panes_goes_to_the_one_that_shows_it(herdr, home):
    launcher, seat = detected(Codex, herdr, "w1:p1"), detected(Codex, herdr, "w1:p2")
    for pane in ("w1:p1", "w1:p2"):
        herdr.report(pane, "codex", seat.session)
    assert seat.run("selfid whoami").out == herdr.ref("w1:p2")
    assert launcher.run("selfid whoami").out == herdr.ref("w1:p1")


@pytest.mark.parametrize("listed_on", [["w1:p1"], ["w1:p3"], ["w1:p1", "w1:p3"]], ids=["client", "shell", "both"])
def test_herdrs_word_alone_finds_no_pane(herdr, listed_on):
    _, seat = detected(Codex, herdr, "w1:p1"), Codex(herdr, "w1:p2")
    seat.kill()
    for pane in listed_on:
        herdr.report(pane, "codex", seat.session)
    assert seat.run("selfid whoami")[:2] == (4, "")
