import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from tests.faults.crowd import Commuter, Ledger, Resident


def run_crowd(tmux, seats, operations, seconds, seed):
    """Every member checks each of its answers as it goes."""
    ledger, failed, give_up = Ledger(), threading.Event(), time.monotonic() + seconds
    daemon = tmux.daemon("%0")
    names = [f"soak:{number}" for number in range(seats)]
    commuters = [Commuter(tmux, ledger, name, seed) for name in names[: seats // 4]]
    residents = [Resident(tmux, ledger, name, seed) for name in names[seats // 4 :]]

    def keep_acting(member):
        try:
            while ledger.counts["operations"] < operations and time.monotonic() < give_up and not failed.is_set():
                member.act()
        except BaseException:
            failed.set()
            raise

    with ExitStack() as stack, ThreadPoolExecutor(seats) as pool:
        for member in commuters:
            stack.enter_context(closing(member)).start(daemon)
        for member in residents:
            stack.enter_context(closing(member)).start([each.seat for each in residents[: len(residents) // 3]])
        list(pool.map(keep_acting, commuters + residents))
        assert_comes_to_rest(tmux, ledger)
    assert ledger.counts["operations"] >= operations, f"{seconds} s were not enough"
    return ledger


def assert_comes_to_rest(tmux, ledger):
    assert tmux.home.selfid("repair").code == 0
    assert tmux.home.selfid("repair") == (0, "nothing to repair", "")
    rows = tmux.home.selfid("status", "--json").json["seats"]
    assert {row["verdict"] for row in rows} <= {"ok"}
    placed = {(row["seat"], row["recorded"]["id"]) for row in rows}
    assert placed == {(label, pane) for pane in tmux.live_panes() if (label := tmux.label_of(pane))}
    assert placed >= {(seat, member.pane) for seat, member in ledger.holders.items()}


def test_a_small_crowd_gets_no_wrong_answer_while_its_panes_come_and_go(tmux):
    tmux.home.configure("deadline: 30")  # other tests run beside this one, and can starve tmux of processor time
    counts = run_crowd(tmux, seats=8, operations=300, seconds=300, seed=1).counts
    assert counts["conflict"] and counts["panes moved"] and counts["panes killed"] + counts["panes respawned"]


@pytest.mark.soak
def test_fifty_seats_get_no_wrong_answer_in_ten_thousand_operations(tmux):
    started = time.monotonic()
    ledger = run_crowd(tmux, seats=50, operations=10_000, seconds=1800, seed=2)
    print(f"\n{time.monotonic() - started:.0f} s: {dict(ledger.counts)}")
    for call, seconds in sorted(ledger.seconds.items()):
        print(f"{call:<8}{len(seconds):>6} calls, median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s")
    assert all(ledger.counts[f"panes {fate}"] for fate in ("moved", "killed", "respawned"))
