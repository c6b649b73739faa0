"""herdr's map of sessions, whose rules differ by agent. The stand-in does not know them."""

import pytest

from tests.agents.observe import operate
from tests.stages.base import eventually
from tests.stages.herdr import REAL_HERDR

pytestmark = [
    *(pytest.mark.agents, pytest.mark.others, pytest.mark.herdr),
    pytest.mark.skipif(not REAL_HERDR, reason="set SELFID_TEST_HERDR to a real herdr"),
]

CLAIM = "selfid claim team:alice --json"


@pytest.fixture
def stage(herdr):
    return herdr


def start(rig, pane):
    rig.start(pane)
    eventually(lambda: rig.stage.record(pane).get("agent") == rig.program, "herdr to detect the agent")


@pytest.mark.parametrize("name", ["opencode", "qwen", "pi"])
def test_a_new_session_replaces_the_one_before(herdr, make, name):
    rig, pane = make(name), herdr.panes[1]
    start(rig, herdr.panes[0])
    start(rig, pane)
    for _ in range(2):
        claimed = rig.run(pane, CLAIM).json
        assert (claimed["pane"]["id"], claimed["report"]["result"]) == (pane, "corrected"), claimed
        assert herdr.session_of(pane) == claimed["session"]["id"]
        rig.slash(pane, rig.new_command)


def test_copilots_first_session_stays(herdr, make):
    rig, pane = make("copilot"), herdr.panes[0]
    start(rig, pane)
    first = rig.run(pane, CLAIM).json["session"]["id"]
    rig.slash(pane, rig.new_command)

    report = rig.run(pane, CLAIM).json["report"]

    assert report == {"result": "ignored", "reason": "herdr keeps the first session of copilot until that exits"}
    assert herdr.session_of(pane) == first


def test_a_gemini_seat_is_ok_without_a_report(herdr, home, make):
    rig, pane = make("gemini"), herdr.panes[0]
    operate(home, "install", "gemini")
    rig.start(pane)

    assert rig.run(pane, CLAIM).json["report"] == {"result": "ignored", "reason": "herdr keeps no sessions of gemini"}
    operate(home, "status", "--check")


def test_the_file_that_herdrs_extension_reports_for_pi_is_left_there(herdr, home, make):
    rig, pane = make("pi"), herdr.panes[0]
    (home.path / ".pi/agent/extensions").mkdir()
    assert herdr.herdr("integration", "install", "pi").code == 0
    operate(home, "install", "pi")
    start(rig, pane)

    assert rig.run(pane, CLAIM).json["report"]["result"] == "already right"
    assert herdr.session_of(pane).endswith(".jsonl")
    operate(home, "status", "--check")
