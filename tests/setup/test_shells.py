"""`selfid init` and the files of shell/, in real shells."""

import shlex

import pytest

from selfid.commands.init import assignments
from tests.stages.base import PROJECT, eventually
from tests.stages.cast import Claude

POSIX = 'set -eu; eval "$(selfid init {})"'
# How each shell is run, loads selfid, and names the last status.
SHELLS = {
    "bash": ("bash --norc", POSIX.format("bash"), "$?"),
    "zsh": ("zsh -f", POSIX.format("zsh"), "$?"),
    "dash": ("dash", POSIX.format("sh"), "$?"),
    "sourced": ("dash", 'set -eu; . "$(selfid init --dir)/selfid.sh"', "$?"),
    "fish": ("fish --no-config", "selfid init fish | source", "$status"),
}
each_shell = pytest.mark.parametrize("shell", SHELLS)


def in_shell(shell, *lines):
    program, load, status = SHELLS[shell]
    return f"{program} -c " + shlex.quote("\n".join([load, *lines]).replace("$?", status))


@each_shell
def test_loading_is_silent_and_can_be_repeated(home, shell):
    assert home.run("sh", "-c", in_shell(shell, SHELLS[shell][1])) == (0, "", "")


@each_shell
def test_the_functions_forward_their_words_and_keep_the_status(tmux, shell):
    lines = (
        "selfid_claim 't:a *'",
        "selfid_whoami",
        "selfid_spawn t:b -- cat",
        "selfid_send t 'a *' b 'two  words'",
        "selfid_where t:nobody || echo $?",
        "selfid_claim t:b || echo $?",
    )
    ran = tmux.ask("%0", in_shell(shell, *lines))
    assert (ran.code, ran.out.split()) == (0, [*map(tmux.ref, ("%0", "%0", "%3", "%3")), "3", "6"])
    assert eventually(lambda: "[t:a *] two  words" in tmux.screen("%3"), "the message")


@each_shell
def test_selfid_env_corrects_the_shells_own_variables(tmux, shell):
    ran = tmux.ask("%1", "TMUX_PANE=%0 " + in_shell(shell, "selfid_env", "echo $?", "printenv TMUX_PANE"))
    assert ran == (0, "0\n%1", "")


@each_shell
def test_selfid_env_removes_them_where_there_is_no_pane(home, tmux, shell):
    ran = tmux.ask("%1", in_shell(shell, "selfid_env", "printenv TMUX_PANE TMUX || echo gone"), tmux.daemon("%0"))
    assert (ran.code, ran.out) == (0, "gone")


@each_shell
@pytest.mark.parametrize("word", ["nocolon", "--help"])
def test_a_failed_selfid_env_keeps_its_status_and_runs_nothing(home, shell, word):
    ran = home.run("sh", "-c", in_shell(shell, f"selfid_env {word} || echo $?"))
    assert (ran.out, len(ran.err.splitlines())) == ("2", 1)


@pytest.mark.parametrize("shell", ["bash", "zsh", "dash", "fish"])
def test_any_value_survives_an_assignment(home, shell):
    value = "a'b\"c\\'\\\\ $(d) `e` (f) {g,h} *\n!é"
    text = assignments({"KEPT": value, "DROPPED": None}, "sh" if shell == "dash" else shell)
    assert home.run(*SHELLS[shell][0].split(), "-c", f"{text}printenv KEPT DROPPED", DROPPED="1").out == value


@pytest.mark.parametrize(("shell", "name"), [("bash", "bash"), ("zsh", "zsh"), ("fish", "fish"), ("dash", "sh")])
def test_the_running_shell_is_detected_whatever_the_login_shell(home, shell, name):
    detected = home.run(*SHELLS[shell][0].split(), "-c", "selfid init | cat; true", SHELL="/bin/tcsh")
    assert detected == home.selfid("init", name)


def test_an_unknown_shell_is_a_usage_error(home):
    refused = home.selfid("init", "tcsh")
    assert (refused.code, refused.out, refused.err.rpartition("; ")[2]) == (2, "", "use one of bash, zsh, fish, sh")


@pytest.mark.parametrize(
    ("shell", "load"),
    [
        ("bash", 'set -u; eval "$(selfid init)"'),
        ("zsh", 'set -u; autoload -U compinit; compinit -u -D; eval "$(selfid init)"'),
        ("fish", "selfid init | source"),
    ],
)
def test_tab_completes_commands_and_options(home, tmux, shell, load):
    # An empty folder of generated completions keeps fish from reading every manual page.
    (home.path / ".local/share/fish/generated_completions").mkdir(parents=True)
    tmux.type("%0", f"exec {SHELLS[shell][0]}")
    tmux.type("%0", f"{load}; touch ~/loaded")
    eventually((home.path / "loaded").exists, "the shell")
    for typed, completed in (("selfid whoa", "selfid whoami"), ("--expl", "selfid whoami --explain")):
        tmux.tmux("send-keys", "-t", "%0", "--", typed, "Tab")
        assert eventually(lambda completed=completed: completed in tmux.screen("%0"), completed)


def test_the_scripts_forward_words_stdin_and_status(tmux):
    agent = Claude(tmux, "%1")
    assert agent.run("selfid claim t:b").code == 0
    assert tmux.ask("%0", f"echo 'from  stdin' | {PROJECT}/shell/send.sh t a b -").out == tmux.ref("%1")
    eventually(lambda: b"[t:a] from  stdin" in agent.typed, "the message")
    assert tmux.ask("%0", f"{PROJECT}/shell/send.sh t a nobody hi").code == 3
    assert tmux.ask("%0", f"{PROJECT}/shell/spawn.sh t:c -- cat").out == tmux.ref("%3")
    assert tmux.ask("%0", f"{PROJECT}/shell/spawn.sh t:c -- cat").code == 6
