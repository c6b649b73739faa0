"""What the tests ask selfid, and how they read its answers."""

WHOAMI = "selfid whoami --json"
REFUSALS = ("unknown", "ambiguous")


def seats_of(stage):
    return {pane: f"team:co{number}" for number, pane in enumerate(stage.panes, 1)}


def found(outcome):
    """The id of the pane in a JSON answer; for a refusal, its status."""
    assert outcome.out, outcome.err
    answer = outcome.json
    return answer["pane"]["id"] if answer["pane"] else answer["status"]


def assert_each_finds_itself(outcomes, route=None):
    assert {pane: found(outcome) for pane, outcome in outcomes.items()} == {pane: pane for pane in outcomes}, outcomes
    assert all(outcome.json["owner"] for outcome in outcomes.values())
    assert route is None or {outcome.json["route"] for outcome in outcomes.values()} == {route}


def assert_none_finds_another(outcomes):
    assert all(found(outcome) in (pane, *REFUSALS) for pane, outcome in outcomes.items()), outcomes


def claim_all(rig):
    """Each seat claims its pane in a tool call, all at once."""
    seats = seats_of(rig.stage)
    outcomes = rig.run_each({pane: f"selfid claim {seats[pane]} --json" for pane in rig.seats})
    assert_each_finds_itself(outcomes)
    return outcomes


def sessions_in(outcomes):
    return {pane: outcome.json["session"]["id"] for pane, outcome in outcomes.items()}


def operate(home, *args):
    """Run a command that must succeed, from no pane."""
    outcome = home.selfid(*args)
    assert outcome.code == 0, outcome
    return outcome


def label_all(stage):
    for pane, seat in seats_of(stage).items():
        operate(stage.home, "label", seat, "--pane", stage.ref(pane))


def rows(home):
    return {row["seat"]: row for row in operate(home, "status", "--json").json["seats"]}


def assert_seated(stage, seats, sessions=None, unchecked=()):
    """The terminal and the store both put each seat, and each session, in its pane.

    In the panes of `unchecked`, the session may be one that cannot be told from outside.
    """
    assert {pane: stage.label_of(pane) for pane in seats} == seats
    table = rows(stage.home)
    assert {row["recorded"]["id"]: seat for seat, row in table.items()} == seats, table
    for pane, seat in seats.items():
        assert table[seat]["verdict"] in (("ok", "unchecked") if pane in unchecked else ("ok",)), table
    if sessions:
        assert {pane: stage.session_of(pane) for pane in sessions} == sessions


def records(stage, pane, seat):
    """All that is written about a seat and its pane."""
    history = operate(stage.home, "status", seat, "--history", "--json").json["history"]
    return stage.label_of(pane), stage.session_of(pane), history
