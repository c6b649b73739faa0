"""`send` to what has no inbox: an agent's input box, a shell, and other programs."""

import os
import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cures.advice import advice_on, command_in
from tests.stages.base import eventually
from tests.stages.cast import Claude, Codex

# What tmux does from 3.7 on: without -S, a pasted escape byte becomes the two characters ^[.
ESCAPING_TMUX = """#!{python}
import subprocess, sys
words, data = sys.argv[1:], None
if "paste-buffer" in words:
    at, data = words.index("paste-buffer") + 1, sys.stdin.buffer.read()
    data = data if "S" in words[at] else data.replace(b"\\x1b", b"^[")
    words[at] = words[at].replace("S", "") + ("S" if {knows_the_flag} else "")
sys.exit(subprocess.run([{tmux!r}, *words], input=data).returncode)
"""


@pytest.fixture(params=[Claude, Codex])
def bob(request, tmux):
    agent = request.param(tmux, "%0")
    agent.run("selfid claim dev:bob")
    return agent


def send(home, message, *options):
    return home.selfid("send", "dev:bob", "-", "--json", *options, stdin=message)


def spawn_bob(tmux, *command):
    return tmux.home.selfid("spawn", "dev:bob", "--server", tmux.server, "--field", "pane.id", "--", *command).out


def test_submit_presses_enter_once_after_the_text_has_arrived(home, bob):
    assert send(home, "hello", "--submit").json["submitted"]
    assert bob.typed == b"\x1b[200~[operator] hello \x1b[201~\r"


def test_a_message_that_is_left_in_the_box_is_said_to_wait_there(home, bob):
    sent = home.selfid("send", "dev:bob", "hello")
    assert (sent.code, "waits in dev:bob's input box" in sent.err, bob.typed.endswith(b"\r")) == (0, True, False)


def test_control_characters_cannot_end_the_paste_even_in_copy_mode(tmux, home, bob):
    tmux.tmux("copy-mode", "-t", "%0")
    message = "--help\x1b[201~\x9b201~\x03\r!id"
    if tmux.tmux("display", "-p", "#{version}").startswith("3.1"):  # which shows a stale screen meanwhile
        assert ("copy mode" in send(home, message).err, bob.typed) == (True, b"")
        tmux.tmux("send-keys", "-t", "%0", "q")
    assert send(home, message).code == 0
    assert bob.typed.decode() == "\x1b[200~[operator] --help␛[201~\ufffd201~␃\n!id \x1b[201~"


def test_a_tmux_that_escapes_pastes_gives_the_text_alone(tmux, home, bob):
    real = os.path.realpath(shutil.which("tmux", path=home.env["PATH"]))
    knows_the_flag = "-dprS" in tmux.tmux("list-commands")
    wrapper = home.path / "bin/tmux"
    wrapper.unlink(missing_ok=True)
    wrapper.write_text(ESCAPING_TMUX.format(python=sys.executable, tmux=real, knows_the_flag=knows_the_flag))
    wrapper.chmod(0o755)
    assert send(home, "hello").code == 0
    assert bob.typed == b"\x1b[200~[operator] hello \x1b[201~"


def test_a_draft_is_left_alone(tmux, home, bob):
    tmux.tmux("send-keys", "-t", "%0", "-l", "half a")
    eventually(lambda: "half a" in tmux.screen("%0"), "the draft")
    refused = send(home, "hello", "--submit")
    assert (refused.code, "submit or clear it" in advice_on("not_ready", refused), bob.typed) == (1, True, b"half a")
    tmux.type("%0", "")
    eventually(lambda: "half a" not in tmux.screen("%0"), "the draft to go")
    assert send(home, "hello").code == 0


def test_an_agent_between_two_views_is_waited_for(tmux, home, bob):
    with open(tmux.tmux("display", "-p", "-t", "%0", "#{pane_tty}"), "w") as tty:
        tty.write("\x1b[H\x1b[2Jloading")
    eventually(lambda: "loading" in tmux.screen("%0"), "the box to go")
    refused = send(home, "hello", "--submit")
    assert (advice_on("not_ready", refused), bob.typed) == ("return to that, then send again", b"")

    redraw = threading.Timer(1, tmux.type, ["%0", ""])
    redraw.start()
    assert send(home, "hello", "--submit").code == 0
    redraw.join()


def test_a_paste_that_does_not_show_is_a_failure_and_gets_no_enter(home, bob):
    home.configure("deadline: 0.5")
    (home.path / "dialog").touch()
    lost = send(home, "Yes", "--submit")
    assert (lost.code, lost.json["reason"], b"\r" in bob.typed) == (1, "unconfirmed", False)


def test_senders_at_once_take_turns(home, bob):
    with ThreadPoolExecutor() as pool:
        assert {sent.code for sent in pool.map(lambda n: send(home, f"n{n}", "--submit"), range(4))} == {0}
    expected = [f"\x1b[200~[operator] n{number} \x1b[201~".encode() for number in range(4)]
    assert sorted(bob.typed.split(b"\r")) == [b"", *expected]


def test_a_suspended_or_ended_agent_is_refused(tmux, home, bob):
    os.kill(bob.pid, signal.SIGSTOP)
    eventually(lambda: "Stopped" in tmux.screen("%0"), "the shell")
    assert "type `fg`" in send(home, "hello", "--paste").err
    bob.kill()
    assert send(home, "hello").code == 3
    assert "hello" not in tmux.screen("%0")


@pytest.mark.parametrize("shell", ["bash --norc", "dash", "zsh -f"])
def test_a_shell_is_shown_the_message_and_never_given_it(tmux, home, shell):
    pane = spawn_bob(tmux, *shell.split())
    tmux.ask(pane, "true")
    assert send(home, "; touch ran\ntouch ran\r\nlast", "--paste").json["via"] == "screen"
    submitted = send(home, "; touch ran", "--submit")
    assert (submitted.code, advice_on("not_submitted", submitted)) == (1, "leave --submit out")
    assert send(home, "; touch ran").code == 0
    assert tmux.ask(pane, "echo next").out == "next"
    assert ("last" in tmux.screen(pane).split(), (home.path / "ran").exists()) == (True, False)


@pytest.mark.parametrize("before", [":", "stty -echo"], ids=["cat", "password prompt"])
def test_a_program_that_reads_lines_is_shown_all_and_reads_none(tmux, home, before):
    pane = spawn_bob(tmux, "sh", "-c", f"{before}; exec cat >read")
    eventually((home.path / "read").exists, "the program")
    assert send(home, "x" * 6_013 + "end").json["via"] == "screen"
    tmux.type(pane, "mine")
    assert eventually((home.path / "read").read_text, "the line") == "mine\n"
    assert "x" * 6_013 + "end" in tmux.tmux("capture-pane", "-pJ", "-S-", "-t", pane)


def test_a_tty_whose_output_is_paused_is_not_said_to_have_shown_it(tmux, home):
    home.configure("deadline: 1")
    pane = spawn_bob(tmux, "cat")
    tmux.tmux("send-keys", "-t", pane, "C-s")
    assert "Ctrl-Q" in advice_on("unconfirmed", send(home, "x" * 60_000))
    tmux.tmux("send-keys", "-t", pane, "C-q")
    assert send(home, "hello").code == 0


def test_a_full_screen_program_gets_a_message_only_with_paste(tmux, home):
    pane = spawn_bob(tmux, "sh", "-c", "stty raw -echo; exec cat >read")
    eventually((home.path / "read").exists, "the program")
    refused = send(home, "one\ntwo")
    assert (refused.code, "--paste" in refused.err) == (1, True)
    tmux.tmux("select-pane", "-d", "-t", pane)
    assert tmux.ask("%0", command_in(advice_on("busy", send(home, "one\ntwo", "--paste")))).code == 0
    assert send(home, "one\ntwo", "--paste").json["via"] == "keyboard"
    assert eventually((home.path / "read").read_text, "the paste") == "[operator] one␊two"
