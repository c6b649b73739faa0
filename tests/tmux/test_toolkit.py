"""env, exec, spawn and send."""

import json
import shlex

import pytest

from tests.stages.base import PROJECT, eventually
from tests.stages.cast import Claude, Codex
from tests.stages.tmux import TmuxStage

SEND, SPAWN = PROJECT / "shell/send.sh", PROJECT / "shell/spawn.sh"
SHOW = "sh -c 'echo ${TMUX_PANE-unset} ${HERDR_PANE_ID-unset}'"


def test_env_and_exec_correct_the_variables(tmux):
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    assert seat.run(f"HERDR_PANE_ID=w1:p1 selfid exec -- {SHOW}").out == "%1 unset"
    assert seat.run('eval "$(selfid env)"; tmux display -p -t "$TMUX_PANE" "#{pane_id}"').out == "%1"


def test_env_and_exec_remove_the_variables_where_the_pane_is_unknown(tmux):
    daemon = tmux.daemon("%0")
    assert tmux.ask("%1", f"selfid exec -- {SHOW}", daemon).out == "unset unset"
    assert tmux.ask("%1", f'eval "$(selfid env)"; {SHOW}', daemon).out == "unset unset"


def test_exec_passes_stdin_signals_and_the_exit_status_through(tmux, home):
    assert home.selfid("exec", "--", "sh", "-c", "cat; exit 42", stdin="in")[:2] == (42, "in")
    assert tmux.ask("%1", "selfid exec -- sh -c 'kill -TERM $$'").code == 128 + 15
    assert tmux.ask("%1", "selfid exec -- sh -c 'yes | head -1'") == (0, "y", "")
    assert home.selfid("exec", "--", "no-such-program").code == 127


def test_exec_takes_a_hooks_session_from_its_payload_and_replays_it(tmux):
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    outcome = seat.hook(command="selfid exec --hook -- sh -c 'echo $TMUX_PANE; cat'", bulk="x" * 10_000_000)
    pane, payload = outcome.out.split("\n")
    assert (pane, len(json.loads(payload)["bulk"])) == ("%1", 10_000_000)


def test_spawn_places_the_seat_before_the_command_starts(tmux, home):
    _, spawner = Codex(tmux, "%0"), Codex(tmux, "%1")
    looks = 'tmux show -pv -t $TMUX_PANE @selfid_label; selfid where dev:new; printf "%s\\n" "$@"'
    probe = f"({looks}) >seen.new; mv seen.new seen; cat"
    outcome = spawner.run(f"{SPAWN} dev:new -- sh -c {shlex.quote(probe)} sh 'a b' '#{{x}}' ';' --json")
    assert outcome == (0, tmux.ref("%3"), "")
    eventually((home.path / "seen").exists, "the command")
    assert (home.path / "seen").read_text().splitlines() == ["dev:new", tmux.ref("%3"), "a b", "#{x}", ";", "--json"]
    assert [tmux.label_of(pane) for pane in tmux.panes] == ["", "", ""]
    assert tmux.tmux("list-panes", "-t", "%1", "-F", "#{pane_id}#{pane_active}").split() == ["%11", "%30"]


def test_spawn_needs_a_pane_or_a_server(tmux, home):
    assert home.selfid("spawn", "dev:new", "--", "cat").code == 3
    with TmuxStage(home, "other") as other:
        assert home.selfid("spawn", "dev:new", "--server", other.server, "--", "cat").out == other.ref("%3")


def test_spawn_opens_a_window_when_there_is_no_room_to_split(tmux):
    tmux.tmux("resize-window", "-t", "%1", "-y", "2")
    assert tmux.ask("%1", "selfid spawn dev:new -- cat").out == tmux.ref("%3")


@pytest.mark.parametrize(
    ("arguments", "code"), [("dev:new -- no-such-program", 1), ("dev:new -- ./not-a-program", 1), ("dev:old -- cat", 6)]
)
def test_a_failed_spawn_leaves_nothing_behind(tmux, home, arguments, code):
    (home.path / "not-a-program").write_bytes(b"\0")
    (home.path / "not-a-program").chmod(0o755)
    home.selfid("label", "dev:old", "--pane", "%0")
    outcome = tmux.ask("%1", f"selfid spawn {arguments}")
    assert (outcome.code, outcome.err.count("\n")) == (code, 0)
    eventually(lambda: tmux.live_panes() == tmux.panes, "the new pane to close")
    assert [row["seat"] for row in home.selfid("status", "--json").json["seats"]] == ["dev:old"]


@pytest.fixture
def bob(tmux):
    agent = Claude(tmux, "%0")
    agent.run("selfid claim dev:bob")
    return agent


def test_send_claims_the_senders_pane_and_pastes_without_enter(tmux, bob):
    assert tmux.ask("%1", f"printf 'one\\ntwo\\n' | {SEND} dev alice bob -") == (0, tmux.ref("%0"), "")
    assert eventually(lambda: bob.typed, "the message") == b"\x1b[200~[dev:alice] one\ntwo \x1b[201~"
    assert tmux.label_of("%1") == "dev:alice"


def test_control_characters_cannot_end_the_paste_even_in_copy_mode(tmux, home, bob):
    tmux.tmux("copy-mode", "-t", "%0")
    home.selfid("send", "dev", "alice", "bob", "--help\x1b[201~\x9b201~\x03\r!id")
    typed = eventually(lambda: bob.typed, "the message").decode()
    assert typed == "\x1b[200~[dev:alice] --help␛[201~\ufffd201~␃\n!id \x1b[201~"


@pytest.mark.parametrize("shell", ["bash --norc", "dash"])
def test_nothing_runs_in_a_shell_even_with_submit(tmux, home, shell):
    pane = home.selfid("spawn", "dev:bob", "--server", tmux.server, "--", *shell.split()).out.rpartition(":")[2]
    outcome = home.selfid("send", "dev", "alice", "bob", "; touch ran\ntouch ran\r\nlast", "--submit")
    eventually(lambda: "last" in tmux.screen(pane), "the message")
    assert (outcome.code, "not submitted" in outcome.err, (home.path / "ran").exists()) == (1, True, False)


def test_submit_presses_enter_once_after_the_text_has_arrived(tmux, bob):
    assert tmux.ask("%1", f"{SEND} --submit dev alice bob hello").code == 0
    eventually(lambda: bob.typed.endswith(b"\r"), "Enter")
    assert bob.typed == b"\x1b[200~[dev:alice] hello \x1b[201~\r"


def test_submit_never_answers_a_dialog(tmux, home, bob):
    tmux.ask("%1", f"{SEND} dev alice bob Yes")
    eventually(lambda: "[dev:alice] Yes" in tmux.screen("%0"), "the first message")
    (home.path / "dialog").touch()
    assert tmux.ask("%1", f"{SEND} dev alice bob Yes --submit").code == 1
    assert b"\r" not in bob.typed


def test_nothing_is_pasted_once_the_recipient_has_gone(tmux, bob):
    bob.kill()
    assert tmux.ask("%1", f"{SEND} dev alice bob hello").code == 3
    assert "hello" not in tmux.screen("%0")


def test_a_refused_claim_is_a_warning_and_the_message_still_goes(tmux, bob):
    tmux.ask("%1", "selfid claim dev:carol")
    outcome = tmux.ask("%1", f"{SEND} dev alice bob hello")
    assert (outcome.code, "warning" in outcome.err, tmux.label_of("%1")) == (0, True, "dev:carol")
    assert b"hello" in eventually(lambda: bob.typed, "the message")


def test_a_sender_gets_the_message_and_the_corrected_variables(tmux, home):
    home.configure("""sender: [sh, -c, 'printf "%s|" "$TMUX_PANE" "$@"; exit 9', sh]""")
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    assert seat.run(f"{SEND} dev alice bob '$(id) -x'")[:2] == (9, "%1|dev|alice|bob|$(id) -x|")
    assert seat.run(f"{SEND} dev carol bob hi").out == "%1|dev|carol|bob|hi|"


@pytest.mark.parametrize("message", ["", "x" * 65_537], ids=["empty", "too long"])
def test_an_empty_or_oversized_message_is_refused(home, bob, message):
    outcome = home.selfid("send", "dev", "alice", "bob", "-", stdin=message)
    assert (outcome.code, outcome.err.count("\n"), bob.typed) == (2, 0, b"")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("selfid send dev alice bob - <&-", "is empty"),
        ("mkdir x; cd x; rmdir ../x; selfid spawn a:b -- cat", "removed"),
    ],
)
def test_a_closed_stdin_or_a_removed_directory_gets_one_line(tmux, line, cause):
    outcome = tmux.ask("%1", line)
    assert (cause in outcome.err, outcome.err.count("\n"), tmux.live_panes()) == (True, 0, tmux.panes)


def test_no_other_command_writes_to_a_panes_input(tmux, home, bob):
    seat = Codex(tmux, "%1")
    lines = ["whoami", "claim dev:alice", "where dev:bob", "env", "exec -- true", "status", "repair", "sessions"]
    lines += ["doctor", "hosts", "label dev:carol --pane %2", "spawn dev:new -- cat", "install codex", "release"]
    assert [line for line in lines if seat.run(f"selfid {line}").code] == []
    seat.hook()
    assert (seat.typed, bob.typed, tmux.screen("%2").count("\n")) == (b"", b"", 0)


def test_the_demo_is_right_and_cleans_up(home):
    rows = home.selfid("demo", "--json").json["seats"]
    assert [(row["environment"], row["selfid"], row["truth"]) for row in rows] == [
        ("%0", p, p) for p in ("%0", "%1", "%2")
    ]
    assert [path.name for path in home.path.iterdir()] == ["bin"]
