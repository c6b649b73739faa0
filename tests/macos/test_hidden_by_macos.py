"""Where macOS hides a fact, selfid finds other evidence or refuses. It never takes the fact for empty."""

import ast
import os
import shutil
import socket
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from selfid.agents.records import set_by
from selfid.observed import HIDDEN
from tests.stages.base import RELAYED, SHELL, eventually
from tests.stages.cast import Claude, Codex
from tests.stages.herdr import HerdrStage
from tests.stages.tmux import TmuxStage

ASK = "selfid whoami --json"
LISTENER = """\
import socket, subprocess, sys
family, address = {address}
listener = socket.create_server(address, family=family)
client = socket.socket(family)
client.connect(listener.getsockname())
kept = listener.accept()
subprocess.run(sys.argv[1], shell=True, start_new_session=True)
"""
ADDRESSES = {"tcp": "socket.AF_INET, ('127.0.0.1', 0)", "unix": "socket.AF_UNIX, 'own.sock'"}


def test_a_shell_worker_does_not_lend_the_session_that_started_it(tmux, home):
    os.mkfifo(home.path / "jobs")
    (home.path / "worker").write_text('while :; do sh -c "$(cat ~/jobs)"; done')
    home.configure("shared_hosts: [worker]")
    Claude(tmux, "%0").run("sh ~/worker >/dev/null 2>&1 &")
    for line in (ASK, "selfid claim dev:bob --json"):
        refused = tmux.ask("%1", line, "echo {} >~/jobs")
        assert (refused.code, refused.json["reason"]) == (4, "shared_host")
    assert tmux.label_of("%0") == ""


@pytest.mark.parametrize(("runners", "session"), [({"HOME": "/"}, "s"), ({"SESSION": "s"}, None), (HIDDEN, None)])
def test_a_variable_is_an_agents_own_only_if_it_is_seen_not_to_have_inherited_it(runners, session):
    assert set_by(SimpleNamespace(env=runners), "SESSION", {"SESSION": "s"}) == session


@pytest.mark.herdr
def test_herdr_answers_200_calls_in_a_row(home):
    program = "import selfid; print(*{selfid.whoami().pane for _ in range(200)})"
    with HerdrStage(home) as herdr:
        assert herdr.ask(herdr.panes[1], f"python -c '{program}'") == (0, herdr.ref(herdr.panes[1]), "")


@pytest.mark.parametrize("address", ADDRESSES.values(), ids=ADDRESSES)
def test_a_wrapper_with_only_its_own_clients_passes_the_pane_on(tmux, home, address):
    (home.path / "wrapper.py").write_text(LISTENER.format(address=address))
    assert tmux.ask("%1", "selfid whoami", "python wrapper.py '{}'").out == tmux.ref("%1")


@pytest.mark.parametrize("address", ADDRESSES.values(), ids=ADDRESSES)
def test_a_listener_with_a_client_elsewhere_is_a_daemon(tmux, home, address):
    waits = "open('address', 'w').write(repr(listener.getsockname())); other = listener.accept()\nsubprocess.run"
    (home.path / "wrapper.py").write_text(LISTENER.format(address=address).replace("subprocess.run", waits))
    command, outcome = home.job(ASK)
    tmux.type("%1", f"python wrapper.py '{command}'")
    told = ast.literal_eval(
        eventually(lambda: (home.path / "address").exists() and (home.path / "address").read_text(), "it")
    )
    with socket.socket(socket.AF_INET if isinstance(told, tuple) else socket.AF_UNIX) as other:
        other.connect(told if isinstance(told, tuple) else str(home.path / told))
        assert outcome().json["reason"] == "shared_host"


@pytest.mark.parametrize("calls", ["cmdline", "environ", "cmdline environ cwd net_connections"])
def test_a_system_error_in_psutil_is_a_hidden_fact(tmux, home, calls):
    shell = shutil.copy(shutil.which("bash"), home.path / "a-shell-with-a-long-name")  # `name` then reads cmdline
    tmux.ask("%0", "selfid claim dev:alice")
    failing = f"SIMULATED_SYSTEM_ERROR='{calls}'"
    assert tmux.ask("%1", f"{failing} selfid whoami") == (0, tmux.ref("%1"), "")
    through = tmux.ask("%1", f"{failing} {ASK}", f"{shell} -c '{{}}; :'")
    assert through.json["pane"]["id"] == "%1" if "net" not in calls else through.json["reason"] == "shared_host"
    for command in ("status", "sessions", "doctor"):
        assert tmux.ask("%1", f"{failing} selfid {command}")[::2] == (0, "")


def test_a_pane_whose_root_is_login_is_found_from_inside_and_outside(tmux, home):
    login = shutil.copy(os.path.realpath(shutil.which("bash")), home.path / "login")
    pane = tmux.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", login, "-c", '"$@"; :', "login", *SHELL)
    agent = Claude(tmux, pane)
    assert agent.run("selfid claim dev:alice").out == tmux.ref(pane)
    (seat,) = home.selfid("status", "--json").json["seats"]
    assert (seat["verdict"], seat["actual_session"]) == ("ok", agent.session)


def test_a_server_in_a_linked_folder_has_one_address(home):
    (home.path / f"tmux-{os.getuid()}").mkdir(mode=0o700)
    with TmuxStage(home, f"tmux-{os.getuid()}/default") as stage:  # TMUX_TMPDIR leads there through a link
        assert stage.ask("%1", "selfid claim dev:alice").out == stage.ref("%1")
        (seat,) = home.selfid("status", "--json").json["seats"]
        assert (seat["verdict"], seat["actual"]["ref"]) == ("ok", stage.ref("%1"))


def test_a_stopped_server_whose_backlog_is_full_has_not_gone(tmux, home):
    home.selfid("label", "dev:alice", "--pane", tmux.ref("%0"))
    with tmux.frozen(), ExitStack() as waiting:
        refused = False
        while not refused:
            connection = waiting.enter_context(socket.socket(socket.AF_UNIX))
            connection.setblocking(False)
            refused = connection.connect_ex(tmux.server)
        (complaint,) = home.selfid("status", "--json").json["unreachable"]
    assert "did not answer in time" in complaint


def test_a_plain_file_among_the_sockets_is_no_server(tmux, home):
    for folder in (home.path / f"tmux-{os.getuid()}", Path(home.env["TMPDIR"], f"zellij-{os.getuid()}/zellij-log")):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "zellij.log").write_text("INFO\n")
    assert [tmux.ask("%1", f"selfid {command}").code for command in ("doctor", "status --check")] == [0, 0]


def test_a_server_under_an_unforeseen_name_is_known_by_a_descendants_variables(home):
    renamed = shutil.copy(os.path.realpath(shutil.which("tmux", path=home.env["PATH"])), home.path / "multiplexer")
    stage = TmuxStage(home)
    home.run(renamed, "-S", stage.server, "-f", "/dev/null", "new-session", "-d", "-s", "first", *SHELL)
    with stage:
        assert stage.ask("%1", "selfid whoami").out == stage.ref("%1")


def test_with_the_path_that_ssh_gives_a_seat_is_still_found(tmux, home):
    tmux.ask("%1", "selfid claim dev:alice")
    system = home.path / "system"  # Homebrew's tmux is in none of the four system folders
    system.mkdir()
    selfid = shutil.which("selfid", path=home.env["PATH"])
    assert home.run(selfid, "where", "dev:alice", PATH=str(system)) == (0, tmux.ref("%1"), "")


@pytest.mark.parametrize("place", ["under relays", "under a daemon"])
def test_a_call_starts_ps_at_most_once(tmux, home, place):
    (home.path / "wrapper.py").write_text(LISTENER.format(address=ADDRESSES["tcp"]))
    Claude(tmux, "%2").run("selfid claim dev:carol")
    tmux.ask("%0", "selfid claim dev:bob")
    lines = ["whoami", "claim dev:alice", "claim dev:alice", "where dev:bob", "status", "send dev:bob hi", "release"]
    script = "export SIMULATED_PS_LOG=~/ps.log; " + " && ".join(f"selfid {line}" for line in lines)
    if place == "under relays":
        done = tmux.ask("%1", script, RELAYED.format(RELAYED.format("python wrapper.py '{}'")))
    else:
        done = Codex(tmux, "%1").run(script)
    (home.path / "ps.log").touch()
    callers = (home.path / "ps.log").read_text().splitlines()
    assert (done.code, done.err) == (0, "")
    assert callers == list(dict.fromkeys(callers))
    assert callers or place == "under a daemon"  # a relay's job cannot be told without ps
