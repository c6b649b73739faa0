"""What is particular to terminals with no driver of their own."""

import pytest

from tests.stages.base import ACTORS, eventually
from tests.stages.cast import Claude
from tests.stages.screen import ScreenStage
from tests.stages.xterm import XtermStage
from tests.terminals.conftest import PLAIN_STAGES, on

SEAT = "dev:alice"


def verdicts(home):
    return {row["seat"]: row["verdict"] for row in home.selfid("status", "--json").json["seats"]}


@pytest.mark.parametrize("kind", [ScreenStage, pytest.param(XtermStage, marks=pytest.mark.desktop)])
def test_a_terminal_started_from_a_tmux_pane_is_never_that_pane(home, tmux, kind):
    outer = tmux.panes[0]
    tmux.ask(outer, "selfid claim dev:outer")
    with kind(home, launch=lambda line: tmux.type(outer, line)) as inner:
        pane = inner.panes[1]
        assert inner.ask(pane, "echo $TMUX_PANE").out == (outer if kind is ScreenStage else "")  # xterm drops it
        assert inner.ask(pane, "selfid whoami").out == inner.ref(pane)
        assert inner.ask(pane, "selfid exec -- printenv TMUX_PANE")[:2] == (1, "")
        assert inner.ask(pane, "selfid claim dev:outer").code == 6

        Claude(inner, pane).run(f"selfid claim {SEAT}")
        assert verdicts(home) == {"dev:outer": "ok", SEAT: "ok"}
        assert (tmux.label_of(outer), tmux.session_of(outer)) == ("dev:outer", "")


@on(PLAIN_STAGES)
def test_a_hidden_pty_has_no_pane(stage):
    answer = stage.ask(stage.panes[0], "selfid whoami --json", f"{ACTORS} hide {{}}").json
    assert (answer["status"], answer["reason"]) == ("none", "hidden_pty")


@on(PLAIN_STAGES)
def test_a_tty_that_is_used_again_does_not_inherit_the_seat(stage, home):
    for number, pane in enumerate(stage.panes):
        stage.ask(pane, f"selfid claim dev:old{number}")
    stage.stop()
    stage.start()

    assert set(verdicts(home).values()) == {"gone"}
    assert [stage.ask(pane, "selfid whoami --json").json["seat"] for pane in stage.panes] == [None] * 3
    assert home.selfid("repair").code == 0
    assert verdicts(home) == {}


@on(PLAIN_STAGES)
def test_a_tty_alone_names_a_pane(stage, home):
    pane = stage.panes[1]
    assert home.selfid("label", SEAT, "--pane", pane) == (0, stage.ref(pane), "")


@on(PLAIN_STAGES)
def test_a_seat_ends_with_its_agent(stage, home):
    agent = Claude(stage, stage.panes[0])
    assert agent.run(f"selfid claim {SEAT}").out == stage.ref(agent.pane)
    (listed,) = home.selfid("sessions", "--json").json["sessions"]
    assert (listed["id"], listed["pane"]["ref"]) == (agent.session, stage.ref(agent.pane))
    agent.kill()
    eventually(lambda: home.selfid("where", SEAT).code == 3, "the seat to be gone")
