"""env, exec and spawn."""

import json
import shlex

import pytest

from tests.stages.base import PROJECT, eventually
from tests.stages.cast import Claude, Codex
from tests.stages.tmux import TmuxStage

SPAWN = PROJECT / "shell/spawn.sh"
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


def test_spawn_from_outside_opens_its_pane_on_the_named_server(tmux, home):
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
