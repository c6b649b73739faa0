"""Real Claude Code: only a session that a pane shows has that pane."""

import json

import pytest

from tests.agents.observe import WHOAMI, assert_each_finds_itself, assert_seated, found, operate, records
from tests.stages.base import eventually

pytestmark = pytest.mark.agents

SEAT = "team:alice"


def kind_and_owner(outcome):
    return outcome.json["session"]["kind"], outcome.json["owner"]


def test_a_foreground_session_owns_its_pane_and_a_nested_one_does_not(stage, claude):
    pane, other, _ = stage.panes
    claude.start(pane)

    foreground = claude.run(pane, WHOAMI)
    assert_each_finds_itself({pane: foreground}, route="environment")
    assert foreground.json["session"] == {"agent": "claude", "id": claude.session(pane), "kind": "foreground"}

    assert claude.run(pane, f"selfid claim {SEAT}").out == stage.ref(pane)
    before = records(stage, pane, SEAT)
    nested = claude.run_nested(pane, f"{WHOAMI}; selfid claim {SEAT} >&2; selfid claim team:nested")
    assert (found(nested), *kind_and_owner(nested), nested.code) == (pane, "nested", False, 6)
    assert records(stage, pane, SEAT) == before

    headless = claude.run_headless(other, WHOAMI)
    assert (found(headless), *kind_and_owner(headless)) == (other, "headless", True)


def test_unseen_sessions_have_no_pane_and_change_no_records(stage, claude):
    first, second, third = stage.panes
    operate(stage.home, "install", "claude")
    seats = {first: SEAT, second: "team:bob"}
    for pane, seat in seats.items():
        assert stage.ask(pane, f"selfid claim {seat}").code == 0
    before = [records(stage, pane, seat) for pane, seat in seats.items()]
    # Claude Code scrubs tmux's variables from a job, so the line puts a leaked pair back.
    leak = stage.ask(first, "echo TMUX=$TMUX TMUX_PANE=$TMUX_PANE").out
    line = f"export {leak}; {WHOAMI}; selfid claim {SEAT} --force"

    jobs = [claude.run_in_background(pane, line) for pane in (first, second)]
    hidden = claude.run_hidden(third, line)

    told = [(found(each), each.json["reason"], each.json["session"]["kind"], each.code) for each in (*jobs, hidden)]
    assert told == [*[("none", "background_session", "background", 3)] * 2, ("none", "hidden_pty", "hidden", 3)]
    assert [records(stage, pane, seat) for pane, seat in seats.items()] == before
    assert (stage.label_of(third), stage.session_of(third)) == ("", "")


def test_the_hook_keeps_the_seat_through_clear_and_resume(stage, claude):
    pane, next_pane, _ = stage.panes
    operate(stage.home, "install", "claude")
    claude.start(pane)
    original = claude.run(pane, f"selfid claim {SEAT} --json").json["session"]["id"]

    claude.slash(pane, "/clear")
    eventually(lambda: stage.session_of(pane) != original, "the hook to report the new session")
    cleared = claude.session(pane)
    assert_seated(stage, {pane: SEAT}, {pane: cleared})

    claude.slash(pane, f"/resume {original}")
    eventually(lambda: stage.session_of(pane) != cleared, "the hook to report the resumed session")
    assert claude.session(pane) == original
    assert_seated(stage, {pane: SEAT}, {pane: original})

    claude.run_nested(pane, "true")
    claude.run_in_subagent(pane, "true")
    assert_seated(stage, {pane: SEAT}, {pane: original})

    claude.quit(pane)
    claude.start(next_pane, f"--resume {original}")
    eventually(lambda: stage.session_of(next_pane), "the hook to follow the session")
    assert_seated(stage, {next_pane: SEAT}, {next_pane: original})
    assert stage.label_of(pane) == ""


def test_a_wrapped_hook_sees_pane_variables_only_in_the_foreground(stage, make_claude):
    first, second, third = stage.panes
    log = stage.home.path / "seen.jsonl"
    script = stage.home.path / "status-hook.sh"
    script.write_text(f'echo "[\\"$TMUX_PANE\\", \\"$HERDR_PANE_ID\\", $(cat)]" >>{log}\n')
    hook = {"type": "command", "command": f"selfid exec --hook -- sh {script}"}
    claude = make_claude(settings={"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
    stage.type(second, "export HERDR_PANE_ID=w1:p2")
    claude.start(first)
    tell_session = "echo $CLAUDE_CODE_SESSION_ID $HERDR_PANE_ID"

    foreground = claude.run(first, tell_session).out
    background, leaked = claude.run_in_background(second, tell_session).out.split()
    hidden = claude.run_hidden(third, tell_session).out

    seen = {payload["session_id"]: panes for *panes, payload in map(json.loads, log.read_text().splitlines())}
    assert leaked == "w1:p2"
    assert seen == {foreground: [first, ""], background: ["", ""], hidden: ["", ""]}
