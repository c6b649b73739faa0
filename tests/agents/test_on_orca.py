"""Real agents on the Orca stand-in, with its unmodified status hook wrapped in `selfid exec --hook`."""

import json

import pytest

from tests.stages.orca import OrcaStage

pytestmark = pytest.mark.agents


@pytest.fixture
def stage(home):
    with OrcaStage(home) as orca:
        yield orca


def wrapped_hook(orca, agent):
    hook = {"type": "command", "command": f"selfid exec --hook -- {orca.hook_script(agent)}"}
    return {"hooks": {"PreToolUse": [{"hooks": [hook]}]}}


def test_orcas_hook_posts_under_the_true_pane_or_not_at_all(stage, tmux, codex, make_claude):
    claude = make_claude(settings=wrapped_hook(stage, "claude"))
    (codex.folder / "hooks.json").write_text(json.dumps(wrapped_hook(stage, "codex")))
    # The stand-in draws no screen, so the hook review is accepted in tmux.
    codex.stage = tmux
    codex.start(tmux.panes[0], "--no-daemon")
    tmux.stop()
    codex.stage = stage
    launcher, foreground = stage.add_pane(), stage.add_pane()

    seats = {pane: codex.start_and_run(pane, "echo $CODEX_SESSION_ID $ORCA_PANE_KEY") for pane in stage.panes}
    seats[foreground] = claude.start_and_run(foreground, "echo $CLAUDE_CODE_SESSION_ID $ORCA_PANE_KEY")
    unseen = [run(launcher, "echo $ORCA_PANE_KEY").out for run in (claude.run_in_background, claude.run_hidden)]

    assert {seats[pane].out.split()[1] for pane in stage.panes} == {stage.key_of(stage.panes[0])}
    assert unseen == [stage.key_of(launcher)] * 2
    landed = {json.loads(post["payload"])["session_id"]: post["landedOn"] for post in stage.posts()}
    assert landed == {outcome.out.split()[0]: stage.key_of(pane) for pane, outcome in seats.items()}
