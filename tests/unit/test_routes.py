import random
from collections import Counter
from typing import NamedTuple

import pytest

from selfid.decision.facts import Facts, Nominee, Trace
from selfid.decision.routes import decide
from selfid.model import PaneRef, Server
from selfid.observed import Listing, Witness

A, B, C, D = PANES = [PaneRef("tmux", "/run/example.sock", f"%{number}") for number in range(4)]
SEAT, RIVAL = "dev:alice", "dev:bob"

IN_A = Trace("pane", "ancestry", "", A)
UNDER_DAEMON = Trace("daemon", "shared_host", "under a daemon")
UNDER_CODEX = UNDER_DAEMON._replace(daemon_agent="codex")
THROUGH_A_WORKER = IN_A._replace(through="rq")
NOWHERE = Trace("nowhere", "background_session", "in the background")
UNSEEN = Trace("unseen", "sandboxed", "in a sandbox")
FROZEN = Listing(Server("tmux", "/run/frozen.sock"), complete=False, fault="timeout", complaint="no answer")


def seated(trace, *labelled, **rest):
    nominees = tuple(each if isinstance(each, Nominee) else Nominee(each, "codex") for each in labelled)
    return Facts(trace, SEAT, labelled=nominees, **rest)


def shown(weight, *panes, others=()):
    return Witness("as its client shows", panes, weight, frozenset(others))


def placed(pane):
    return Nominee(pane, "codex", SEAT)


FOUND = {
    "a label that stands": (seated(UNDER_CODEX, B, named=(A,)), B, "label"),
    "a label that the ancestry confirms": (seated(IN_A, A), A, "label"),
    "a placement whose label is lost": (seated(UNDER_CODEX, placed=placed(B)), B, "label"),
    "a placement, over its label on another seat's pane": (
        seated(UNDER_CODEX, Nominee(A, "codex", RIVAL), placed=placed(B)),
        B,
        "label",
    ),
    "a placed label beside a frozen server": (seated(UNDER_CODEX, placed(B), gap=FROZEN), B, "label"),
    "a label that picks one of two clients": (seated(UNDER_CODEX, B, witness=shown("proof", A, B)), B, "label"),
    "a label that the session confirms, over a stale placement": (
        seated(UNDER_CODEX, B, placed=placed(A), witness=shown("checked", B)),
        B,
        "label",
    ),
    "the variables, where no pane has the label": (seated(IN_A, named=(A,)), A, "environment"),
    "the variables, over a label elsewhere": (seated(IN_A, B, named=(A,)), A, "environment"),
    "the variables, over two labels": (seated(IN_A, B, C, named=(A,)), A, "environment"),
    "the ancestry, over variables that name another pane": (Facts(IN_A, named=(B,)), A, "process"),
    "a worker's pane, where the seat is nowhere": (seated(THROUGH_A_WORKER), A, "process"),
    "a worker's pane that has the label": (seated(THROUGH_A_WORKER, A), A, "label"),
    "a worker's pane that holds the seat": (seated(THROUGH_A_WORKER, B, placed=placed(A)), A, "process"),
    "a worker's pane, over a leftover": (seated(THROUGH_A_WORKER, Nominee(B, outlived=True)), A, "process"),
    "the ancestry, with no variables": (Facts(IN_A), A, "process"),
    "a proven session, over the variables": (Facts(UNDER_CODEX, named=(A,), witness=shown("proof", B)), B, "session"),
    "a proven session, over a label": (seated(UNDER_CODEX, A, witness=shown("proof", B)), B, "session"),
    "a checked session, over two labels": (seated(UNDER_CODEX, A, C, witness=shown("checked", B)), B, "session"),
    "a checked session, over a label on another session's pane": (
        seated(UNDER_CODEX, A, witness=shown("checked", B, others=[A])),
        B,
        "session",
    ),
    "an unchecked session that is recorded there": (
        Facts(UNDER_CODEX, witness=shown("unchecked", B), session_placed=B),
        B,
        "session",
    ),
}

SHARED_HOST, DISAGREEMENT = ("unknown", "shared_host", ()), ("ambiguous", "witnesses_disagree", (A, B))
ELSEWHERE = ("ambiguous", "seat_elsewhere", (B, A))
REFUSED = {
    "variables under a shared daemon": (Facts(UNDER_DAEMON, named=(A,)), *SHARED_HOST),
    "variables in no pane": (Facts(NOWHERE, named=(A,)), "none", "background_session", ()),
    "variables in a sandbox": (Facts(UNSEEN, named=(A,)), "unknown", "sandboxed", ()),
    "a worker's pane against a label": (seated(THROUGH_A_WORKER, B), *ELSEWHERE),
    "a worker's pane against a placement": (seated(THROUGH_A_WORKER, A, placed=placed(B)), *ELSEWHERE),
    "a worker's pane, with the seat out of reach": (seated(THROUGH_A_WORKER, gap=FROZEN), "unknown", "timeout", ()),
    "no label": (seated(UNDER_DAEMON, named=(A,)), *SHARED_HOST),
    "two labels": (seated(UNDER_DAEMON, A, B), "ambiguous", "several_labels", (A, B)),
    "a label, for a caller in no pane": (seated(NOWHERE, A), "none", "background_session", ()),
    "a label, for a caller in a sandbox": (seated(UNSEEN, A), "unknown", "sandboxed", ()),
    "a label that outlived its occupant": (seated(UNDER_DAEMON, Nominee(A, outlived=True)), *SHARED_HOST),
    "a label on another seat's pane": (seated(UNDER_DAEMON, Nominee(A, holder=RIVAL)), *SHARED_HOST),
    "a label on a pane that is out of sight": (seated(UNDER_DAEMON, Nominee(A, seen=False)), *SHARED_HOST),
    "a label on a pane with no client": (seated(UNDER_CODEX, Nominee(A)), *SHARED_HOST),
    "a label on another agent's pane": (seated(UNDER_CODEX, Nominee(A, "claude")), *SHARED_HOST),
    "a label on another session's pane": (seated(UNDER_CODEX, A, witness=shown("checked", others=[A])), *SHARED_HOST),
    "a bare label beside a frozen server": (seated(UNDER_CODEX, A, gap=FROZEN), "unknown", "timeout", ()),
    "a label against the listener alone": (seated(UNDER_CODEX, A, witness=shown("unchecked", B)), *DISAGREEMENT),
    "a label against a checked session": (seated(UNDER_CODEX, A, witness=shown("checked", B)), *DISAGREEMENT),
    "a label against the seat's placement": (seated(UNDER_CODEX, A, placed=placed(B)), *DISAGREEMENT),
    "a label against the session's record": (seated(UNDER_CODEX, A, session_placed=B), *DISAGREEMENT),
    "a session with no live client": (Facts(UNDER_CODEX, witness=shown("proof")), *SHARED_HOST),
    "a session in two panes": (
        Facts(UNDER_CODEX, witness=shown("proof", A, B)),
        "ambiguous",
        "several_clients",
        (A, B),
    ),
    "the listener alone": (Facts(UNDER_CODEX, witness=shown("unchecked", A)), *SHARED_HOST),
    "the listener against the record": (
        Facts(UNDER_CODEX, witness=shown("unchecked", A), session_placed=B),
        *SHARED_HOST,
    ),
    "the session's record alone": (Facts(UNDER_CODEX, witness=shown("checked"), session_placed=A), *SHARED_HOST),
}


@pytest.mark.parametrize(("facts", "pane", "route"), FOUND.values(), ids=FOUND)
def test_the_first_route_that_stands_wins(facts, pane, route):
    answer = decide(facts)
    assert (answer.status, answer.pane, answer.route, answer.owner) == ("found", pane, route, True)
    assert [item.route for item in answer.evidence if item.outcome == "won"] == [route]


@pytest.mark.parametrize(("facts", "status", "reason", "candidates"), REFUSED.values(), ids=REFUSED)
def test_vetoed_evidence_gives_a_refusal_with_a_hint(facts, status, reason, candidates):
    answer = decide(facts)
    assert (answer.status, answer.reason, answer.candidates) == (status, reason, candidates)
    assert answer.hint and answer.pane is None and not answer.owner


def test_a_guest_gets_the_pane_but_does_not_own_it():
    answer = decide(Facts(IN_A, guest=True))
    assert (answer.pane, answer.owner) == (A, False)


class Scene(NamedTuple):
    truth: PaneRef | None  # the caller's pane
    facts: Facts


def random_scene(chance):
    """Variables, labels, placements, session records and the daemon's listener may each be stale or wrong.

    Only these are taken to be true: an ancestry that reaches a pane, and what a title is seen to show.
    """

    def maybe(value, odds=0.5):
        return value if chance.random() < odds else None

    trace = chance.choice([IN_A, NOWHERE, UNSEEN, *[UNDER_DAEMON] * 2, *[UNDER_CODEX] * 6])
    truth = A if trace is IN_A else None if trace is NOWHERE else maybe(A, 0.9)
    gap = maybe(FROZEN, 0.15)
    in_sight = [B, C, D] if gap and trace is not IN_A and maybe(True) else PANES

    def often_right():
        return maybe(chance.choice([*in_sight, *[pane for pane in in_sight if pane == truth] * 4]))

    seat_placed, session_placed = often_right(), often_right()
    # The seat has one placement. Where it is dead, its label may have stayed behind.
    died_in = None if seat_placed else maybe(chance.choice(in_sight))
    nominees = {
        pane: Nominee(
            pane,
            "codex" if pane == truth else chance.choice(["codex", "codex", "claude", None]),
            SEAT if pane == seat_placed else None if pane == truth else maybe(RIVAL, 0.3),
            outlived=pane == died_in,
            seen=pane in (truth, seat_placed) or chance.random() < 0.9,
        )
        for pane in in_sight
    }
    labelled = tuple(nominees[pane] for pane in in_sight if maybe(True, 0.6 if pane == truth else 0.2))
    clients = [pane for pane in in_sight if nominees[pane].agent == "codex"]
    showing = [pane for pane in clients if truth in in_sight and (pane == truth or maybe(True, 0.1))]
    others = [pane for pane in clients if pane not in showing and maybe(True, 0.3)]
    listener = chance.sample([pane for pane in clients if pane not in others] or [None], 1)
    witnesses = [
        None,
        shown("proof", *showing, others=others),
        shown("checked", *showing, others=others),
        shown("unchecked", *filter(None, listener), others=others),
    ]
    witness = chance.choice(witnesses) if trace.to == "daemon" else None
    named = (chance.choice(PANES),)
    facts = Facts(trace, SEAT, None, False, named, labelled, nominees.get(seat_placed), witness, session_placed, gap)
    return Scene(truth, facts if maybe(True, 0.8) else facts._replace(seat=None, labelled=(), placed=None))


def is_beyond_telling(scene):
    """What the test must assume away, since the same facts would arise with the caller in another pane.

    1. An impostor: a pane that has the seat's label or placement and all the looks of its home, while
       nothing at all points to the true one. Nothing can tell the two apart on a label alone.
    2. Two witnesses that are wrong together: a stale listener on the very pane that has a wrong label,
       placement or session record.
    """
    truth, facts = scene
    if facts.trace.to != "daemon":
        return False
    witness = facts.witness or shown("checked")
    marked = [*facts.labelled, *filter(None, [facts.placed])]
    hearsay = {nominee.pane for nominee in marked} | {facts.session_placed}
    if witness.weight == "unchecked" and set(witness.panes) & hearsay - {truth}:
        return True
    impostors = [
        nominee
        for nominee in marked
        if nominee.pane not in (truth, *witness.others)
        and (nominee.seen, nominee.outlived) == (True, False)
        and nominee.holder != RIVAL
        and facts.trace.daemon_agent in (None, nominee.agent)
    ]
    # Where a server is unseen, a bare label is not known to be the only one.
    impostors = [each for each in impostors if not facts.gap or each.holder or each.pane in witness.panes]
    return bool(impostors) and (truth is None or (truth not in hearsay and witness.panes != (truth,)))


def test_the_decision_is_never_wrong_in_random_worlds():
    chance, outcomes = random.Random(3), Counter()
    for _ in range(30_000):
        scene = random_scene(chance)
        if is_beyond_telling(scene):
            outcomes["assumed away"] += 1
            continue
        answer, facts = decide(scene.facts), scene.facts
        assert answer.pane in (None, scene.truth), scene
        assert (answer.status == "found") == (answer.pane is not None), scene
        assert answer.status != "none" or scene.truth is None, scene
        if facts.trace.pane or (facts.witness and facts.witness[1:3] == ((scene.truth,), "proof")):
            assert answer.pane, scene  # refusing everything would never be wrong either
        outcomes[answer.route or answer.status] += 1
    assert outcomes.pop("assumed away") < 5000
    assert set(outcomes) == {"label", "environment", "process", "session", "none", "unknown", "ambiguous"}


def test_a_caller_that_names_no_seat_is_told_the_one_that_holds_its_pane():
    holder_of = {A: RIVAL}.get
    assert [decide(facts, holder_of).seat for facts in (Facts(IN_A), seated(IN_A), Facts(NOWHERE))] == [
        RIVAL,
        SEAT,
        None,
    ]


def test_in_a_marked_sandbox_whatever_cannot_be_told_is_put_down_to_the_sandbox():
    marked = {"marked_sandboxed": True, "sandbox_cure": "install the hook"}
    refused = decide(Facts(UNDER_DAEMON, **marked))
    assert (refused.reason, refused.hint.endswith("; install the hook")) == ("sandboxed", True)
    assert [decide(Facts(trace, **marked)).reason for trace in (IN_A, NOWHERE)] == ["ancestry", "background_session"]
