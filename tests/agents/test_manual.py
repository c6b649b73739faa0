"""The manual's examples that need real agents, run in the order in which a reader meets them."""

import json
import re

import pytest

from tests.agents.observe import operate, rows
from tests.docs.pages import examples_in, transcript
from tests.stages.base import eventually

pytestmark = pytest.mark.agents


class Reader:
    """Sits in the middle pane, and answers what a new agent asks."""

    def __init__(self, stage, *rigs):
        self.stage, self.rigs = stage, {rig.program: rig for rig in rigs}
        stage.type("%1", f"cd {rigs[0].workspace}")

    def type(self, line):
        outcome = self.stage.ask("%1", line)
        assert outcome.code == 0, (line, outcome)
        if re.match("selfid (spawn|resume)", line):
            for seat in rows(self.stage.home):
                rig, pane = self.seat(seat)
                rig.wait_ready(pane)
        return outcome

    def seat(self, name):
        row = eventually(lambda: (row := rows(self.stage.home)[name])["agent"] and row, f"the agent of {name}")
        return self.rigs[row["agent"]], row["actual"]["id"]

    def follow(self, example):
        how, _, seat = example.staged.partition(" by ")
        if example.language == "console":
            assert transcript(example.text, self.type, self.stage) == example.text
        elif how == "typed":
            for line in example.text.splitlines():
                self.type(line)
        else:
            rig, pane = self.seat(seat)
            if how == "run":
                rig.enter(pane, rig.model.errand(command=example.text.strip()).prompt)
            else:
                rig.wait(pane, lambda: rig.model.heard(example.text.strip()), "the message")


@pytest.mark.parametrize("page", ["README.md", "docs/getting-started.md"])
def test_a_reader_gets_a_team_that_talks(stage, make_codex, make_claude, page):
    reader = Reader(stage, make_codex(sandbox="workspace-write"), make_claude(sandbox=True))
    for example in examples_in(page):
        if example.staged:
            reader.follow(example)
    assert {seat: row["verdict"] for seat, row in rows(stage.home).items()} == {"dev:api": "ok", "dev:web": "ok"}


def put_the_recipes_in_place(home):
    for staged, _, text in examples_in("docs/recipes.md"):
        path = home.path / staged.rpartition(" ")[2]
        if staged.startswith("merged into"):
            path.write_text(json.dumps(json.loads(path.read_text() if path.exists() else "{}") | json.loads(text)))
        elif staged.startswith("saved as"):
            path.write_text(text)
            path.chmod(0o755)


def test_the_recipes_work(stage, make_codex, claude):
    home = stage.home
    codex = make_codex(config=f'notify = ["{home.path}/bin/turn-ended"]')
    put_the_recipes_in_place(home)
    for rig in codex, claude:
        operate(home, "install", rig.program)
    codex.start("%0")
    for rig, pane, seat in (codex, "%1", "dev:api"), (claude, "%2", "dev:web"):
        operate(home, "label", seat, "--pane", pane)
        rig.start(pane)

    claude.run("%2", "true")
    claude.wait("%2", lambda: "seat dev:web" in stage.screen("%2"), "the status line")
    codex.run("%1", "true")
    log = home.path / "turns.log"
    eventually(lambda: log.exists() and log.read_text() == "dev:api has finished a turn\n", "the notification")
    assert stage.tmux("list-panes", "-a", "-F", "#{pane_id}#{@finished}").split() == ["%0", "%1yes", "%2"]

    stage.stop()
    eventually(lambda: {row["verdict"] for row in rows(home).values()} == {"gone"}, "the seats to be gone")
    (after_a_reboot,) = (each for each in examples_in("docs/recipes.md") if each.staged == "typed after a reboot")
    for line in after_a_reboot.text.splitlines():
        operate(home, *line.split()[1:])
    assert set(rows(home)) == {"dev:api", "dev:web"}
