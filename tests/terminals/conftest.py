import pytest

from tests.stages.herdr import HerdrStage
from tests.stages.kitty import KittyStage
from tests.stages.orca import OrcaStage
from tests.stages.screen import ScreenStage
from tests.stages.tmux import TmuxStage
from tests.stages.wezterm import WeztermStage
from tests.stages.xterm import XtermStage
from tests.stages.zellij import LaterZellijStage, ZellijStage

STAGES = [
    pytest.param(TmuxStage, id="tmux"),
    pytest.param(HerdrStage, id="herdr", marks=pytest.mark.herdr),
    pytest.param(OrcaStage, id="orca"),
    pytest.param(KittyStage, id="kitty", marks=pytest.mark.desktop),
    pytest.param(ZellijStage, id="zellij-0.43", marks=pytest.mark.desktop),
    pytest.param(LaterZellijStage, id="zellij-0.44"),
    pytest.param(WeztermStage, id="wezterm"),
]
PLAIN_STAGES = [pytest.param(ScreenStage, id="screen"), pytest.param(XtermStage, id="xterm", marks=pytest.mark.desktop)]


@pytest.fixture(params=STAGES)
def stage(request, home):
    with request.param(home) as started:
        yield started


def on(stages):
    """Run a test on these stages, in place of STAGES."""
    return pytest.mark.parametrize("stage", stages, indirect=True)


def fixture_of(kind):
    @pytest.fixture
    def fixture(home):
        with kind(home) as started:
            yield started

    return fixture


orca = fixture_of(OrcaStage)
kitty = fixture_of(KittyStage)
zellij = fixture_of(ZellijStage)
later_zellij = fixture_of(LaterZellijStage)
wezterm = fixture_of(WeztermStage)
