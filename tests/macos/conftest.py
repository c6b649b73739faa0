import pytest

from tests.stages.base import Home


@pytest.fixture
def home():
    with Home() as scratch:
        scratch.simulate_macos()
        yield scratch
