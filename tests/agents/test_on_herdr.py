"""Real agents in herdr, whose own session map goes wrong with the variables."""

import json
import sys

import pytest

from tests.agents.observe import (
    WHOAMI,
    assert_each_finds_itself,
    assert_seated,
    claim_all,
    found,
    label_all,
    operate,
    records,
    seats_of,
    sessions_in,
)
from tests.stages.base import eventually

pytestmark = [pytest.mark.agents, pytest.mark.herdr]

# What the hook that herdr installs into Codex does.
HERDRS_HOOK = """\
import json, os, subprocess, sys, time

payload = json.load(sys.stdin)
report = ["herdr", "pane", "report-agent-session", os.environ["HERDR_PANE_ID"], "--source", "herdr:codex"]
report += ["--agent", "codex", "--agent-session-id", payload["session_id"]]
report += ["--session-start-source", payload["source"], "--seq", str(time.time_ns())]
subprocess.run(report, stdout=subprocess.DEVNULL)
"""


@pytest.fixture
def stage(herdr):
    return herdr


def listed_pairs(herdr):
    agents = herdr.herdr("agent", "list").json["result"]["agents"]
    return {agent["pane_id"]: agent.get("agent_session", {}).get("value") for agent in agents}


def assert_takes_a_submitted_message(rig, pane, name):
    operate(rig.home, "send", "team", "operator", name, "one line\nand another", "--submit")
    rig.wait(pane, lambda: rig.model.heard("[team:operator] one line\nand another"), "the message")


def add_herdrs_hook(codex):
    script = codex.home.path / "herdr-hook.py"
    script.write_text(HERDRS_HOOK)
    hook = {"type": "command", "command": f"{sys.executable} -IS {script}"}
    (codex.folder / "hooks.json").write_text(json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))


def test_three_codex_seats_give_three_panes_and_each_claim_mends_the_map(herdr, codex):
    add_herdrs_hook(codex)
    codex.start_all()
    launch, second, third = herdr.panes

    unlabelled = codex.run_all(WHOAMI)
    assert_each_finds_itself(unlabelled, route="session")
    threads = sessions_in(unlabelled)

    label_all(herdr)
    wrong = {launch: threads[third], second: "old-thread-b", third: "old-thread-c"}
    for pane, thread in wrong.items():
        herdr.report(pane, "codex", thread)
    assert listed_pairs(herdr) == wrong
    claims = claim_all(codex)
    assert_each_finds_itself(claims, route="label")
    assert {claim.json["report"]["result"] for claim in claims.values()} == {"corrected"}
    assert listed_pairs(herdr) == threads
    assert_seated(herdr, seats_of(herdr))

    for _ in range(2):  # the second round shows that selfid's report has not locked the hook out
        codex.slash(third, "/new")
        threads[third] = codex.run(third, "selfid claim team:co3 --json").json["session"]["id"]
        assert listed_pairs(herdr) == threads | {launch: threads[third]}
        assert codex.run(launch, "selfid claim team:co1 --json").json["report"]["result"] == "corrected"
        assert listed_pairs(herdr) == threads

    herdr.label(second, ".dotteam:alice")
    assert codex.run(second, "selfid claim team:co2").out == herdr.ref(second)
    assert_seated(herdr, seats_of(herdr), threads)
    assert_takes_a_submitted_message(codex, second, "co2")


def test_after_install_any_tool_call_of_a_sandboxed_occupant_mends_its_pane(herdr, make_codex):
    codex = make_codex(sandbox="read-only")
    add_herdrs_hook(codex)
    operate(herdr.home, "install", "codex")
    label_all(herdr)
    codex.start_all()
    launch, second, third = herdr.panes
    threads = sessions_in(claim_all(codex))

    codex.slash(third, "/new")
    threads[third] = codex.session(third)
    assert listed_pairs(herdr)[launch] == threads[third]
    herdr.label(second, ".dotteam:alice")
    codex.run_each({launch: "true", second: "true"})

    assert listed_pairs(herdr) == threads
    assert_seated(herdr, seats_of(herdr))


def test_claude_resolves_in_the_foreground_and_writes_nothing_from_the_background(herdr, claude):
    foreground, starter, dispatcher = herdr.panes
    operate(herdr.home, "install", "claude")
    claude.start(foreground)
    eventually(lambda: foreground in listed_pairs(herdr), "herdr to detect claude")

    assert_each_finds_itself({foreground: claude.run(foreground, WHOAMI)}, route="environment")
    claim = claude.run(foreground, "selfid claim team:alice --json")
    assert_seated(herdr, {foreground: "team:alice"}, sessions_in({foreground: claim}))
    assert_takes_a_submitted_message(claude, foreground, "alice")

    assert herdr.ask(starter, "selfid claim team:bob").code == 0
    before = records(herdr, starter, "team:bob")
    for pane in (starter, dispatcher):
        job = claude.run_in_background(pane, "echo $HERDR_PANE_ID >&2; selfid claim team:bob --json")
        assert (job.code, found(job), job.err.split()[0]) == (3, "none", starter)
    assert records(herdr, starter, "team:bob") == before
    assert (herdr.label_of(dispatcher), herdr.session_of(dispatcher)) == ("", "")
