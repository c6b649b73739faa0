import pytest


@pytest.fixture
def in_home(home, monkeypatch):
    """Point this process at the scratch HOME, for tests that call the library many times."""
    monkeypatch.setenv("HOME", str(home.path))
    for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return home
