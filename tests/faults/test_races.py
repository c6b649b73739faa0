"""Something happens between two of a command's looks at the world, or before its write."""

import os
import sys
from contextlib import contextmanager

import psutil
import pytest

from selfid.delivery.lock import LOCKS
from selfid.system.files import only_writer
from tests.faults.state import recorded, seating, state_folder, store_file
from tests.stages.base import eventually
from tests.stages.cast import Claude


def start(tmux, pane, line, wrapper="{}"):
    command, outcome = tmux.home.job(line)
    tmux.type(pane, wrapper.format(command))
    return outcome


def wait_for_writers(home, count, lock=""):
    def has_the_folder_open(pid):
        try:
            return any(os.readlink(fd.path) == str(state_folder(home) / lock) for fd in os.scandir(f"/proc/{pid}/fd"))
        except OSError:
            return False

    eventually(
        lambda: sum(map(has_the_folder_open, set(psutil.pids()) - {os.getpid()})) >= count, "the writers to queue"
    )


@contextmanager
def all_at_once(home, writers, lock=""):
    """Hold the lock until this many commands have made their plans and wait for it."""
    if not psutil.LINUX:
        pytest.skip("the waiters are found in /proc")
    (state_folder(home) / lock).mkdir(parents=True, exist_ok=True)
    with only_writer(str(state_folder(home) / lock), seconds=30):
        yield
        wait_for_writers(home, writers, lock)


@contextmanager
def behind_another_sender(tmux, pane, line):
    """The command has found its recipient in the pane, and waits for the senders' lock."""
    lock = f"sending/{int(tmux.tmux('display', '-p', '-t', pane, '#{pane_pid}')) % LOCKS}"
    with all_at_once(tmux.home, writers=1, lock=lock):
        outcome = start(tmux, "%0", line)
        wait_for_writers(tmux.home, 1, lock)
        yield outcome


def before_tmux(home, lines):
    """A command's prefix, under which these shell lines run at each of its calls to tmux."""
    wrapper = home.path / "wrapper/tmux"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\nPATH="{home.env["PATH"]}"\n{lines}\nexec tmux "$@"\n')
    wrapper.chmod(0o755)
    return f'PATH="{wrapper.parent}:$PATH"'


def before_each_write(home, line):
    return before_tmux(home, f'[ "$4" != set ] || {line}')


def with_a_repair_after_its_listing(home):
    """The command is held still from its call for all panes until a repair has run, and then gets the earlier reply."""
    home.configure("deadline: 60")
    held = f'kill -STOP $PPID; tmux "$@"; selfid repair >>{home.path}/repairs; kill -CONT $PPID'
    return before_tmux(home, f'[ "$4 $5" != "list-panes -a" ] || {{ {held}; exit; }}')


def respawn_and_leave_the_root(tmux, pane, then):
    """The pane's old root process ignores the hangup, and then runs a line of Python."""
    ready, done, script = (tmux.home.path / name for name in ("ready", "done", "root.py"))
    script.write_text(
        "import fcntl, os, signal, termios\n"
        "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])\n"
        f"open('{ready}', 'w'); signal.sigwait([signal.SIGHUP])\n"
        f"{then}\n"
        f"open('{done}', 'w'); signal.pause()\n"
    )
    tmux.type(pane, f"exec {sys.executable} {script}")
    eventually(ready.exists, "the root")
    tmux.tmux("respawn-pane", "-k", "-t", pane)
    eventually(done.exists, "the hangup")


def test_of_two_spawns_of_one_seat_only_one_starts_its_command(tmux, home):
    starts = home.path / "starts"
    starts.touch()
    spawn = f"selfid spawn dev:alice -- sh -c 'echo $TMUX_PANE >>{starts}; exec cat'"
    with all_at_once(home, writers=1):  # the other waits for its turn to open a pane
        outcomes = [start(tmux, pane, spawn) for pane in ("%0", "%1")]
    assert sorted(outcome().code for outcome in outcomes) == [0, 6]
    (pane,) = eventually(starts.read_text, "the command").split()
    assert seating(tmux) == ({"dev:alice": pane}, {pane: "dev:alice"})
    assert set(tmux.live_panes()) == {*tmux.panes, pane}


def test_two_repairs_of_one_damaged_store_keep_only_the_damaged_one_aside(tmux, home):
    assert tmux.ask("%2", "selfid claim dev:alice").code == 0
    store_file(home).write_bytes(garbage := b"not a database\n" * 100)
    with all_at_once(home, writers=2):
        outcomes = [start(tmux, pane, "selfid repair") for pane in ("%0", "%1")]
    assert [outcome().code for outcome in outcomes] == [0, 0]
    assert [kept.read_bytes() for kept in state_folder(home).glob("*.damaged-*")] == [garbage]
    assert recorded(home) == {"dev:alice": "%2"}


def test_a_repair_does_not_report_a_session_that_ended_while_it_waited(tmux, home):
    earlier = Claude(tmux, "%1")
    with all_at_once(home, writers=1):
        repair = start(tmux, "%0", "selfid repair")
        wait_for_writers(home, 1)
        earlier.kill()
        tmux.tmux("respawn-pane", "-k", "-t", "%1")
        later = Claude(tmux, "%1")
    assert (repair().code, tmux.session_of("%1")) == (0, later.session)


def test_a_claim_on_a_label_alone_does_not_undo_a_move_made_meanwhile(tmux, home):
    tmux.label("%1", "dev:alice")
    daemon = tmux.daemon("%0")
    with all_at_once(home, writers=1):
        claim = start(tmux, "%1", "selfid claim dev:alice", daemon)
        wait_for_writers(home, 1)
        tmux.label("%1", "")
        tmux.label("%2", "dev:alice")
    assert claim().code == 4
    assert seating(tmux) == ({}, {"%2": "dev:alice"})


def test_a_label_does_not_stay_on_a_pane_that_was_respawned_under_the_write(tmux, home):
    prefix = before_each_write(home, "tmux respawn-pane -k -t %1")
    assert tmux.ask("%0", f"{prefix} selfid label dev:alice --pane %1").code == 4
    assert seating(tmux) == ({}, {})


def test_a_release_without_a_name_leaves_the_seat_that_a_stray_label_names(tmux, home):
    assert tmux.ask("%1", "selfid claim dev:alice").code == 0
    tmux.label("%0", "dev:alice")
    assert tmux.ask("%0", "selfid release").code == 0
    assert seating(tmux) == ({"dev:alice": "%1"}, {"%1": "dev:alice"})


def test_a_release_that_cannot_reach_the_label_keeps_what_shows_it_to_be_a_leftover(tmux, home):
    agent = Claude(tmux, "%1")
    assert agent.run("selfid claim dev:alice").code == 0
    agent.kill()
    with tmux.frozen():
        assert home.selfid("release", "dev:alice").code == 4
    assert home.selfid("where", "dev:alice").code == 3


@pytest.mark.parametrize(("verb", "code"), [("whoami", 4), ("claim", 4), ("where", 3)])
def test_a_leftover_label_does_not_count_while_a_repair_takes_it_off(tmux, home, verb, code):
    daemon = tmux.daemon("%0")
    assert tmux.ask("%2", "selfid claim dev:alice").code == 0
    respawn_and_leave_the_root(tmux, "%2", then="pass")
    outcome = tmux.ask("%1", f"{with_a_repair_after_its_listing(home)} selfid {verb} dev:alice", daemon)
    assert (outcome.code, outcome.out) == (code, "")
    assert "unlabel dev:alice" in (home.path / "repairs").read_text()


def test_a_label_on_a_respawned_pane_does_not_count_while_the_old_root_has_a_tty(tmux, home):
    daemon = tmux.daemon("%0")
    assert tmux.ask("%2", "selfid claim dev:alice").code == 0
    respawn_and_leave_the_root(tmux, "%2", then="fcntl.ioctl(os.openpty()[1], termios.TIOCSCTTY)")
    outcome = tmux.ask("%1", "selfid whoami dev:alice", daemon)
    assert (outcome.code, "outlived" in outcome.err) == (4, True)


def test_a_message_that_waited_is_not_pasted_into_the_panes_next_agent(tmux):
    earlier = Claude(tmux, "%1")
    assert earlier.run("selfid claim dev:bob").code == 0
    with behind_another_sender(tmux, "%1", "selfid send dev:bob hello") as outcome:
        tmux.tmux("respawn-pane", "-k", "-t", "%1")
        stranger = Claude(tmux, "%1")
    assert (outcome().code, stranger.typed) == (3, b"")


def test_a_message_that_waited_goes_to_the_agent_that_has_started_since(tmux):
    assert tmux.ask("%1", "selfid claim dev:bob").code == 0
    with behind_another_sender(tmux, "%1", "selfid send dev:bob hello") as outcome:
        bob = Claude(tmux, "%1")
    assert (outcome().code, b"hello" in bob.typed) == (0, True)


def test_a_message_that_waited_follows_its_seat(tmux, home):
    assert tmux.ask("%1", "selfid claim dev:bob").code == 0
    with behind_another_sender(tmux, "%1", "selfid send dev:bob hello") as outcome:
        assert tmux.ask("%2", "selfid claim dev:bob --force").code == 0
    assert outcome().out == tmux.ref("%2")
    eventually(lambda: "hello" in tmux.screen("%2"), "the message")
    assert "hello" not in tmux.screen("%1")
