import signal

import pytest

from tests.stages.base import Home
from tests.stages.tmux import TmuxStage


def pytest_configure():
    """Under nohup, or in a script's background, every program in a pane would ignore its hangup and Ctrl-C."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def home():
    with Home() as scratch:
        yield scratch


@pytest.fixture
def tmux(home):
    with TmuxStage(home) as stage:
        yield stage
