"""Both agents' sandbox on macOS. The hook runs outside it."""

import shlex

import pytest

from tests.stages.cast import Claude, Codex

MARKS = {Codex: "CODEX_SANDBOX=seatbelt CODEX_TOOL_CALL_ID=call_1", Claude: "SANDBOX_RUNTIME=1"}
READING = ["whoami dev:alice", "env", "where dev:bob", "where dev:nobody", "status", "sessions", "doctor"]
ACTING = ["claim dev:alice", "repair", "label dev:x --pane %2", "send dev:bob hi", "send --team dev hi", "release"]
both_agents = pytest.mark.parametrize("agent", MARKS, ids=["codex", "claude"])


def in_seatbelt(seat, line, sockets=False):
    allowance = "SIMULATED_SOCKETS_ALLOWED=1" if sockets else ""
    return seat.run(f"export {MARKS[type(seat)]} {allowance}; {line}")


@both_agents
@pytest.mark.parametrize("sockets", [False, True], ids=["default", "sockets allowed"])
def test_no_command_crashes_or_blames_the_disk(tmux, agent, sockets):
    seat = agent(tmux, "%1")
    tmux.ask("%0", "selfid claim dev:bob")
    for command in [*READING, *ACTING]:
        outcome = in_seatbelt(seat, f"selfid {command}", sockets)
        assert "Traceback" not in outcome.err, command
        assert "disk" not in outcome.err, command


@both_agents
def test_without_the_hook_the_answer_is_unknown_and_names_the_install_line(tmux, agent):
    seat = agent(tmux, "%1")
    for command in ("whoami", "whoami dev:alice", "claim dev:alice"):
        refused = in_seatbelt(seat, f"selfid {command} --json")
        assert (refused.code, refused.json["status"], refused.json["reason"]) == (4, "unknown", "sandboxed")
        assert f"selfid install {agent.name}" in refused.err
    assert in_seatbelt(seat, "selfid exec -- sh -c 'echo ${TMUX_PANE-none}'")[:2] == (0, "none")
    assert in_seatbelt(seat, "selfid status --check").code in (4, 7)


def test_status_is_unknown_where_processes_cannot_be_listed(tmux):
    refused = in_seatbelt(Codex(tmux, "%1"), "selfid status --json")
    assert (refused.code, refused.json["status"], "selfid install codex" in refused.err) == (4, "unknown", True)


@both_agents
def test_with_the_hook_a_seat_knows_its_pane(tmux, agent):
    agent(tmux, "%0")
    seat = agent(tmux, "%1")
    seat.run("selfid claim dev:alice")
    seat.hook(tool_use_id="call_1")
    assert in_seatbelt(seat, "selfid whoami") == in_seatbelt(seat, "selfid claim dev:alice") == (0, tmux.ref("%1"), "")
    assert in_seatbelt(seat, "selfid exec -- printenv TMUX_PANE") == (0, "%1", "")


@both_agents
@pytest.mark.parametrize(
    ("sending", "claimed_by"), [(Claude, "the agent"), (Claude, "its shell"), (Codex, "the agent")]
)
def test_with_sockets_allowed_a_recipients_dialog_is_seen_as_from_outside(tmux, agent, sending, claimed_by):
    if claimed_by == "its shell":
        tmux.ask("%0", "selfid claim dev:bob")
    recipient, sender = agent(tmux, "%0"), sending(tmux, "%1")
    if claimed_by == "the agent":
        recipient.run("selfid claim dev:bob")
    sender.run("selfid claim dev:alice")
    sender.hook(tool_use_id="call_1")
    sent = in_seatbelt(sender, "selfid send dev:bob hello --submit --json", sockets=True)
    assert (sent.code, sent.json["via"], recipient.typed.count(b"[dev:alice] hello")) == (0, "keyboard", 1)

    before = recipient.typed
    with open(tmux.tmux("display", "-p", "-t", "%0", "#{pane_tty}"), "w") as screen:
        screen.write("\x1b[H\x1b[2JDo you want to proceed?\r\n1. Yes\r\n2. No\r\nEsc to cancel")
    for options in ("--submit", "--paste"):
        refused = in_seatbelt(sender, f"selfid send dev:bob hello {options}", sockets=True)
        assert (refused.code, "dialog" in refused.err, recipient.typed) == (1, True, before)


def as_the_agent_would(seat, line):
    """Run a tool call: the hook may rewrite it, and only a command that the agent's settings name leaves Seatbelt."""
    reply = seat.hook(tool_use_id="call_1", tool_name="Bash", tool_input={"command": line})
    changes = reply.json["hookSpecificOutput"] if reply.out else {}
    line = changes.get("updatedInput", {}).get("command", line)
    settings = seat.home.path / {Codex: ".codex/rules/selfid.rules", Claude: ".claude/settings.json"}[type(seat)]
    program = shlex.split(line)[0]
    is_let_out = program.startswith("/") and settings.exists() and program in settings.read_text()
    return seat.run(line) if is_let_out else in_seatbelt(seat, line)


@both_agents
@pytest.mark.parametrize("options", [[], ["--allow-send"]], ids=["default", "allowed"])
def test_a_seat_sends_only_with_the_allowance_and_is_told_of_it(tmux, home, agent, options):
    seat, recipient = agent(tmux, "%1"), Claude(tmux, "%0")
    seat.run("selfid claim dev:alice")
    recipient.run("selfid claim dev:bob")
    assert home.selfid("install", agent.name, *options).code == 0
    sent, found = (
        as_the_agent_would(seat, f"selfid {line}") for line in ("send dev:bob hello --submit", "where dev:bob")
    )
    if options:
        assert (sent, found) == ((0, tmux.ref("%0"), ""),) * 2
        assert b"[dev:alice] hello" in recipient.typed
    else:
        assert (sent.code, found.code, recipient.typed) == (4, 4, b"")
        assert "--allow-send" in sent.err
