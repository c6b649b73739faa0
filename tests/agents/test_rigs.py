"""The rigs really put the agents in the situations that the other tests name."""

import json

import pytest

pytestmark = pytest.mark.agents

MIXED_OUTCOME = "echo out; echo err >&2; exit 3"


@pytest.mark.parametrize("code_mode", [False, True], ids=["plain", "code-mode"])
@pytest.mark.parametrize("sandbox", ["read-only", "workspace-write"])
def test_a_sandboxed_codex_reports_back_but_cannot_write_to_home(stage, make_codex, sandbox, code_mode):
    codex = make_codex(sandbox=sandbox, code_mode=code_mode)
    pane = stage.panes[0]
    codex.start(pane)

    assert codex.run(pane, MIXED_OUTCOME) == (3, "out", "err")
    assert "Read-only file system" in codex.run(pane, "touch ~/file").err
    assert (codex.run(pane, "touch file").code == 0) == (sandbox == "workspace-write")
    assert codex.run_as_user(pane, "touch ~/file").code == 0


def test_codex_changes_threads_and_delegates(stage, codex):
    pane = stage.panes[0]
    codex.start(pane)
    threads = [codex.session(pane)]
    for command in ("/fork", "/new"):
        codex.slash(pane, command)
        threads.append(codex.session(pane))
    root, subagent = codex.run_in_subagent(pane, "echo $CODEX_SESSION_ID $CODEX_THREAD_ID").out.split()

    assert root == threads[-1]
    assert len({*threads, subagent}) == 4

    codex.quit(pane)
    codex.start(pane, f"resume {threads[0]}")
    assert codex.session(pane) == threads[0]


def test_codex_runs_the_hooks_of_its_home_in_every_seat(stage, codex):
    log = stage.home.path / "hooks.log"
    hook = {"type": "command", "command": f"echo ran >>{log}"}
    (codex.folder / "hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    codex.start_all()
    codex.run_all("true")

    assert log.read_text().split() == ["ran"] * 3


def test_codex_exec_runs_in_its_own_pane(stage, codex):
    pane = stage.panes[1]

    assert codex.run_exec(pane, f"echo ${stage.pane_variable}").out == pane


def test_claude_clears_delegates_and_nests(stage, claude):
    pane = stage.panes[0]
    claude.start(pane)
    before = claude.session(pane)
    claude.slash(pane, "/clear")
    pid, after = claude.run(pane, "echo $CLAUDE_PID $CLAUDE_CODE_SESSION_ID").out.split()

    assert before != after == claude.session(pane)
    assert claude.run_in_subagent(pane, "echo $CLAUDE_PID").out == pid
    assert claude.run_as_user(pane, "echo $CLAUDE_PID").out == pid
    assert claude.run_nested(pane, "echo $CLAUDE_PID").out not in ("", pid)

    claude.quit(pane)
    assert claude.run_headless(pane, "echo $CLAUDE_CODE_ENTRYPOINT").out == "sdk-cli"


def test_a_sandboxed_claude_reports_back_but_cannot_write_to_home(stage, make_claude):
    claude = make_claude(sandbox=True)
    pane = stage.panes[0]
    claude.start(pane)

    assert claude.run(pane, MIXED_OUTCOME) == (3, "out", "err")
    assert "Read-only file system" in claude.run(pane, "touch ~/file").err
