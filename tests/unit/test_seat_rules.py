"""The guard, the verdicts and `where`, as tables."""

import pytest

from selfid.decision.where import Record, Search, decide_where
from selfid.errors import Conflict
from selfid.model import PaneRef, Server
from selfid.observe.liveness import Liveness
from selfid.observed import Listing, Pane, ProcessId
from selfid.seats.guard import fate_of_rival, is_held
from selfid.seats.verdicts import Found, verdict_on_found, verdict_on_lost
from selfid.store.placement import Placement

A, B = (PaneRef("tmux", "/run/example.sock", f"%{number}") for number in range(2))
SEAT = "dev:alice"
PANE = Pane(A, 11, {}, label=SEAT, session="one")
PLACED = Placement(
    seat=SEAT,
    pane=A,
    server=ProcessId(10, 1),
    root=ProcessId(11, 2),
    occupant=ProcessId(12, 3),
    pid_space="",
    program="codex",
    agent="codex",
    session="one",
    claimed=True,
    writer="claim",
    evidence="",
    written_at=0.0,
)
LIVE, MOVED = Liveness("live", pane=PANE), Liveness("live", pane=PANE._replace(ref=B))
DEAD, UNREACHABLE = Liveness("dead", "it has exited"), Liveness("unreachable", "no answer")


@pytest.mark.parametrize(
    ("recorded", "now", "unforced", "forced"),
    [
        (A, DEAD, "retire", "retire"),
        (A, LIVE, Conflict, "evict"),
        (B, LIVE, Conflict, "evict"),
        (A, MOVED, "follow its pane", "follow its pane"),
        (A, UNREACHABLE, Conflict, "evict"),
        (B, UNREACHABLE, "leave", "evict"),
    ],
)
def test_the_fate_of_a_rival_for_a_pane(recorded, now, unforced, forced):
    def fate(force):
        try:
            return fate_of_rival(PLACED._replace(pane=recorded), now, A, force=force)
        except Conflict:
            return Conflict

    assert (fate(force=False), fate(force=True)) == (unforced, forced)


@pytest.mark.parametrize(
    ("now", "claimed", "has_agent", "held"),
    [
        (LIVE, True, False, True),
        (LIVE, False, True, True),
        (LIVE, False, False, False),
        (UNREACHABLE, False, False, True),
        (DEAD, True, True, False),
    ],
)
def test_whether_a_seat_must_stay_where_it_is(now, claimed, has_agent, held):
    assert is_held(PLACED._replace(claimed=claimed), now, has_agent=has_agent) == held


HEALTHY = Found(PANE, "its label is there", PLACED, LIVE, agent="codex", session="one")
UNANNOUNCED = {"pane": PANE._replace(session=""), "placement": PLACED._replace(session=None)}
FOUND = {
    "all agree": ({}, "ok"),
    "no placement": ({"placement": None, "liveness": None}, "unrecorded"),
    "its occupant has ended": ({"liveness": DEAD}, "stale"),
    "its pane has a new id": ({"placement": PLACED._replace(pane=B)}, "stale"),
    "another label": ({"has_label": False}, "mislabelled"),
    "no label, where none can be written": ({"has_label": False, "pane": PANE._replace(takes_label=False)}, "ok"),
    "a copy of the label differs": ({"pane": PANE._replace(label_in_step=False)}, "mislabelled"),
    "its label is elsewhere too": ({"copies": (B,)}, "duplicate label"),
    "the terminal has another session": ({"pane": PANE._replace(session="two")}, "wrong session"),
    "a terminal that keeps no sessions": ({"pane": PANE._replace(session=""), "is_reported": False}, "ok"),
    "the store has another session": ({"placement": PLACED._replace(session="two")}, "wrong session"),
    "the terminal has lost the session": ({"pane": PANE._replace(session="")}, "wrong session"),
    "a session that has not been announced yet": (UNANNOUNCED, "ok"),
    "no session is known or shown": (UNANNOUNCED | {"session": None}, "ok"),
    "a recorded session that cannot be told": ({"session": None, "is_reported": False}, "unchecked"),
    "a believed session that cannot be told": (UNANNOUNCED | {"session": None, "pane": PANE}, "unchecked"),
    "a label alone, on an agent of unknown session": ({"placement": None, "by_label_alone": True}, "unchecked"),
    "its agent is behind another": ({"placement": PLACED._replace(session="two"), "is_occupant": False}, "ok"),
}


@pytest.mark.parametrize(("differences", "verdict"), FOUND.values(), ids=FOUND)
def test_the_verdict_on_a_seat_that_was_found(differences, verdict):
    given, detail = verdict_on_found(HEALTHY._replace(**differences))
    assert (given, bool(detail)) == (verdict, verdict != "ok")


@pytest.mark.parametrize(
    ("liveness", "labelled", "verdict"),
    [
        (DEAD, (), "gone"),
        (UNREACHABLE, (A, B), "unreachable"),
        (LIVE, (), "unreachable"),
        (None, (A, B), "duplicate label"),
        (DEAD, (A,), "unreachable"),
    ],
)
def test_the_verdict_on_a_seat_that_was_not_found(liveness, labelled, verdict):
    assert verdict_on_lost(liveness, labelled)[0] == verdict


FROZEN = Listing(Server("tmux", "/run/frozen.sock"), complete=False, fault="timeout", complaint="no answer")
ENDED = Record("dead", "it has exited")


@pytest.mark.parametrize(
    ("record", "search", "told"),
    [
        (Record("live", pane=A), None, ("found", "placement_live", A, "placement")),
        (Record("unreachable", "no answer"), None, ("unknown", "unreachable", None, None)),
        (None, Search(pane=B, by_label=True), ("found", "unrecorded", B, "label")),
        (ENDED, Search(pane=B), ("found", "unrecorded", B, "session")),
        (None, Search(candidates=(A, B), obstacle="two labels"), ("ambiguous", "several_labels", None, None)),
        (None, Search(obstacle="a partial listing"), ("unknown", "unreachable", None, None)),
        (ENDED, Search(gap=FROZEN), ("unknown", "timeout", None, None)),
        (ENDED, Search(), ("none", "gone", None, None)),
        (None, Search(), ("none", "no_such_seat", None, None)),
    ],
)
def test_where_a_seat_is(record, search, told):
    answer = decide_where(SEAT, record, lambda: search or pytest.fail("the record should have settled it"))
    assert (answer.status, answer.reason, answer.pane, answer.route) == told
