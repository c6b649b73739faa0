from contextlib import ExitStack

import pytest

from tests.agents.rigs.copilot import CopilotRig
from tests.agents.rigs.gemini import GeminiRig
from tests.agents.rigs.opencode import Opencode1Rig, OpencodeRig
from tests.agents.rigs.pi import PiRig
from tests.agents.rigs.qwen import QwenRig

RIGS = {rig.package: rig for rig in (OpencodeRig, Opencode1Rig, GeminiRig, QwenRig, CopilotRig, PiRig)}


@pytest.fixture
def make(stage):
    """Set an agent up, by a name such as "gemini" or "opencode1 port", with its rig's options."""

    def make_rig(name, **options):
        package, *mode = name.split()
        return rigs.enter_context(RIGS[package](stage, *mode, **options))

    with ExitStack() as rigs:
        yield make_rig
