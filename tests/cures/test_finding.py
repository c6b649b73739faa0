"""Refusals to name a pane: each test does what the message says, and sees the fault go."""

import re

from tests.cures.advice import advice_on, command_in
from tests.stages.base import ACTORS, RELAYED, eventually
from tests.stages.cast import Codex
from tests.stages.tmux import TmuxStage

SEAT = "dev:alice"
ASK = f"selfid whoami {SEAT} --json"


def hindered(home, patch):
    """A `selfid whoami --json` whose system has been changed by these lines."""
    program = home.path / "selfid"
    program.write_text(f"import os, psutil, sys\n{patch}\nfrom selfid.cli import main\nmain()\n")
    return f"python {program} whoami --json"


def test_under_a_daemon_label_or_claim_the_seat(tmux, home):
    daemon = tmux.daemon("%0")
    for position in 0, 1:
        advice = advice_on("shared_host", tmux.ask("%1", ASK, daemon))
        tmux.ask("%1", command_in(advice, position, SEAT=SEAT, PANE="%1"))
        assert tmux.ask("%1", ASK, daemon).json["pane"]["id"] == "%1"
        home.selfid("release", SEAT)


def test_with_two_labels_choose_one(tmux, home):
    daemon = tmux.daemon("%0")
    for ask in (lambda: tmux.ask("%1", ASK, daemon)), (lambda: home.selfid("where", SEAT, "--json")):
        home.selfid("release", SEAT)
        for pane in "%1", "%2":
            tmux.label(pane, SEAT)
        tmux.ask("%1", command_in(advice_on("several_labels", ask()), SEAT=SEAT, PANE="%1"))
        assert ask().json["pane"]["id"] == "%1"


def test_with_a_session_in_two_panes_close_one(tmux):
    other = Codex(tmux, "%0")
    seat = Codex(tmux, "%1", other.session)
    assert "close the session in all panes but one" in advice_on("several_clients", seat.run("selfid whoami --json"))
    other.kill()
    assert seat.run("selfid whoami").out == tmux.ref("%1")


def test_where_label_and_placement_disagree_label_by_force(tmux):
    daemon = tmux.daemon("%0")
    tmux.ask("%2", f"selfid claim {SEAT}")
    tmux.label("%2", "")
    tmux.label("%1", SEAT)
    advice = advice_on("witnesses_disagree", tmux.ask("%1", ASK, daemon))
    tmux.ask("%1", command_in(advice, 1, SEAT=SEAT, PANE="%1"))
    assert tmux.ask("%1", ASK, daemon).json["pane"]["id"] == "%1"


def test_under_an_unknown_program_name_it_or_claim_by_force(tmux, home):
    (home.path / "Makefile").write_text("all:\n\t@$(JOB)\n")
    under_make = "make JOB='{}'"
    tmux.ask("%2", f"selfid claim {SEAT}")
    advice = advice_on("seat_elsewhere", tmux.ask("%1", ASK, under_make))
    config = home.configure(f"{command_in(advice)}: [make]")
    assert tmux.ask("%1", ASK, under_make).json["pane"]["id"] == "%2"
    config.unlink()
    tmux.ask("%1", command_in(advice, 1, SEAT=SEAT), under_make)
    assert tmux.ask("%1", ASK, under_make).json["pane"]["id"] == "%1"


def test_on_an_agents_pty_name_the_agent(tmux, home):
    hidden = f"{ACTORS} hide {{}}"
    home.configure(command_in(advice_on("hidden_pty", tmux.ask("%1", ASK, hidden))))
    assert tmux.ask("%1", ASK, hidden).json["pane"]["id"] == "%1"


def test_in_a_sandbox_install_the_hook(tmux, home):
    seat = Codex(tmux, "%1")
    ask = "CODEX_TOOL_CALL_ID=1 CODEX_SANDBOX=1 " + hindered(home, "psutil.Process.environ = lambda _: {}")
    advice = advice_on("sandboxed", seat.run(ask))
    (install,) = (line for line in advice.split("`") if line.endswith("codex"))
    assert home.run(*install.split()).code == 0
    (installed,) = set(re.findall(r'"command": "(.*?)"', (home.path / ".codex/hooks.json").read_text()))
    seat.hook(command=installed, tool_use_id="1")
    assert seat.run(ask).json["pane"]["id"] == "%1"


def test_with_an_ancestor_that_vanished_try_again(tmux, home):
    once = """
read = psutil.Process.ppid
def ppid(self):
    if self.pid == os.getppid() and not os.path.exists("vanished"):
        open("vanished", "w").close()
        raise psutil.NoSuchProcess(self.pid)
    return read(self)
ppid.cache_activate, ppid.cache_deactivate = read.cache_activate, read.cache_deactivate
psutil.Process.ppid = ppid"""
    ask = hindered(home, once)
    assert advice_on("ancestor_unseen", tmux.ask("%1", ask)).startswith("try again")
    assert tmux.ask("%1", ask).json["pane"]["id"] == "%1"


def test_under_a_relay_whose_tty_cannot_be_read_leave_the_relay(tmux, home):
    ask = hindered(home, "import termios\ndef denied(_): raise PermissionError\ntermios.tcgetattr = denied")
    assert advice_on("pty_unreadable", tmux.ask("%1", ask, RELAYED)).startswith("run this outside ")
    assert tmux.ask("%0", ask).json["pane"]["id"] == "%0"


def test_with_no_address_for_the_server_add_it_to_the_config(tmux, home):
    hide = "def hidden(self, *_): raise psutil.AccessDenied\npsutil.Process.net_connections = hidden"
    tmux.type("%1", "exec env -u TMUX bash --norc")
    ask = hindered(home, hide)
    key = command_in(advice_on("no_address", tmux.ask("%1", ask)))
    home.configure(f"{key}: ['tmux:{tmux.server}']")
    assert tmux.ask("%1", ask).json["pane"]["id"] == "%1"


def test_for_a_seat_that_is_nowhere_status_lists_those_there_are(tmux, home):
    home.selfid("label", SEAT, "--pane", "%1")
    advice = advice_on("no_such_seat", home.selfid("where", "dev:alise", "--json"))
    assert SEAT in tmux.ask("%0", command_in(advice)).out
    tmux.close("%1")
    eventually(lambda: home.selfid("where", SEAT).code == 3, "the seat to be gone")
    advice = advice_on("gone", home.selfid("where", SEAT, "--json"))
    assert re.search(f"{SEAT}.*gone", tmux.ask("%0", command_in(advice, -1)).out)


def test_for_a_pane_that_is_not_one_pane_name_one_that_is(tmux, home):
    def label(pane):
        return home.selfid("label", SEAT, "--pane", pane, "--json")

    assert advice_on("no_such_pane", label("%99")) == "name one that exists"
    with TmuxStage(home, "other"):
        refused = label("%1")
        assert advice_on("several_servers", refused) == "name one of these"
        assert label(refused.json["candidates"][0]["ref"]).code == 0
