"""Where the system hides a fact, as macOS does, the answer degrades and nothing crashes."""

import os

import pytest

from selfid.system.ttys import Job, in_foreground_from_proc, jobs_from_ps
from tests.stages.base import OWN_SESSION
from tests.stages.cast import Codex

DENYING = """
import functools, os, sys, psutil, selfid

def deny(name, error):
    allowed = getattr(psutil.Process, name)
    @functools.wraps(allowed)
    def refuse(self, *args, **options):
        if self.pid == os.getpid():
            return allowed(self, *args, **options)
        raise error(self.pid)
    setattr(psutil.Process, name, refuse)

for name in sys.argv[2:]:
    deny(name, getattr(psutil, sys.argv[1]))
answer = selfid.whoami()
print(answer.pane.id if answer.pane else answer.status)
"""
HIDDEN = ["environ", "net_connections", "cmdline", "terminal", "environ net_connections cmdline exe cwd"]


@pytest.fixture
def denying(home):
    (home.path / "denying.py").write_text(DENYING)
    return lambda facts, error="AccessDenied": f"python denying.py {error} {facts}"


@pytest.mark.parametrize("facts", HIDDEN)
def test_a_shells_pane_is_still_found(tmux, denying, facts):
    assert tmux.ask("%1", denying(facts)) == (0, "%1", "")


@pytest.mark.parametrize("facts", HIDDEN)
@pytest.mark.parametrize("launcher", ["{} &", OWN_SESSION, "{}"], ids=["job", "own session", "foreground"])
def test_a_daemon_is_never_taken_for_its_launchers_pane(tmux, denying, facts, launcher):
    assert tmux.ask("%1", denying(facts), tmux.daemon("%0", launcher)) == (0, "unknown", "")


@pytest.mark.parametrize("facts", HIDDEN)
def test_a_codex_seat_is_right_or_refused(tmux, denying, facts):
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    assert seat.run(denying(facts)) in [(0, "%1", ""), (0, "unknown", "")]


@pytest.mark.parametrize("error", ["AccessDenied", "NoSuchProcess"])
def test_an_ancestor_that_is_hidden_or_vanishes_is_unknown(tmux, denying, error):
    assert tmux.ask("%1", denying("ppid", error)) == (0, "unknown", "")


@pytest.mark.skipif(not os.path.exists("/proc/self/stat"), reason="only Linux has both")
def test_ps_and_proc_agree_on_the_foreground_job(tmux):
    shell = int(tmux.tmux("display", "-p", "-t", "%1", "#{pane_pid}"))
    tty, client = tmux.tmux("display", "-p", "-t", "%1", "#{pane_tty}"), Codex(tmux, "%1").pid
    assert [jobs_from_ps()[pid] for pid in (shell, client)] == [Job(tty, False), Job(tty, True)]
    assert [in_foreground_from_proc(pid) for pid in (shell, client)] == [False, True]
