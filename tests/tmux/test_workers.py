"""A worker that is fed through a FIFO has no socket to give it away, and runs jobs from any pane."""

import os

import pytest

from tests.stages.base import eventually

WORKER = """\
import os, subprocess
with open(os.open("jobs", os.O_RDWR)) as jobs:
    open("ready", "w").close()
    for job in jobs:
        subprocess.run(job, shell=True)
"""
AS_A_JOB = "echo {} >jobs"


@pytest.fixture(autouse=True)
def worker(tmux, home):
    os.mkfifo(home.path / "jobs")
    (home.path / "worker.py").write_text(WORKER)
    tmux.type("%0", "python worker.py")
    eventually((home.path / "ready").exists, "the worker")


@pytest.mark.parametrize("seating", ["claim", "label", "bare label"])
def test_a_job_is_not_given_the_workers_pane_and_moves_no_seat(tmux, home, seating):
    if seating == "bare label":
        tmux.label("%1", "dev:bob")
    else:
        tmux.ask("%1", f"selfid {seating} dev:bob" + " --pane %1" * (seating == "label"))
    home.selfid("label", "dev:carol", "--pane", "%2")

    asked = tmux.ask("%1", "selfid whoami dev:bob --json", AS_A_JOB)
    claimed = tmux.ask("%1", "selfid claim dev:bob", AS_A_JOB)
    tmux.ask("%1", "selfid send dev bob carol hello", AS_A_JOB)

    assert (asked.code, asked.json["reason"]) == (5, "seat_elsewhere")
    assert [pane["id"] for pane in asked.json["candidates"]] == ["%1", "%0"]
    assert claimed.code == (6 if seating == "claim" else 5)
    assert [tmux.label_of(pane) for pane in tmux.panes] == ["", "dev:bob", "dev:carol"]
    assert home.selfid("where", "dev:bob").out == tmux.ref("%1")


def test_a_worker_that_calls_the_library_itself_is_no_different(tmux):
    tmux.ask("%1", "selfid claim dev:bob")
    assert tmux.ask("%2", "python -c \"import selfid; print(selfid.whoami('dev:bob').status)\"").out == "ambiguous"


def test_a_seat_that_is_nowhere_else_gets_the_pane_that_the_ancestry_reaches(tmux):
    assert [tmux.ask("%1", "selfid claim dev:worker", AS_A_JOB).out for _ in range(2)] == [tmux.ref("%0")] * 2


@pytest.mark.parametrize("entry", ["python worker.py", "python3 worker.py", "worker.py", "./worker.py"])
def test_named_in_the_config_it_is_a_daemon_and_the_label_wins(tmux, home, entry):
    tmux.ask("%1", "selfid claim dev:bob")
    home.configure(f"shared_hosts: [{entry}]")
    assert tmux.ask("%1", "selfid claim dev:bob", AS_A_JOB).out == tmux.ref("%1")


def test_force_takes_the_ancestry_at_its_word(tmux):
    tmux.ask("%1", "selfid claim dev:bob")
    assert tmux.ask("%1", "selfid claim dev:bob --force", AS_A_JOB).out == tmux.ref("%0")


def test_doctor_shows_what_each_entry_matches(home):
    home.configure("shared_hosts: [python3 worker.py, no-such-worker serve]")
    checks = [each for each in home.selfid("doctor", "--json").json["checks"] if each["topic"] == "shared_hosts"]
    assert [(each["level"], each["detail"].partition(" (pid")[0].partition(";")[0]) for each in checks] == [
        ("ok", "`python3 worker.py` matches worker.py"),
        ("advice", "`no-such-worker serve` matches no running process"),
    ]
