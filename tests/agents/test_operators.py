"""`status`, `repair`, `sessions` and `doctor` among real sessions."""

from contextlib import suppress

import psutil
import pytest

from tests.agents.observe import assert_seated, operate, rows, seats_of
from tests.stages.base import eventually

pytestmark = pytest.mark.agents


def runs_in(home, pid):
    """Tests that run beside this one have sessions too."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).environ().get("HOME") == str(home.path)
    return False


def misreport(stage, pane, thread):
    if stage.terminal == "herdr":
        stage.report(pane, "codex", thread)
    else:
        stage.tmux("set", "-p", "-t", pane, "@selfid_session", thread)
    assert stage.session_of(pane) == thread


class TestOnEitherMultiplexer:
    @pytest.fixture(params=["tmux", pytest.param("herdr", marks=pytest.mark.herdr)])
    def stage(self, request):
        return request.getfixturevalue(request.param)

    def test_status_tells_the_staged_table_and_one_repair_mends_it(self, stage, codex):
        a, b, c = stage.panes
        closed = stage.add_pane()
        codex.start(closed)
        thread = codex.run(closed, "selfid claim team:co1 --json").json["session"]["id"]
        codex.wait_named()
        codex.quit(closed)
        assert stage.ask(closed, "codex app-server daemon stop").code == 0
        stage.close(closed)
        codex.start(a, f"resume {thread}")
        codex.start(b)
        codex.start(c)
        claims = {a: "true", b: "selfid claim team:co2", c: "selfid claim team:co3"}
        tell = f"echo ${stage.pane_variable} $CODEX_SESSION_ID"
        told = codex.run_each({pane: f"{claim} >&2; {tell}" for pane, claim in claims.items()})
        assert {outcome.out.split()[0] for outcome in told.values()} == {a}
        threads = {pane: outcome.out.split()[1] for pane, outcome in told.items()}
        codex.wait_named()
        stage.label(a, ".dotteam:alice")
        misreport(stage, a, threads[c])
        requests = len(codex.model.requests)

        table = rows(stage.home)
        assert {seat: (row["verdict"], row["recorded"]["id"], row["actual"]["id"]) for seat, row in table.items()} == {
            "team:co1": ("stale", closed, a),
            "team:co2": ("ok", b, b),
            "team:co3": ("ok", c, c),
        }
        stale = table["team:co1"]
        assert (stale["label"], stale["believed_session"]) == (".dotteam:alice", threads[c])
        assert stale["actual_session"] == thread
        assert stage.home.selfid("status", "--check").code == 7

        changes = operate(stage.home, "repair", "--json").json["changes"]

        assert [(change["action"], change["seat"]) for change in changes] == [
            (action, "team:co1") for action in ("label", "record", "report")
        ], changes
        assert_seated(stage, seats_of(stage), threads)
        assert operate(stage.home, "repair", "--json").json["changes"] == []
        assert stage.home.selfid("status", "--check").code == 0
        assert len(codex.model.requests) == requests


def test_sessions_and_doctor_show_every_kind_and_start_nothing(stage, codex, claude):
    hosted, foreground, launcher = stage.panes
    embedded, headless = stage.add_pane(), stage.add_pane()
    home, tell = stage.home, "echo $CLAUDE_CODE_SESSION_ID"
    codex.start(hosted)
    thread = codex.session(hosted)
    codex.wait_named()
    codex.start(embedded, "--no-daemon")
    claude.start(foreground)
    expected = [
        ("codex", "daemon-hosted", hosted, thread),
        ("codex", "foreground", embedded, codex.session(embedded)),
        ("claude", "foreground", foreground, claude.session(foreground)),
        ("claude", "background", None, claude.run_in_background(launcher, tell).out),
        ("claude", "hidden", None, claude.run_hidden(launcher, tell).out),
    ]
    # These two end with their turn, so their tool calls wait.
    for kind, pane in ("headless", headless), ("nested", foreground):
        told = home.path / f"{kind}.id"
        errand = claude.errand(f"{tell} >{told}.new; mv {told}.new {told}; until false; do sleep 1; done")
        launch = f"claude -p {errand.prompt} </dev/null"
        if kind == "nested":
            claude.enter(pane, claude.errand(launch).prompt)
        else:
            stage.type(pane, f"cd {claude.workspace}; {launch}")
        eventually(told.exists, f"the {kind} session", seconds=60)
        expected.append(("claude", kind, pane, told.read_text().strip()))

    def listed():
        return [each for each in operate(home, "sessions", "--json").json["sessions"] if runs_in(home, each["pid"])]

    def summary(sessions):
        told = ((each["agent"], each["kind"], each["pane"] and each["pane"]["id"], each["id"]) for each in sessions)
        return sorted(told, key=str)

    sessions = listed()
    assert summary(sessions) == sorted(expected, key=str)
    assert [(each["kind"], each["starter"]["name"]) for each in sessions if each["starter"]] == [
        ("hidden", "actors.py")
    ]
    requests = len(codex.model.requests), len(claude.model.requests)

    doctor = home.selfid("doctor", "--json")
    hosts = sorted(check["detail"] for check in doctor.json["checks"] if "leaks tmux:~" in check["detail"])
    assert [detail.split()[0] for detail in hosts] == ["claude", "codex"]
    assert f":{launcher} " in hosts[0]
    assert f":{hosted} " in hosts[1]
    assert "run `selfid install codex`" in doctor.out
    assert all(private not in doctor.out for private in (str(home.path), "errand_", "Topic_", "not-a-key"))

    payload = f'{{"session_id": "{thread}", "hook_event_name": "SessionStart"}}'
    for line in (
        f"label team:co1 --pane {hosted}",
        f"label team:alice --pane {foreground}",
        f"whoami --session {thread}",
        *("claim team:bob", "where team:co1", "env", "exec -- true", "status", "repair", "hosts", "init bash"),
        *("hook codex", "release team:bob"),
        *("install codex", "install claude", "uninstall codex", "uninstall claude"),
    ):
        outcome = stage.ask(launcher, f"echo '{payload}' | selfid {line}")
        assert outcome.code == 0, (line, outcome)
    assert summary(listed()) == summary(sessions)
    assert (len(codex.model.requests), len(claude.model.requests)) == requests
