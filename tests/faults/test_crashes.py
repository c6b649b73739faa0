import itertools
import shlex
import signal
from pathlib import Path

import pytest

from tests.faults.state import Snapshot, pane_options, seating, sql, state_folder, store_file
from tests.stages.base import eventually
from tests.stages.cast import Claude

SABOTEUR = Path(__file__).with_name("saboteur")


def sabotaged(line, **when):
    return f"env PYTHONPATH={shlex.quote(str(SABOTEUR))} {' '.join(f'{k}={v}' for k, v in when.items())} {line}"


def wrecks(tmux, run, line):
    """Kill the command at each step in turn, from one start, and give each distinct state that it leaves."""
    start, seen = Snapshot.of(tmux), []
    for step in itertools.count(1):
        start.restore(tmux)
        outcome = run(sabotaged(line, DIE_AT_STEP=step))
        if outcome.code != 128 + signal.SIGKILL:
            assert outcome.code == 0, outcome
            assert len(seen) >= 3, "the command was not caught in the act"
            return
        wreck = Snapshot.of(tmux)
        kept = wreck.files and {name[:16]: (start.files or {}).get(name) == data for name, data in wreck.files.items()}
        if (kept, wreck.options) not in seen:
            seen.append((kept, wreck.options))
            yield wreck


def first_claim(tmux):
    return "selfid claim dev:alice"


def claim_that_moves_the_seat(tmux):
    assert tmux.home.selfid("label", "dev:alice", "--pane", tmux.ref("%0")).code == 0
    return "selfid claim dev:alice"


def claim_that_evicts_a_seat(tmux):
    assert tmux.home.selfid("label", "dev:bob", "--pane", tmux.ref("%1")).code == 0
    return "selfid claim dev:alice --force"


@pytest.mark.parametrize("prepare", [first_claim, claim_that_moves_the_seat, claim_that_evicts_a_seat])
def test_a_killed_claim_is_finished_by_the_next_and_finished_or_undone_by_repair(tmux, home, prepare):
    agent = Claude(tmux, "%1")
    claim = prepare(tmux)
    before, after = seating(tmux), ({"dev:alice": "%1"}, {"%1": "dev:alice"})
    for wreck in wrecks(tmux, agent.run, claim):
        assert agent.run(claim) == (0, tmux.ref("%1"), "")
        assert (seating(tmux), tmux.session_of("%1")) == (after, agent.session)
        wreck.restore(tmux)
        assert home.selfid("repair").code == 0
        assert seating(tmux) in (before, after)


def test_a_killed_release_is_finished_by_the_next_and_finished_or_undone_by_repair(tmux, home):
    agent = Claude(tmux, "%1")
    assert agent.run("selfid claim dev:alice").code == 0
    before = seating(tmux)
    for wreck in wrecks(tmux, agent.run, "selfid release"):
        assert agent.run("selfid release").code == 0
        assert seating(tmux) == ({}, {})
        wreck.restore(tmux)
        assert home.selfid("repair").code == 0
        assert seating(tmux) in (before, ({}, {}))


def test_a_commit_torn_at_any_page_is_rolled_back(tmux, home):
    claim = claim_that_moves_the_seat(tmux)
    # A long history puts the last pages to be written beyond the end of the journal.
    for _ in range(9):
        sql(store_file(home), "INSERT INTO history SELECT p.*, 0.0, '', '' FROM placements p LEFT JOIN history")
    start = Snapshot.of(tmux)
    size, torn = len(start.files["store.db"]), 0
    for offset in range(2048, size, size // 8):
        start.restore(tmux)
        assert tmux.ask("%1", sabotaged(claim, DIE_AT_BYTE=offset)).code == 128 + signal.SIGXFSZ
        torn += store_file(home).read_bytes() != start.files["store.db"]
        assert tmux.ask("%1", claim) == (0, tmux.ref("%1"), "")
        assert seating(tmux) == ({"dev:alice": "%1"}, {"%1": "dev:alice"})
        assert sql(store_file(home), "PRAGMA integrity_check") == [("ok",)]
    assert torn


def test_a_killed_repair_is_finished_by_the_next(tmux, home):
    agent, respawned, unrecorded = Claude(tmux, "%2"), tmux.add_pane(), tmux.add_pane()
    for seat, pane in {"dev:alice": "%1", "dev:bob": "%2", "dev:gone": respawned}.items():
        assert home.selfid("label", seat, "--pane", tmux.ref(pane)).code == 0
    tmux.tmux("respawn-pane", "-k", "-t", respawned)
    for pane, label in {"%0": "dev:bob", "%1": "dev:bob", "%2": "dev:alice", unrecorded: "dev:carol"}.items():
        tmux.label(pane, label)
    mended = {"dev:alice": "%1", "dev:bob": "%2", "dev:carol": unrecorded}
    for _ in wrecks(tmux, lambda line: tmux.ask("%0", line), "selfid repair"):
        assert home.selfid("repair").code == 0
        assert seating(tmux) == (mended, {pane: seat for seat, pane in mended.items()})
        assert tmux.session_of("%2") == agent.session


def test_a_repair_killed_while_it_rebuilds_still_keeps_the_damaged_store(tmux, home):
    assert tmux.ask("%1", "selfid claim dev:alice").code == 0
    store_file(home).write_bytes(garbage := b"not a database\n" * 100)
    for _ in wrecks(tmux, lambda line: tmux.ask("%0", line), "selfid repair"):
        assert tmux.ask("%0", "selfid repair").code == 0
        assert seating(tmux) == ({"dev:alice": "%1"}, {"%1": "dev:alice"})
        assert [kept.read_bytes() for kept in state_folder(home).glob("*.damaged-*")] == [garbage]


def test_a_killed_spawn_leaves_its_command_running_in_its_seat_or_leaves_no_pane(tmux, home):
    starts, ends = home.path / "starts", set()
    spawn = f"selfid spawn dev:alice -- sh -c 'echo $TMUX_PANE >>{starts}; exec cat'"
    assert home.selfid("label", "dev:bob", "--pane", tmux.ref("%2")).code == 0
    start = Snapshot.of(tmux)
    for step in itertools.count(1):
        start.restore(tmux)
        starts.write_text("")
        outcome = tmux.ask("%0", sabotaged(spawn, DIE_AT_STEP=step))
        if outcome.code == 0:
            break
        assert outcome.code == 128 + signal.SIGKILL, outcome
        eventually(lambda: starts.read_text() or tmux.live_panes() == tmux.panes, "the pane to start or to close")
        ends.add(has_started := bool(starts.read_text()))
        assert tmux.ask("%0", spawn).code == (6 if has_started else 0)
        (pane,) = eventually(starts.read_text, "the command").split()
        assert set(pane_options(tmux)) == {*tmux.panes, pane}
        assert seating(tmux) == ({"dev:alice": pane, "dev:bob": "%2"}, {pane: "dev:alice", "%2": "dev:bob"})
        tmux.close(pane)
    assert ends == {True, False}
