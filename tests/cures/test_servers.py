"""Faults of a terminal's server: each test does what the message says, and sees the fault go."""

import os
import shutil
import sys

import pytest

from selfid.errors import TerminalError
from selfid.system.processes import ProcessTable
from selfid.terminals import calls
from selfid.terminals.base import Terminal
from selfid.terminals.tmux import Tmux
from tests.cures.advice import advice_on, command_in
from tests.faults.test_other_users import give_away
from tests.stages.base import eventually
from tests.stages.orca import OrcaStage
from tests.stages.wezterm import WeztermStage

SEAT = "dev:alice"
SELFID = shutil.which("selfid", path=os.path.dirname(sys.executable))


@pytest.fixture
def label(tmux, home):
    return lambda **env: home.selfid("label", SEAT, "--pane", tmux.ref("%1"), "--json", **env)


def path_with_tmux(home, body):
    """A PATH on which `tmux` first runs these lines."""
    wrapper = home.path / "wrapper/tmux"
    wrapper.parent.mkdir(exist_ok=True)
    wrapper.write_text(f'#!/bin/sh\nPATH="{home.env["PATH"]}"\n{body}\nexec tmux "$@"\n')
    wrapper.chmod(0o755)
    return f"{wrapper.parent}:{home.env['PATH']}"


def test_continue_a_stopped_server_or_wait_longer_for_a_slow_one(tmux, home, label):
    with tmux.frozen():
        assert "see if it is stopped" in advice_on("timeout", label())
    assert label().code == 0
    slow = path_with_tmux(home, "sleep 0.3")
    home.configure("deadline: 0.1")
    home.configure(f"{command_in(advice_on('timeout', label(PATH=slow)))}: 30")
    assert label(PATH=slow).code == 0


def test_start_a_server_that_has_ended(tmux, label):
    tmux.stop()
    assert advice_on("server_gone", label()).startswith("start it")
    tmux.start()
    assert label().code == 0


def test_run_it_where_the_socket_can_be_seen(tmux, home):
    def label(folder):
        return tmux.ask("%0", f"cd {folder}; selfid label {SEAT} --pane tmux:./main.sock:%1 --json")

    assert advice_on("no_socket", label("/")) == "run this where the server runs"
    assert label(home.path).code == 0


def test_have_tmux_make_a_removed_socket_again(tmux, home):
    tmux.ask("%1", f"selfid claim {SEAT}")
    command, outcome = home.job("touch up; until [ -e go ]; do sleep .02; done; selfid whoami --json")
    tmux.type("%1", command)
    eventually((home.path / "up").exists, "the caller")
    os.unlink(tmux.server)
    (home.path / "go").touch()

    advice = advice_on("socket_removed", outcome())

    assert (advice in home.selfid("where", SEAT).err, home.selfid("repair", "--json").json["changes"]) == (True, [])
    assert home.run("sh", "-c", command_in(advice)).code == 0
    eventually(lambda: home.selfid("where", SEAT).out == tmux.ref("%1"), "the new socket")


def test_a_server_that_started_just_after_the_look_is_not_said_to_have_lost_its_socket(tmux, monkeypatch):
    def too_early(terminal):
        raise calls.failure(terminal.server, "no_socket")

    monkeypatch.setattr(Terminal, "server_process", too_early)
    with pytest.raises(TerminalError) as raised:
        Tmux(tmux.server, ProcessTable(), deadline=10).server_process()
    assert raised.value.reason == "no_socket"


def test_be_the_owner_of_another_users_socket(tmux, label):
    give_away(tmux.server)
    assert advice_on("foreign", label()) == "run selfid as that user"
    os.chown(tmux.server, os.getuid(), os.getgid())
    assert label().code == 0


def test_allow_a_socket_that_is_denied(tmux, home):
    sandbox = home.path / "sandbox/sitecustomize.py"
    sandbox.parent.mkdir()
    sandbox.write_text(
        "import os, socket\nconnect = socket.socket.connect\n"
        "def checked(self, path):\n"
        "    if path != os.environ.get('ALLOWED'): raise PermissionError\n"
        "    connect(self, path)\n"
        "socket.socket.connect = checked\n"
    )
    words = ("label", SEAT, "--pane", tmux.ref("%1"), "--json")
    assert advice_on("denied", home.selfid(*words, PYTHONPATH=str(sandbox.parent))).startswith("allow that socket")
    assert home.selfid(*words, PYTHONPATH=str(sandbox.parent), ALLOWED=tmux.server).code == 0


def test_put_a_program_that_cannot_be_found_on_the_path(home):
    with OrcaStage(home) as orca:
        ask = f"{SELFID} whoami --json"
        assert advice_on("no_program", orca.ask(orca.panes[0], f"PATH=/nowhere {ask}")).endswith("put it on PATH")
        assert orca.ask(orca.panes[0], ask).code == 0


def test_try_a_partial_listing_again(home):
    with OrcaStage(home) as orca:
        orca.truncate_listing(1)
        assert advice_on("partial_listing", orca.ask(orca.panes[2], "selfid whoami --json")) == "try again"
        orca.truncate_listing(None)
        assert orca.ask(orca.panes[2], "selfid whoami").out == orca.ref(orca.panes[2])


def test_doctor_shows_a_server_that_fails_or_makes_no_sense(tmux, home, label):
    def shown_by(advice, path):
        checks = home.run(*command_in(advice).split(), "--json", PATH=path).json["checks"]
        return [each["detail"] for each in checks if (each["topic"], each["level"]) == ("tmux", "problem")]

    version = tmux.tmux("display", "-p", "#{version}")
    garbling = path_with_tmux(home, '[ "$4" != list-panes ] || echo nonsense')
    (detail,) = shown_by(advice_on("bad_reply", label(PATH=garbling)), garbling)
    assert detail.startswith(f"{version}: ")
    failing = path_with_tmux(home, "echo out of memory >&2; exit 1")
    (detail,) = shown_by(advice_on("unreachable", label(PATH=failing)), failing)
    assert "out of memory" in detail


def test_try_a_label_that_did_not_stay_again(tmux, home, label):
    forgetful = path_with_tmux(home, '[ "$4" != set ] || [ -e forgot ] || exec touch forgot')
    assert advice_on("label_not_written", label(PATH=forgetful)) == "try again"
    assert label(PATH=forgetful).code == 0


def test_try_a_pane_that_changed_hands_again(tmux, home, label):
    respawn = f"{{ touch respawned; tmux -S {tmux.server} respawn-pane -k -t %1; }}"
    between_two_looks = f"[ ! -e listed ] || [ -e respawned ] || {respawn}; touch listed"
    unsteady = path_with_tmux(home, between_two_looks)
    assert advice_on("pane_changed", label(PATH=unsteady)) == "try again"
    assert label(PATH=unsteady).code == 0


def test_label_from_outside_a_sandbox_that_hides_the_panes_processes(tmux, home):
    line = f"selfid label {SEAT} --pane {tmux.ref('%1')} --json"
    unshare = "unshare --map-root-user --pid --fork --mount-proc"
    if home.run("sh", "-c", f"{unshare} true").code:
        pytest.skip("this needs Linux's namespaces")
    assert advice_on("pane_unseen", tmux.ask("%0", f"{unshare} {line}")).endswith("outside any sandbox")
    assert tmux.ask("%0", line).code == 0


def test_release_again_once_the_label_can_be_cleared(tmux, home, label):
    label()
    forgetful = path_with_tmux(home, '[ "$4" != set ] || [ -e forgot ] || exec touch forgot')
    assert advice_on("label_not_cleared", home.selfid("release", SEAT, "--json", PATH=forgetful)) == "try again"
    assert (home.selfid("release", SEAT, PATH=forgetful).code, tmux.label_of("%1")) == (0, "")


def test_use_tmux_for_what_another_terminal_cannot_do(tmux, home):
    with OrcaStage(home) as orca:
        orca.ask(orca.panes[0], f"selfid claim {SEAT}")
        assert advice_on("unsupported", home.selfid("focus", SEAT, "--json")).endswith("run the seat in tmux")
        tmux.ask("%1", f"selfid claim {SEAT} --force")
    assert (home.selfid("focus", SEAT).code, tmux.tmux("display", "-p", "#{pane_id}")) == (0, "%1")


def test_open_a_first_pane_on_a_server_that_has_none(home):
    with WeztermStage(home) as wezterm:
        spawn = ("spawn", SEAT, "--server", f"wezterm:{wezterm.server}", "--json", "--", "cat")
        nothing_listed = home.path / "wrapper/wezterm"
        nothing_listed.parent.mkdir()
        nothing_listed.write_text("#!/bin/sh\necho []")
        nothing_listed.chmod(0o755)
        refused = home.selfid(*spawn, PATH=f"{nothing_listed.parent}:{home.env['PATH']}")
        assert advice_on("no_panes", refused) == "open one there first"
        assert home.selfid(*spawn).code == 0
