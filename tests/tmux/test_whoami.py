"""The caller is in the middle pane of three, and the focus is on the last."""

import os
import shutil
import socket
import sys

import psutil
import pytest

from tests.stages.base import ACTORS, DETACHED, OWN_SESSION, RELAYED, eventually
from tests.stages.cast import Claude, Codex
from tests.stages.tmux import TmuxStage

ASK = "selfid whoami --json"
DAEMON_LAUNCHERS = {
    "detached": DETACHED,
    "background job": "{} &",
    "orphan that keeps the tty": "({} &)",
    "still a descendant": OWN_SESSION,
    "in the foreground": "{}",
}


def test_three_panes_give_three_answers(tmux):
    assert [tmux.ask(pane, "selfid whoami") for pane in tmux.panes] == [(0, tmux.ref(pane), "") for pane in tmux.panes]


@pytest.mark.parametrize(
    ("wrapper", "route"),
    [
        ("{}", "environment"),
        ("{} &", "environment"),
        (RELAYED, "environment"),
        (RELAYED.format(RELAYED), "environment"),
        ("HERDR_PANE_ID=w1:p2 HERDR_SOCKET_PATH=/gone WEZTERM_PANE=7 {}", "environment"),
        ("CLAUDE_JOB_DIR=/stale CODEX_SESSION_ID=stale SELFID_PANE=%0 {}", "environment"),
        ("TMUX_PANE=%0 {}", "process"),
        ("TMUX_PANE= {}", "process"),
        ("TMUX=/gone,0,1 {}", "process"),
        (f"env -u TMUX -u TMUX_PANE {OWN_SESSION}", "process"),
        ("exec env -i PATH=$PATH HOME=$HOME sh -c '{}; :'", "process"),
    ],
    ids=lambda value: value.replace(ACTORS, "actors"),
)
def test_the_ancestry_names_the_pane_whatever_the_variables_say(tmux, wrapper, route):
    answer = tmux.ask("%1", ASK, wrapper).json
    assert (answer["pane"]["ref"], answer["route"], answer["owner"]) == (tmux.ref("%1"), route, True)


def test_the_walk_has_no_depth_limit(tmux, home):
    (home.path / "deep").write_text('if [ "$1" -gt 0 ]; then sh ./deep $(($1 - 1)); else selfid whoami; fi; :')
    assert tmux.ask("%1", "sh ./deep 60").out == tmux.ref("%1")


def test_an_orphan_that_keeps_its_tty_is_inside_but_not_the_owner(tmux):
    answer = tmux.ask("%1", f"until [ -e go ]; do sleep .02; done; {ASK}", "({} &); touch go").json
    assert (answer["pane"]["id"], answer["owner"]) == ("%1", False)


def test_an_editors_terminal_is_inside_but_not_the_owner(tmux):
    answer = tmux.ask("%1", ASK, "vim -u NONE -c 'terminal {}'").json
    assert (answer["pane"]["id"], answer["owner"]) == ("%1", False)


@pytest.mark.parametrize(
    "wrapper", [ACTORS + " hide {}", ACTORS + " hide {} &", DETACHED], ids=["hidden", "hidden job", "detached"]
)
def test_a_caller_that_no_pane_shows_has_none_even_with_a_label(tmux, wrapper):
    tmux.label("%1", "dev:alice")
    assert tmux.ask("%1", "selfid whoami dev:alice", wrapper)[:2] == (3, "")


def test_a_job_of_the_server_has_no_pane(tmux, home):
    tmux.tmux("set-environment", "-g", "TMUX_PANE", "%1")
    command, outcome = home.job(ASK)
    tmux.tmux("run-shell", "-b", command)
    assert (outcome().code, outcome().json["reason"]) == (3, "not_in_a_pane")


def test_a_popup_has_no_pane(tmux, home):
    with TmuxStage(home, "viewer") as viewer:
        viewer.type("%0", f"env -u TMUX tmux -S {tmux.server} attach")
        client = eventually(lambda: tmux.tmux("list-clients", "-F", "#{client_name}"), "a client")
        command, outcome = home.job(ASK)
        tmux.tmux("display-popup", "-E", "-c", client, "-d", str(home.path), command)
        assert (outcome().code, outcome().json["reason"]) == (3, "not_in_a_pane")


def test_a_survivor_of_a_restart_is_not_given_the_reused_id(tmux, home):
    command, outcome = home.job(f"touch up; until [ -e go ]; do sleep .02; done; {ASK} dev:alice")
    tmux.type("%1", DETACHED.format(command))
    eventually((home.path / "up").exists, "the survivor")
    tmux.stop()
    tmux.start()
    tmux.label("%1", "dev:alice")
    (home.path / "go").touch()
    assert outcome().code == 3


@pytest.mark.parametrize("name", ["inner.sock", "with space, comma:colon.sock"])
def test_the_innermost_server_wins_also_on_a_relative_socket(tmux, home, name):
    command, outcome = home.job("cd / && selfid whoami")
    tmux.type("%1", f"env -u TMUX tmux -S '{name}' -f /dev/null new-session '{command}'")
    assert outcome().out == f"tmux:{home.path / name}:%0"


@pytest.mark.parametrize("launcher", DAEMON_LAUNCHERS.values(), ids=DAEMON_LAUNCHERS)
def test_under_a_daemon_only_a_label_gives_a_pane(tmux, launcher):
    daemon = tmux.daemon("%0", launcher)
    unlabelled = tmux.ask("%1", ASK, daemon)
    assert (unlabelled.code, unlabelled.json["reason"]) == (4, "shared_host")
    tmux.label("%1", "dev:alice")
    answer = tmux.ask("%1", f"{ASK} dev:alice", daemon).json
    assert (answer["pane"]["id"], answer["route"]) == ("%1", "label")


@pytest.mark.parametrize("launcher", ["{} &", "{}"])
def test_a_daemon_is_noticed_where_its_sockets_path_holds_a_space(tmux, home, launcher):
    tmux.type("%0", launcher.format(f"{ACTORS} serve 'my daemon'"))
    eventually((home.path / "my daemon").exists, "the daemon")
    assert tmux.ask("%1", ASK, f"{ACTORS} client 'my daemon' {{}}").json["reason"] == "shared_host"


@pytest.mark.parametrize(
    ("program", "code"), [("['sh', '-c', sys.argv[1]]", 0), ("['sh']", 3)], ids=["command", "prompt"]
)
def test_a_listener_that_holds_a_pty_is_a_shared_host_unless_it_is_a_terminal(tmux, home, program, code):
    (home.path / "server.py").write_text(
        "import os, socket, sys\nlistener = socket.create_server(('127.0.0.1', 0))\nchild, pty = os.forkpty()\n"
        f"child or os.execvp('sh', {program})\nos.write(pty, sys.argv[1].encode() + b'\\n'); os.wait()"
    )
    tmux.label("%1", "dev:alice")
    assert tmux.ask("%0", "selfid whoami dev:alice", "python server.py '{}' &")[:2] == (
        code,
        "" if code else tmux.ref("%1"),
    )


@pytest.mark.parametrize("options", ["--mount-proc", ""])
def test_a_pid_namespace_is_unknown_even_with_a_label_and_a_socket(tmux, home, options):
    unshare = f"unshare --map-root-user --pid --fork {options}"
    if home.run("sh", "-c", f"{unshare} true").code:
        pytest.skip("this machine allows no namespaces")
    tmux.label("%1", "dev:alice")
    assert tmux.ask("%1", f"{ASK} dev:alice", unshare + " {}").json["reason"] == "sandboxed"


def test_what_a_daemon_leaves_behind_is_not_given_the_daemons_pane(tmux, home):
    (home.path / "daemon.py").write_text(
        "import socket, subprocess, sys, time\n"
        "listener = socket.create_server(('127.0.0.1', 0))\n"
        "subprocess.run(f'({sys.argv[1]} &); touch go', shell=True); time.sleep(60)"
    )
    outcome = tmux.ask("%0", f"until [ -e go ]; do sleep .02; done; {ASK}", "python daemon.py '{}' &")
    assert outcome.json["status"] == "unknown"


@pytest.mark.parametrize("family", ["socket.AF_INET, ('127.0.0.1', 0)", "socket.AF_UNIX, 'own.sock'"])
@pytest.mark.parametrize("has_client", [False, True])
def test_a_foreground_program_that_listens_only_for_itself_is_no_shared_host(tmux, home, family, has_client):
    (home.path / "agent.py").write_text(
        f"import socket, subprocess, sys\nfamily, address = {family}\n"
        "listener = socket.create_server(address, family=family)\n"
        f"if {has_client}:\n"
        "    client = socket.socket(family); client.connect(listener.getsockname()); kept = listener.accept()\n"
        "subprocess.run(sys.argv[1], shell=True, start_new_session=True)"
    )
    assert tmux.ask("%1", "selfid whoami", "python agent.py '{}'").out == tmux.ref("%1")


def test_a_shared_host_can_be_named_in_the_config(tmux, home):
    (home.path / "queue").write_text('eval "$2"; :')
    home.configure("shared_hosts: [queue serve]")
    assert tmux.ask("%1", ASK, "sh ./queue serve '{}'").json["reason"] == "shared_host"
    assert tmux.ask("%1", ASK, "sh ./queue once '{}'").json["status"] == "found"


def test_a_label_on_two_panes_is_ambiguous_only_under_a_daemon(tmux):
    tmux.label("%1", "dev:alice")
    tmux.label("%2", "dev:alice")
    assert tmux.ask("%1", "selfid whoami dev:alice").out == tmux.ref("%1")
    outcome = tmux.ask("%1", f"{ASK} dev:alice", tmux.daemon("%0"))
    assert (outcome.code, [pane["id"] for pane in outcome.json["candidates"]]) == (5, ["%1", "%2"])


def test_a_pane_that_is_listed_several_times_counts_once(tmux):
    tmux.tmux("new-session", "-d", "-t", "main")
    tmux.label("%1", "dev:alice")
    assert tmux.ask("%1", "selfid whoami dev:alice", tmux.daemon("%0")).out == tmux.ref("%1")


@pytest.mark.parametrize("option", ["@selfid_label", "@agmsg_agent"])
@pytest.mark.parametrize("scope", [["-w", "-t", "%2"], ["-g"], ["-s"]], ids=["window", "global", "server"])
def test_an_inherited_label_is_no_label(tmux, option, scope):
    daemon = tmux.daemon("%0")
    tmux.tmux("set", *scope, option, "dev:alice")
    assert tmux.ask("%1", "selfid whoami dev:alice", daemon).code == 4
    tmux.tmux("set", "-p", "-t", "%1", option, "dev:bob")
    assert tmux.ask("%1", "selfid whoami dev:bob", daemon).out == tmux.ref("%1")


def test_a_title_or_an_option_cannot_forge_a_row(tmux):
    tmux.tmux("select-pane", "-t", "%2", "-T", "dev:alice")
    tmux.label("%0", "x\n1|2|%2|3|0|dev:alice\tdev:alice\x1f")
    assert tmux.ask("%1", "selfid whoami dev:alice", tmux.daemon("%0")).code == 4


def test_a_dead_panes_label_does_not_count(tmux):
    tmux.tmux("set", "-p", "-t", "%2", "remain-on-exit", "on")
    tmux.label("%2", "dev:alice")
    tmux.type("%2", "exit")
    eventually(lambda: tmux.tmux("display", "-p", "-t", "%2", "#{pane_dead}") == "1", "the pane to die")
    assert tmux.ask("%1", "selfid whoami dev:alice", tmux.daemon("%0")).code == 4


def test_a_label_that_outlived_its_occupant_does_not_count(tmux):
    tmux.ask("%2", "selfid claim dev:alice")
    tmux.tmux("respawn-pane", "-k", "-t", "%2")
    outcome = tmux.ask("%1", "selfid whoami dev:alice", tmux.daemon("%0"))
    assert (outcome.code, "outlived" in outcome.err) == (4, True)


@pytest.mark.parametrize("known_by", ["store", "config", "folder"])
def test_a_label_is_found_on_another_server(tmux, home, known_by):
    other = TmuxStage(home, f"tmux-{os.getuid()}/other" if known_by == "folder" else "other")
    (home.path / f"tmux-{os.getuid()}").mkdir(mode=0o700, exist_ok=True)
    with other:
        if known_by == "store":
            home.selfid("label", "dev:alice", "--pane", other.ref("%1"))
        else:
            other.label("%1", "dev:alice")
        if known_by == "config":
            home.configure(f"servers: ['tmux:{other.server}']")
        assert other.ask("%1", "selfid whoami dev:alice", tmux.daemon("%0")).out == other.ref("%1")


def test_an_unrelated_frozen_server_is_not_even_asked_once_the_pane_is_proven(tmux, home):
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(str(home.path / "silent.sock"))
        silent.listen()
        silent.setblocking(False)
        home.configure(f"{{servers: ['tmux:{home.path}/silent.sock'], deadline: 1}}")
        assert tmux.ask("%1", "selfid claim dev:alice").out == tmux.ref("%1")
        with pytest.raises(BlockingIOError):
            silent.accept()
        assert tmux.ask("%1", "selfid whoami dev:alice", tmux.daemon("%0")).out == tmux.ref("%1")


def test_a_frozen_server_that_only_the_variable_names_is_not_waited_for_and_is_left_no_client(tmux, home):
    home.configure("deadline: 600")
    with TmuxStage(home, "other") as other:
        stale = f"TMUX={other.server},{other.server_pid()},0 {{}}"
        with other.frozen():
            assert tmux.ask("%1", "selfid claim dev:alice", stale).out == tmux.ref("%1")
            commands = [each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"])]
        assert not any("list-panes" in words and other.server in words for words in commands)


@pytest.mark.parametrize("command", ["whoami", "whoami --json", "claim dev:alice", "env"])
def test_an_everyday_call_runs_tmux_once(tmux, home, command):
    tmux.ask("%1", "selfid claim dev:alice")
    counter = home.path / "counting/tmux"
    counter.parent.mkdir()
    counter.write_text(f'#!/bin/sh\necho >>~/calls\nexec {shutil.which("tmux", path=home.env["PATH"])} "$@"\n')
    counter.chmod(0o755)
    assert tmux.ask("%1", f"PATH={counter.parent}:$PATH selfid {command}").code == 0
    assert (home.path / "calls").read_text() == "\n"


def test_a_hung_server_is_unknown(tmux, home):
    home.configure("deadline: 0.3")
    command, outcome = home.job(f"touch up; until [ -e go ]; do sleep .02; done; {ASK}")
    tmux.type("%1", command)
    eventually((home.path / "up").exists, "the caller")
    with tmux.frozen():
        (home.path / "go").touch()
        assert (outcome().code, outcome().json["reason"], outcome().err.count("\n")) == (4, "timeout", 0)


def test_without_tmux_on_the_path_the_servers_own_program_serves(tmux):
    selfid = f"PATH=/nowhere {shutil.which('selfid', path=os.path.dirname(sys.executable))}"
    assert tmux.ask("%1", f"{selfid} claim dev:alice") == (0, tmux.ref("%1"), "")
    assert tmux.ask("%1", f"{selfid} exec -- {shutil.which('printenv')} TMUX_PANE").out == "%1"
    tmux.label("%1", "")
    assert tmux.ask("%0", f"{selfid} repair && {selfid} status --check").code == 0


@pytest.mark.parametrize("name", [".tmux-wrapped", "tmux-3.5a", "mux"])
def test_tmux_is_known_under_any_name_from_inside_and_from_outside(home, name):
    program = home.path / "elsewhere" / name
    program.parent.mkdir()
    real = os.path.realpath(shutil.which("tmux", path=home.env["PATH"]))
    shutil.copy(real, program)
    command, outcome = home.job("selfid whoami")
    libraries = {"LD_LIBRARY_PATH": f"{os.path.dirname(real)}/../lib"}
    line = f"{command} & python -c 'input()'; :"  # macOS would hide the variables of a pane with only a shell and cat
    home.run(program, "-S", home.path / "own.sock", "-f", os.devnull, "new", "-d", line, **libraries)
    assert outcome().out == f"tmux:{home.path}/own.sock:%0"
    assert home.selfid("label", "dev:alice", "--pane", "%0").out == outcome().out


def test_tmate_is_named_and_not_taken_for_tmux(home):
    if not shutil.which("tmate"):
        pytest.skip("tmate is not installed")
    (home.path / "tmate.conf").write_text("set -g tmate-server-host ''")  # so that it calls nobody
    command, outcome = home.job("selfid whoami")
    home.run("tmate", "-S", home.path / "tmate.sock", "-f", home.path / "tmate.conf", "new", "-d", f"{command}; cat")
    assert outcome().out.startswith("plain:tmate:")


def test_a_client_that_the_server_rejects_is_replaced_by_the_servers_own(tmux, home):
    old = home.path / "old/tmux"
    old.parent.mkdir()
    old.write_text("#!/bin/sh\necho 'server exited unexpectedly' >&2; exit 1")
    old.chmod(0o755)
    assert tmux.ask("%1", f"PATH={old.parent}:$PATH selfid whoami").out == tmux.ref("%1")


def test_a_server_whose_socket_was_taken_over_is_not_confused_with_its_successor(tmux, home):
    command, outcome = home.job("touch up; until [ -e go ]; do sleep .02; done; selfid whoami")
    tmux.type("%1", command)
    eventually((home.path / "up").exists, "the caller")
    os.unlink(tmux.server)
    tmux.start()
    (home.path / "go").touch()
    assert outcome()[:2] == (4, "")


def test_three_seats_under_one_codex_daemon_are_told_apart_by_their_sessions(tmux):
    seats = [Codex(tmux, pane) for pane in tmux.panes]
    assert [seat.run("echo $TMUX_PANE").out for seat in seats] == ["%0"] * 3
    answers = [seat.run(ASK).json for seat in seats]
    assert [(answer["pane"]["id"], answer["route"]) for answer in answers] == [(p, "session") for p in tmux.panes]


def test_a_thread_id_in_a_title_overrules_a_label(tmux):
    _, second = Codex(tmux, "%0"), Codex(tmux, "%1")
    tmux.label("%0", "dev:alice")
    assert second.run("selfid whoami dev:alice").out == tmux.ref("%1")


def test_the_title_of_a_killed_client_proves_nothing(tmux):
    _, second = Codex(tmux, "%0"), Codex(tmux, "%1")
    tmux.label("%1", "dev:alice")
    second.kill()
    assert second.run("selfid whoami dev:alice").code == 4


def test_a_session_in_two_panes_is_ambiguous(tmux):
    first = Codex(tmux, "%0")
    assert Codex(tmux, "%1", first.session).run("selfid whoami").code == 5


def test_a_session_can_be_named_from_outside(tmux, home):
    for agent in Codex(tmux, "%0"), Claude(tmux, "%1"):
        assert home.selfid("whoami", "--session", agent.session).out == tmux.ref(agent.pane)


def test_claude_code_under_another_name_is_known_by_its_registry_row(tmux):
    class Renamed(Claude):
        file_name = "assistant"

    assert Renamed(tmux, "%1").run(ASK).json["session"]["kind"] == "foreground"
    assert tmux.ask("%0", f"CLAUDE_PID=$$ {ASK}").json["session"] is None


def test_explain_shows_each_route_and_its_fate(tmux):
    tmux.label("%0", "dev:alice")
    lines = tmux.ask("%1", "TMUX_PANE=%2 selfid whoami dev:alice --explain").out.splitlines()
    assert [line.split()[:2] for line in lines[1:]] == [["label", "vetoed"], ["process", "won"], ["session", "silent"]]
    assert [lines[0], tmux.ref("%0") in lines[1], tmux.ref("%2") in lines[2]] == [tmux.ref("%1"), True, True]


def test_whoami_writes_nothing(tmux, home):
    tmux.ask("%1", f"{ASK} dev:alice")
    assert (tmux.label_of("%1"), (home.path / ".local").exists()) == ("", False)


def test_the_library_gives_the_same_answer_as_typed_values(tmux):
    program = (
        "import selfid; c = selfid.claim('dev:alice'); a = selfid.whoami(); print(a.pane, a.seat, c.pane == a.pane)"
    )
    assert tmux.ask("%1", f'python -c "{program}"').out == f"{tmux.ref('%1')} dev:alice True"


def test_the_plain_command_imports_no_heavy_library(tmux):
    imported = tmux.ask("%1", "PYTHONPROFILEIMPORTTIME=1 selfid whoami").err
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "psutil" in modules
    assert not modules & {"typer", "rich", "yaml", "sqlite3", "json", "dataclasses", "websocket"}
