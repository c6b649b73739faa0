"""Mistakes, conflicts and faults of selfid's own files: each test does what the message says, and sees the fault go."""

import pytest

from tests.cures.advice import advice_on, command_in
from tests.faults.state import state_folder, store_file

CLAIM = "selfid claim dev:alice --json"


def test_write_a_seats_name_as_shown(tmux):
    assert advice_on("usage", tmux.ask("%1", "selfid claim alice --json")) == "write it as team:agent"
    assert tmux.ask("%1", "selfid claim team:alice").code == 0


@pytest.mark.parametrize("held", ["dev:bob --pane %1", "dev:alice --pane %0"], ids=["the pane", "the seat"])
@pytest.mark.parametrize("by_force", [False, True])
def test_release_what_is_held_or_take_it_by_force(tmux, held, by_force):
    seat, _, pane = held.split()
    tmux.ask(pane, f"selfid claim {seat}")
    advice = advice_on("conflict", tmux.ask("%1", CLAIM))
    line = f"{CLAIM} {advice.split()[-1]}" if by_force else f"{command_in(advice)} && {CLAIM}"
    assert tmux.ask("%1", line).json["pane"]["id"] == "%1"


def test_a_seat_with_an_awkward_name_is_quoted_in_the_advice(tmux):
    tmux.ask("%1", "selfid claim -- '-my team:$b; c'")
    assert tmux.ask("%1", f"{command_in(advice_on('conflict', tmux.ask('%1', CLAIM)))} && {CLAIM}").code == 0


def test_use_one_of_the_configs_keys(tmux, home):
    home.configure("deadlin: 5")
    assert "deadline" in advice_on("bad_config", tmux.ask("%1", CLAIM)).split(", ")
    home.configure("deadline: 5")
    assert tmux.ask("%1", CLAIM).code == 0


def test_keep_the_state_elsewhere(tmux, home):
    state_folder(home).parent.mkdir(parents=True)
    state_folder(home).touch()
    variable = advice_on("store_unusable", tmux.ask("%1", CLAIM)).split()[-1]
    assert tmux.ask("%1", f"{variable}=$HOME/elsewhere {CLAIM}").code == 0


def test_repair_a_damaged_store(tmux, home):
    tmux.ask("%1", CLAIM)
    store_file(home).write_text("garbage " * 100)
    tmux.ask("%1", command_in(advice_on("store_damaged", tmux.ask("%1", CLAIM))))
    assert tmux.ask("%1", CLAIM).code == 0


def test_mend_the_mode_of_a_program_that_cannot_run(tmux, home):
    (home.path / "agent").write_text("#!/bin/sh\nexec cat\n")
    spawn = "selfid spawn dev:bob --json -- ./agent"
    assert advice_on("failed", tmux.ask("%1", spawn)) == "check its path and its mode"
    (home.path / "agent").chmod(0o755)
    assert tmux.ask("%1", spawn).code == 0
