"""`selfid doctor --self-test`."""

import getpass
import socket

import psutil
import pytest

from tests.stages.base import AS_ON_MACOS, Home, eventually

SELF_TEST = ("doctor", "--self-test")


def levels(outcome, level):
    return {check["topic"] for check in outcome.json["checks"] if check["level"] == level}


@pytest.mark.parametrize("simulated", [False, True], ids=["this system", "a Mac"])
def test_every_fact_holds_and_nothing_is_left_behind(simulated):
    with Home() as home:
        if simulated:
            home.simulate_macos()
        before = set(home.path.rglob("*"))
        outcome = home.selfid(*SELF_TEST, "--json")
        assert (outcome.code, levels(outcome, "problem") | levels(outcome, "advice")) == (0, set())
        assert {"a listener's clients", "three tmux panes under one daemon"} <= levels(outcome, "ok")
        assert set(home.path.rglob("*")) == before
        assert not simulated or "hidden, which selfid allows for" in outcome.out

    def specimens():
        return [each for each in psutil.process_iter(["cmdline"]) if "specimen.py" in str(each.info["cmdline"])]

    assert eventually(lambda: not specimens(), "the specimens to end")


def test_a_fact_that_fails_is_named_in_a_report_that_is_safe_to_paste(home):
    outcome = home.selfid(*SELF_TEST, SIMULATED_SYSTEM_ERROR="cwd", API_KEY="hunter2")
    (problem,) = [line for line in outcome.out.splitlines() if line.startswith("problem")]
    assert (outcome.code, "working directory: it is hidden" in problem) == (7, True)
    words = set(outcome.out.replace(",", " ").split())
    assert not {getpass.getuser(), socket.gethostname(), "hunter2"} & words
    assert "/" not in outcome.out


def test_without_tmux_the_rest_is_still_tried(home):
    outcome = home.run("sh", "-c", 'selfid=$(command -v selfid); PATH=/nowhere "$selfid" doctor --self-test --json')
    assert (levels(outcome, "problem"), outcome.code) == (set(), 0)
    assert levels(outcome, "advice") == {"three tmux panes under one daemon"}


@pytest.mark.skipif(AS_ON_MACOS, reason="only Linux needs ss")
def test_without_ss_it_names_that_program_and_asks_for_no_report():
    with Home() as home:
        outcome = home.run("sh", "-c", 'selfid=$(command -v selfid); PATH=/nowhere "$selfid" doctor --self-test')
    assert (outcome.code, "clients: not tried; install `ss`" in outcome.out) == (0, True)


def test_in_a_sandbox_it_says_where_to_run_it(home):
    outcome = home.selfid(*SELF_TEST, SANDBOX_RUNTIME="1")
    assert (outcome.code, "outside the agent's sandbox" in outcome.err) == (4, True)
