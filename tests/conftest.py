import pytest

from tests.stages.base import Home
from tests.stages.tmux import TmuxStage


@pytest.fixture
def home():
    with Home() as scratch:
        yield scratch


@pytest.fixture
def tmux(home):
    with TmuxStage(home) as stage:
        yield stage
