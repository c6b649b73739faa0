import json
import sys

import pytest

from tests.stages.base import PROJECT, eventually
from tests.stages.herdr import HerdrStage, write_program
from tests.stages.tmux import TmuxStage


class Team:
    """Seats on a stage, whose agent is a lookalike of Claude Code that can be resumed."""

    def __init__(self, stage):
        self.stage, self.home = stage, stage.home
        source = f"import sys; sys.path.insert(0, {str(PROJECT / 'tests/stages')!r}); import resumable"
        write_program(self.home.path / "bin/claude", f"#!{sys.executable} -S\n{source}; resumable.main()\n")

    def spawn(self, seat, *options, command=("claude",), **env):
        spawned = self.home.selfid(
            "spawn", seat, "--server", self.stage.server, "--json", *options, "--", *command, **env
        )
        assert spawned.code == 0, spawned
        return spawned.json["pane"]["id"]

    def start_by_hand(self, pane, line):
        """Returns the agent's session."""
        rows = set(self.home.path.glob("*/sessions/*.json"))
        self.stage.type(pane, line)
        eventually(lambda: set(self.home.path.glob("*/sessions/*.json")) - rows, "the agent")
        return self.starts[-1]["session"]

    @property
    def starts(self):
        """The session, arguments, folder and variables of each start of the agent."""
        return list(map(json.loads, (self.home.path / "starts").read_text().splitlines()))

    def resume(self, *words, code=0, **env):
        resumed = self.home.selfid("resume", "--json", *words, **env)
        assert resumed.code == code, resumed
        return {each["seat"]: each for each in resumed.json["seats"]}

    def outcomes(self, *words, **options):
        return {seat: each["outcome"] for seat, each in self.resume(*words, **options).items()}

    def status(self):
        return {each["seat"]: each for each in self.home.selfid("status", "--json").json["seats"]}


@pytest.fixture(params=["tmux", pytest.param("herdr", marks=pytest.mark.herdr)])
def stage(request, home):
    with {"tmux": TmuxStage, "herdr": HerdrStage}[request.param](home) as started:
        yield started


@pytest.fixture
def team(tmux):
    return Team(tmux)


@pytest.fixture
def any_team(stage):
    return Team(stage)
