import os
import subprocess
import time

import pytest

from tests.stages.base import eventually
from tests.stages.cast import Claude, Codex

SANDBOXED = "CODEX_SANDBOX=seatbelt CODEX_TOOL_CALL_ID={call} PATH={path} {line}"
QUIET = (0, "", "")


def in_sandbox(seat, line, call="call_1"):
    """Marked as sandboxed, and with a tmux that cannot answer."""
    denied = seat.home.path / "sandbox/tmux"
    denied.parent.mkdir(exist_ok=True)
    denied.write_text("#!/bin/sh\necho 'Operation not permitted' >&2; exit 1")
    denied.chmod(0o755)
    return seat.run(SANDBOXED.format(call=call, path=f"{denied.parent}:$PATH", line=line))


def test_the_pair_is_reported_for_a_pane_with_no_seat(tmux):
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    assert seat.hook("SessionStart") == QUIET
    assert [tmux.session_of(pane) for pane in tmux.panes] == ["", seat.session, ""]


def test_a_shells_placement_passes_to_its_agent_and_dies_with_it(tmux, home):
    tmux.ask("%1", "selfid claim dev:alice")
    agent = Claude(tmux, "%1")
    tmux.label("%1", ".dotteam:alice")
    agent.hook()
    assert (tmux.label_of("%1"), tmux.session_of("%1")) == ("dev:alice", agent.session)
    agent.kill()
    assert home.selfid("where", "dev:alice").code == 3


@pytest.mark.parametrize("order", [1, -1], ids=["end first", "start first"])
def test_a_cleared_session_keeps_the_seat_in_either_order_of_events(tmux, home, order):
    agent = Claude(tmux, "%1")
    agent.run("selfid claim dev:alice")
    for event, session in [("SessionEnd", agent.session), ("SessionStart", "cleared")][::order]:
        agent.hook(event, session_id=session)
    assert (tmux.session_of("%1"), home.selfid("where", "dev:alice", "--json").json["session"]["id"]) == (
        "cleared",
    ) * 2


def test_a_session_resumed_in_another_pane_takes_its_seat_along(tmux):
    agent = Claude(tmux, "%1")
    agent.run("selfid claim dev:alice")
    agent.kill()
    Claude(tmux, "%0", agent.session).hook("SessionStart")
    assert [tmux.label_of(pane) for pane in tmux.panes] == ["dev:alice", "", ""]


def test_a_new_session_does_not_inherit_the_last_ones_seat(tmux):
    agent = Claude(tmux, "%1")
    agent.run("selfid claim dev:alice")
    tmux.tmux("respawn-pane", "-k", "-t", "%1")
    Claude(tmux, "%1").hook("SessionStart")
    assert tmux.label_of("%1") == ""


def test_a_subagent_changes_nothing(tmux):
    Claude(tmux, "%1").hook(agent_id="sub")
    assert tmux.session_of("%1") == ""


def test_a_sandboxed_command_is_answered_from_its_ticket(tmux):
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    seat.hook(tool_use_id="call_1", tool_input={"command": "x" * 10_000_000})
    assert in_sandbox(seat, "selfid whoami").out == tmux.ref("%1")
    assert "TMUX_PANE=%1" in in_sandbox(seat, "selfid env --shell sh").out
    without = in_sandbox(seat, "selfid whoami", call="call_2")
    assert (without.code, "selfid install codex" in without.err) == (4, True)


def test_a_sandboxed_claim_only_confirms(tmux):
    seat = Codex(tmux, "%1")
    seat.hook(tool_use_id="call_1")
    first = in_sandbox(seat, "selfid claim dev:alice")
    assert (first.code, "!selfid claim dev:alice" in first.err) == (4, True)
    seat.run("selfid claim dev:alice")
    seat.hook(tool_use_id="call_1")
    assert [in_sandbox(seat, f"selfid claim dev:{name}").code for name in ("alice", "bob")] == [0, 6]
    assert in_sandbox(seat, "selfid spawn dev:new -- /bin/cat").code == 1


def test_outside_a_sandbox_a_ticket_is_not_read(tmux):
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    seat.hook(tool_use_id="call_1")
    seat.kill()
    assert seat.run("CODEX_TOOL_CALL_ID=call_1 selfid whoami").code == 4


def test_a_ticket_outlives_a_long_approval_and_is_swept_afterwards(tmux, home):
    other, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    seat.hook(tool_use_id="call_1")
    (ticket,) = (home.path / ".local/state/selfid/tickets").iterdir()
    os.utime(ticket, (time.time() - 3 * 24 * 3600,) * 2)
    other.hook("SessionStart")
    assert in_sandbox(seat, "selfid whoami").out == tmux.ref("%1")
    seat.hook(tool_use_id="../../escape")
    assert list(ticket.parent.iterdir()) == []

    seat.hook(tool_use_id="call_1")
    os.utime(ticket, (0, 0))
    assert in_sandbox(seat, "selfid whoami").code == 4
    other.hook("SessionStart")
    assert list(ticket.parent.iterdir()) == []


@pytest.mark.parametrize("arguments", [[], ["--what"], ["nobody"], ["claude", "--what"], ["codex"]])
@pytest.mark.parametrize(
    "payload", ["", "[]", "{", '{"session_id": 7}', '{"session_id":"s","hook_event_name":"PreToolUse"}']
)
def test_the_hook_exits_0_and_prints_nothing_whatever_it_is_given(home, arguments, payload):
    home.configure("not: [valid")
    assert home.selfid("hook", *arguments, stdin=payload)[:2] == (0, "")


def test_a_broken_config_does_not_stop_the_hooks_work(tmux, home):
    home.configure("not: [valid")
    agent = Claude(tmux, "%1")
    assert (agent.hook(), tmux.session_of("%1")) == (QUIET, agent.session)
    assert agent.hook(command="selfid exec --hook -- printenv TMUX_PANE")[:2] == (0, "%1")


def test_the_hook_gives_up_on_a_stdin_that_never_ends(home):
    with subprocess.Popen(["selfid", "hook", "claude"], env=home.env, stdin=subprocess.PIPE) as hook:
        eventually(lambda: hook.poll() == 0, "the hook's deadline")
    assert "gave up" in (home.path / ".local/state/selfid/hook.log").read_text()


def test_the_log_is_bounded_and_holds_no_payload(home):
    log = home.path / ".local/state/selfid/hook.log"
    log.parent.mkdir(parents=True)
    log.write_text("x" * 100_000)
    for _ in range(2):
        home.selfid("hook", "claude", stdin="a secret prompt")
    assert (log.read_text().count("\n"), "secret" in log.read_text()) == (1, False)
