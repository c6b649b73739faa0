"""The real agents under other names, and behind wrappers that stay."""

import os

import pytest

from tests.agents.observe import assert_seated, claim_all, seats_of, sessions_in
from tests.agents.rigs.isolation import AGENTS

pytestmark = pytest.mark.agents


def start_as(rig, pane, command):
    rig.stage.type(pane, f"cd {rig.workspace}; {command}")
    rig.wait_ready(pane)


def test_codex_is_known_under_any_name(stage, codex):
    (native,) = AGENTS.parent.glob("@openai/codex-*/vendor/*/bin/codex")
    for name in "codex-raw", "assistant":
        os.symlink(native, stage.home.path / "bin" / name)
    codex.start(stage.panes[0])
    start_as(codex, stage.panes[1], "codex-raw")
    start_as(codex, stage.panes[2], "assistant")

    assert_seated(stage, seats_of(stage), sessions_in(claim_all(codex)))


def test_claude_code_is_known_under_any_name_and_behind_a_shim(stage, claude):
    folder, launcher = stage.home.path, (stage.home.path / "bin/claude").read_text()
    os.symlink(AGENTS / "claude", folder / "bin/assistant")
    (folder / "renamed").write_text(launcher.replace(str(AGENTS / "claude"), "assistant"))
    (folder / "shims").mkdir()
    (folder / "shims/claude").write_text('timeout --foreground 600 claude "$@"; :')
    claude.start(stage.panes[0])
    start_as(claude, stage.panes[1], f"sh {folder}/renamed")
    start_as(claude, stage.panes[2], f"sh {folder}/shims/claude")

    assert_seated(stage, seats_of(stage), sessions_in(claim_all(claude)))
