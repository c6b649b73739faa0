"""A pane's identity does not cross ssh, in either direction."""

import json

import pytest

from tests.hosts.sshd import script
from tests.stages.cast import Claude


@pytest.fixture
def over_ssh(home, tmux, fleet):
    """Runs a line from a pane, over ssh, back in the same HOME and with the pane's variables."""
    fleet.add("self", settings="AcceptEnv TMUX TMUX_PANE")
    fleet.set_ssh("self", "SendEnv TMUX TMUX_PANE")
    return lambda line: tmux.ask("%0", f"ssh self 'export HOME={home.path}; {line}'")


def test_a_login_from_a_pane_is_not_given_that_pane(tmux, over_ssh):
    assert over_ssh("echo $TMUX_PANE").out == "%0"
    answer = over_ssh("selfid whoami --json")
    assert (answer.code, answer.json["pane"], answer.json["reason"]) == (3, None, "remote_login")
    assert over_ssh("selfid exec -- printenv TMUX_PANE").out == ""
    assert over_ssh("selfid claim t:a").code == 3
    assert tmux.label_of("%0") == ""


def test_a_login_is_not_given_the_pane_by_naming_its_seat(tmux, over_ssh):
    assert tmux.ask("%0", "selfid claim t:a").code == 0
    assert over_ssh("selfid whoami t:a")[:2] == (3, "")


def test_a_login_with_a_terminal_is_not_given_the_pane(home, tmux, fleet, over_ssh):
    fleet.set_ssh("self", "RequestTTY force")
    over_ssh("selfid whoami --json >~/answer")
    answer = json.loads((home.path / "answer").read_text())
    assert (answer["status"], answer["pane"]) == ("none", None)


def test_a_pane_on_the_other_host_knows_itself(build):
    assert build.tmux.ask("%1", "selfid whoami").out == build.tmux.ref("%1")


def test_the_seats_commands_never_run_ssh(home, tmux, fleet):
    fleet.add_port("down", listening=False)
    script(home.path / "bin/ssh", f"touch {home.path}/ran")
    agent = Claude(tmux, "%0")
    for line in ("claim t:a", "whoami", "whoami t:a --json", "env", "exec -- true", "where t:a", "send t a a hi"):
        assert agent.run(f"selfid {line}").code == 0
    assert [agent.hook(event).code for event in ("SessionStart", "PreToolUse")] == [0, 0]
    assert not (home.path / "ran").exists()
    home.selfid("hosts")
    assert (home.path / "ran").exists()
