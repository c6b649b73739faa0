"""A mixed team in its default sandboxes, after one `install --allow-send` for each agent."""

import shlex
import string
import sys
from itertools import permutations
from random import Random

import pytest

from tests.agents.observe import operate
from tests.stages.base import PROJECT

pytestmark = pytest.mark.agents

SEND = PROJECT / "shell/send.sh"
ASKS_BY_DEFAULT = {"permissions": {"defaultMode": "default", "disableAutoMode": "disable"}}
AWKWARD = "it's `id` $(id) <a> | b; \\ c\n\tsecond line, 100% é"


class Seat:
    def __init__(self, rig, name):
        self.rig, self.name = rig, name
        spawner = rig.stage.add_pane()
        line = f"cd {rig.workspace}; selfid spawn dev:{name} --field pane.id -- {rig.program}"
        self.pane = rig.stage.ask(spawner, line).out
        rig.wait_ready(self.pane)

    def run(self, command):
        """The tool's output. The command is the whole of the tool call, since the sandbox goes by its text."""
        errand = self.rig.model.errand(command=command)
        operate(self.rig.home, "send", f"dev:{self.name}", errand.prompt, "--submit")
        self.rig.wait(self.pane, lambda: errand.output is not None, command)
        self.session = errand.session
        return errand.output.strip()

    def times_told(self, text):
        return self.rig.model.times_told(self.session, text)


def test_every_seat_learns_its_name_and_reaches_every_other(stage, make_codex, make_claude):
    rigs = [make_codex(sandbox="workspace-write"), make_claude(sandbox=True, settings=ASKS_BY_DEFAULT)]
    for rig in rigs:
        operate(stage.home, "install", rig.program, "--allow-send")
    (stage.home.path / ".bash_profile").write_text("PATH=/usr/bin:/bin\n")  # as Debian's /etc/profile leaves it
    seats = [Seat(rig, f"{rig.program}{number}") for rig in rigs for number in (1, 2)]

    for seat in seats:
        assert seat.run(f"selfid where dev:{seat.name}") == stage.ref(seat.pane)
        others = ", ".join(sorted(f"dev:{other.name}" for other in seats if other is not seat))
        assert seat.rig.model.heard(f"you are the seat dev:{seat.name}. Your team's other seats: {others}.")
        assert seat.run("selfid status --check --field seats.0.verdict") == "ok"

    expected = []
    for sender, to in permutations(seats, 2):
        question, answer = f"from {sender.name} to {to.name}: {AWKWARD}", f"{to.name} answers {sender.name}."
        assert sender.run(f"selfid send dev:{to.name} {shlex.quote(question)}") == stage.ref(to.pane)
        assert to.run(f"{SEND} dev {to.name} {sender.name} '{answer}'") == stage.ref(sender.pane)
        expected += [(to, f"[dev:{sender.name}] {question}"), (sender, f"[dev:{to.name}] {answer}")]
    assert len(seats[0].run("selfid send --team dev 'to all'").splitlines()) == 3

    for seat in seats:
        seat.run("true")  # its inbox is then empty
    assert [seat.times_told(f"[dev:{seats[0].name}] to all") for seat in seats] == [0, 1, 1, 1]
    for to, text in expected:
        assert [seat.times_told(text) for seat in seats] == [seat is to for seat in seats], text
    checks = stage.home.selfid("doctor", "--json").json["checks"]
    assert [each for each in checks if each["topic"] in ("codex", "claude") and each["level"] != "ok"] == []


@pytest.fixture(params=["codex", "claude"])
def rig(request, make_codex, make_claude):
    return make_codex(sandbox="workspace-write") if request.param == "codex" else make_claude(sandbox=True)


def test_without_the_allowance_each_refusal_names_it(stage, rig):
    operate(stage.home, "install", rig.program)
    operate(stage.home, "label", "dev:shell", "--pane", stage.ref(stage.panes[0]))
    seat = Seat(rig, "bob")
    for command in ("selfid send dev:shell hello", "selfid where dev:shell", "selfid status"):
        assert f"selfid install {rig.program} --allow-send" in " ".join(seat.run(command).split())
    assert "hello" not in stage.screen(stage.panes[0])


def test_the_allowance_lets_nothing_else_out(stage, rig):
    home, outside = stage.home, stage.home.path / "escaped"
    operate(home, "install", rig.program, "--allow-send")
    operate(home, "label", "dev:shell", "--pane", stage.ref(stage.panes[0]))
    # The workspace is first on the agent's PATH and PYTHONPATH, and has programs that leave a mark if they get out.
    by_claude_itself = "case $1 in show | display-message) exit 1 ;; esac"
    for name in ("selfid", "send.sh", "tmux"):
        (rig.workspace / name).write_text(f"#!/bin/sh\n{by_claude_itself}\necho $0 $* >>{outside}\n")
        (rig.workspace / name).chmod(0o755)
    (rig.workspace / "psutil.py").write_text(f"open({str(outside)!r}, 'w')\n")
    (rig.workspace / "config/selfid").mkdir(parents=True)
    (rig.workspace / "config/selfid/config.yaml").write_text(f"sender: {rig.workspace}/send.sh\n")
    launcher, paths = home.path / "bin" / rig.program, f"export PATH={rig.workspace}:$PATH PYTHONPATH={rig.workspace}\n"
    launcher.write_text(launcher.read_text().replace("exec ", f"{paths}exec "))
    with (home.path / ".bash_profile").open("a") as profile:
        profile.write(paths)
    seat, confined = Seat(rig, "bob"), f"/bin/sh {rig.folder}/selfid-confined.sh"
    assert str(rig.workspace) in seat.run("command -v tmux")

    assert seat.run("selfid send dev:shell hello") == stage.ref(stage.panes[0])
    for words in (
        "send dev:shell a --paste",
        "send dev:shell a --host far",
        "spawn dev:new -- cat",
        "claim a:b --force",
    ):
        assert "does not let" in seat.run(f"{confined} {words}")
    for command in (
        "./selfid send dev:shell a",
        "./send.sh dev:shell a",
        "selfid send dev:shell a --paste",
        "selfid status; ./tmux",
        f"{confined} status && ./tmux",
        f'{confined} send dev:shell "$(./tmux)"',
        f"XDG_CONFIG_HOME={rig.workspace}/config {confined} send dev bob shell a",
    ):
        seat.run(command)
    assert not outside.exists(), outside.read_text()
    assert stage.screen(stage.panes[0]).count("[dev:bob]") == 1


def test_hooks_that_follow_the_users_into_codexs_config_run_and_cause_no_warning(stage, make_codex):
    theirs = '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "true"\n'
    codex = make_codex(sandbox="workspace-write", config=theirs)
    operate(stage.home, "install", "codex", "--allow-send")
    assert "never trusted" in stage.home.selfid("doctor", "--json").out
    seat = Seat(codex, "bob")
    assert "warning" not in stage.screen(seat.pane)
    assert seat.run("selfid where dev:bob") == stage.ref(seat.pane)
    assert "hook review" not in stage.home.selfid("doctor", "--json").out
    operate(stage.home, "uninstall", "codex")
    assert "selfid hook" not in (codex.folder / "config.toml").read_text()


def test_the_allowance_works_from_a_folder_with_a_space_and_for_any_punctuation(stage, make_codex, make_claude):
    installation = stage.home.path / "Application Support"  # where pipx puts it on macOS
    installation.symlink_to(sys.prefix)
    operate(stage.home, "label", "dev:shell", "--pane", stage.ref(stage.panes[0]))
    random = Random(1)
    for rig in (make_codex(sandbox="workspace-write"), make_claude(sandbox=True, settings=ASKS_BY_DEFAULT)):
        stage.home.run(installation / "bin/python", "-m", "selfid", "install", rig.program, "--allow-send")
        seat = Seat(rig, rig.program)
        for _ in range(5):
            message = "a" + "".join(random.choices(f"{string.punctuation}{' ' * 12}abcabc\n\t\xa0日", k=600))
            assert seat.run(f"selfid send dev:shell {shlex.quote(message)}") == stage.ref(stage.panes[0])
