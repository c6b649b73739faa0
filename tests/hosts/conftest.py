import pytest

from tests.hosts.sshd import Fleet


@pytest.fixture
def fleet(home):
    with Fleet(home) as hosts:
        yield hosts


@pytest.fixture
def build(fleet):
    return fleet.add("build", tmux=True)


@pytest.fixture
def bare(fleet):
    """A host with no terminal running."""
    return fleet.add("bare")
