from contextlib import ExitStack

import pytest

from tests.agents.rigs.claude import ClaudeRig
from tests.agents.rigs.codex import CodexRig
from tests.agents.rigs.isolation import obstacle
from tests.stages.base import Home
from tests.stages.herdr import HerdrStage


@pytest.fixture(autouse=True)
def isolation():
    if reason := obstacle():
        pytest.skip(reason)


@pytest.fixture
def home(isolation):
    # Codex's workspace-write sandbox leaves /tmp writable, and so it would a HOME there.
    with Home("/var/tmp") as scratch:
        yield scratch


@pytest.fixture
def herdr(home):
    with HerdrStage(home) as server:
        yield server


@pytest.fixture
def stage(tmux):
    """Where the agents run. Override it to run them in another terminal."""
    return tmux


@pytest.fixture
def make_codex(stage):
    """Set Codex up with CodexRig's options. No TUI starts until the test says so."""
    with ExitStack() as rigs:
        yield lambda **options: rigs.enter_context(CodexRig(stage, **options))


@pytest.fixture
def make_claude(stage):
    """Set Claude Code up with ClaudeRig's options. No TUI starts until the test says so."""
    with ExitStack() as rigs:
        yield lambda **options: rigs.enter_context(ClaudeRig(stage, **options))


@pytest.fixture
def codex(make_codex):
    return make_codex()


@pytest.fixture
def claude(make_claude):
    return make_claude()
