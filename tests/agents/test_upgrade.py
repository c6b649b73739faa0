"""Upgrades from 0.1.0 while its hooks are installed and its seats are live."""

import io
import subprocess
import sys
import tarfile

import pytest

from tests.agents.observe import WHOAMI, assert_seated, found, operate
from tests.stages.base import PROJECT

pytestmark = pytest.mark.agents

FIRST_RELEASE = "c4ba2fd"
SEATS = {"%0": "dev:first", "%1": "dev:api", "%2": "dev:web"}


@pytest.fixture
def first_release(home):
    archive = subprocess.run(["git", "archive", FIRST_RELEASE, "selfid", "shell"], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy of the repository lacks commit {FIRST_RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(home.path / "0.1.0", filter="fully_trusted")
    return home.path / "0.1.0"


def install(home, sources):
    """Always at the same path, as with pip."""
    command = home.path / "bin/selfid"
    start = f"import sys; sys.path.insert(0, {str(sources)!r}); from selfid.cli import main; main()"
    command.write_text(f"#!{sys.executable}\n{start}\n")
    command.chmod(0o755)


def history_of(home, seat):
    return operate(home, "status", seat, "--history", "--json").json["history"]


def test_an_upgrade_loses_nothing_and_the_old_hooks_go_on_working(stage, make_codex, make_claude, first_release):
    home, codex, claude = stage.home, make_codex(sandbox="workspace-write"), make_claude(sandbox=True)
    rigs = {"%0": codex, "%1": codex, "%2": claude}
    install(home, first_release)
    assert operate(home, "--version").out == "selfid 0.1.0"
    operate(home, "label", "dev:api", "--pane", "%2")
    operate(home, "release", "dev:api")
    for rig in codex, claude:
        operate(home, "install", rig.program)
    for pane, rig in rigs.items():
        rig.start(pane)
        operate(home, "label", SEATS[pane], "--pane", pane)
    sessions = {pane: rig.run(pane, WHOAMI).json["session"]["id"] for pane, rig in rigs.items()}
    history = history_of(home, "dev:api")

    install(home, PROJECT)

    assert_seated(stage, SEATS, sessions)
    assert len(history) > 1
    assert history_of(home, "dev:api") == history
    for pane, rig in rigs.items():
        assert found(rig.run(pane, WHOAMI)) == pane
        assert rig.model.heard(f"you are the seat {SEATS[pane]}")
        operate(home, "send", SEATS[pane], f"hello {pane}")
        rig.wait(pane, lambda rig=rig, pane=pane: rig.model.heard(f"[operator] hello {pane}"), "the message")
    assert_seated(stage, SEATS, sessions)

    for rig, hooks in (codex, ".codex/hooks.json"), (claude, ".claude/settings.json"):
        operate(home, "install", rig.program, "--allow-send")
        assert (home.path / hooks).read_text().count(f"selfid hook {rig.program}") == 3  # one for each event
        operate(home, "uninstall", rig.program)
    settings = [*home.path.glob(".codex/*.json"), home.path / ".codex/config.toml", home.path / ".claude/settings.json"]
    assert [
        path.name for path in settings if "selfid hook" in path.read_text() or "thread-id" in path.read_text()
    ] == []
