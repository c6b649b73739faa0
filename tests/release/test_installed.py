"""selfid as a user gets it: installed outside the checkout, by each installer, from each source."""

import json
import os
import shutil
import sys
from itertools import product
from pathlib import Path

import pytest

from selfid.version import __version__
from tests.release import installers
from tests.stages.base import Home, eventually
from tests.stages.cast import Claude

pytestmark = pytest.mark.release


@pytest.fixture(scope="module", params=list(product(["pip", "pipx", "uv"], ["wheel", "git"])), ids="-".join)
def programs(request, repository, dist, tmp_path_factory):
    installer, kind = request.param
    source = next(dist.glob("*.whl")) if kind == "wheel" else f"git+{repository.as_uri()}"
    return getattr(installers, installer)(source, tmp_path_factory.mktemp(installer))


@pytest.fixture
def home(programs):
    """With the installed selfid on PATH in place of the checkout's."""
    with Home() as scratch:
        scratch.env["PATH"] = scratch.env["PATH"].replace(os.path.dirname(sys.executable), str(programs))
        assert shutil.which("selfid", path=scratch.env["PATH"]) == str(programs / "selfid")
        yield scratch


def test_it_knows_its_version(home):
    assert home.selfid("--version") == (0, f"selfid {__version__}", "")


def test_the_demo_gives_three_right_panes(home):
    demo = home.selfid("demo", "--json")
    assert demo.code == 0, demo.err
    assert [seat["selfid"] for seat in demo.json["seats"]] == ["%0", "%1", "%2"]


def test_init_and_send_sh_work_from_the_installed_folder(home, tmux, programs):
    assert Path(home.selfid("init", "--dir").out).is_relative_to(programs.parent.resolve())
    assert tmux.ask("%1", """bash -c 'eval "$(selfid init)"; selfid_claim t:b'""") == (0, tmux.ref("%1"), "")
    assert tmux.ask("%0", '"$(selfid init --dir)/send.sh" t a b hello') == (0, tmux.ref("%1"), "")
    eventually(lambda: "[t:a] hello" in tmux.screen("%1"), "the message")
    assert tmux.label_of("%0") == "t:a"


def test_the_installed_hook_reports_the_session(home, tmux, programs):
    home.configure("deadline: 10")  # so that YAML is needed too
    assert [home.selfid("install", agent).code for agent in ("claude", "codex")] == [0, 0]
    settings = json.loads((home.path / ".claude/settings.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert command.endswith(f" -E {programs}/selfid hook claude")
    agent = Claude(tmux, "%1")
    assert agent.hook("SessionStart", command) == (0, "", "")
    assert tmux.session_of("%1") == agent.session
