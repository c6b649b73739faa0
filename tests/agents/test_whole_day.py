"""A team of real agents is spawned, loses its server, and is resumed."""

import json
import os
import signal

import pytest
import tomlkit

from tests.agents.observe import operate
from tests.agents.rigs.base import happens
from tests.stages.base import eventually, is_running
from tests.stages.herdr import REAL_HERDR

pytestmark = pytest.mark.agents


@pytest.fixture
def stage(request):
    return request.getfixturevalue(getattr(request, "param", "tmux"))


def trust(folders, codex, claude):
    config, state = codex.folder / "config.toml", claude.home.path / ".claude.json"
    settings, known = tomlkit.loads(config.read_text()), json.loads(state.read_text())
    for folder in folders:
        folder.mkdir()
        settings["projects"][str(folder)] = {"trust_level": "trusted"}
        known["projects"][str(folder)] = {"hasTrustDialogAccepted": True}
    config.write_text(tomlkit.dumps(settings))
    state.write_text(json.dumps(known))


def seats_in(home):
    return {row["seat"]: row for row in home.selfid("status", "--json").json["seats"]}


def pane_of(home, seat):
    return operate(home, "where", seat, "--field", "pane.id").out


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not is_running(pid), f"process {pid} to die")


def kill_the_server(stage):
    if stage.terminal == "herdr" and REAL_HERDR:  # by default it resumes, by itself, the sessions that it has saved
        config, saved = (stage.home.path / ".config/herdr" / name for name in ("config.toml", "session.json"))
        config.write_text(config.read_text().replace("resume_agents_on_restore = false", ""))
        eventually(lambda: saved.exists() and saved.read_text().count("herdr:c") == 6, "herdr to save")
    kill(stage.server_pid())


@pytest.mark.parametrize("stage", ["tmux", pytest.param("herdr", marks=pytest.mark.herdr)], indirect=True)
def test_six_seats_come_back_with_their_conversations(stage, home, codex, claude):
    rigs = {f"dev:{rig.program}{number}": rig for rig in (codex, claude) for number in (1, 2, 3)}
    folders = {seat: codex.workspace / seat.removeprefix("dev:") for seat in rigs}
    trust(folders.values(), codex, claude)
    for rig in (codex, claude):
        operate(home, "install", rig.program)
    codex.start(stage.panes[1])  # for its review of the hooks
    codex.quit(stage.panes[1])

    script = [f"selfid spawn {seat} --cwd {folders[seat]} -- {rig.program}" for seat, rig in rigs.items()]
    assert stage.ask(stage.panes[0], " &&\n".join([*script, "selfid status --check"]))[::2] == (0, "")
    sessions = {seat: row["actual_session"] for seat, row in seats_in(home).items()}
    for seat, rig in rigs.items():
        operate(home, "send", seat, f"before, to {seat}")
        eventually(lambda seat=seat, rig=rig: rig.model.times_told(sessions[seat], f"before, to {seat}"), "the message")
    eventually(lambda: {row["state"] for row in seats_in(home).values()} == {"idle"}, "the turns to end")

    kill_the_server(stage)
    resumed = operate(home, "resume", "--team", "dev", "--json").json["seats"]

    assert [each["notes"] for each in resumed] == [[]] * 6
    # herdr may be quicker with some.
    assert {each["outcome"] for each in resumed} <= {
        "resumed",
        *(["already live"] if stage.terminal == "herdr" else []),
    }
    operate(home, "status", "--check")
    for seat in rigs:
        operate(home, "send", seat, f"after, to {seat}")
    for seat, rig in rigs.items():
        eventually(lambda seat=seat, rig=rig: rig.model.times_told(sessions[seat], f"after, to {seat}"), "the message")
        assert rig.model.times_told(sessions[seat], f"before, to {seat}") == 1
        errand = rig.errand("pwd; selfid whoami --field seat")
        operate(home, "send", seat, errand.prompt)
        assert rig.outcome(pane_of(home, seat), errand).out.split() == [str(folders[seat]), seat]
    assert {seat: row["actual_session"] for seat, row in seats_in(home).items()} == sessions

    operate(home, "rename", "dev:claude1", "dev:reviewer")
    operate(home, "send", "dev:reviewer", "who are you?")
    eventually(lambda: "dev:reviewer" in json.dumps(claude.model.requests[-3:]), "the agent to be told its name")


def state_becomes(home, seat, state):
    return eventually(lambda: seats_in(home)[seat]["state"] == state, f"{seat} to be {state}")


def test_claude_code_with_no_hook_keeps_its_profile_and_its_narrowed_mode_and_shows_its_state(stage, home, make_claude):
    claude = make_claude(settings={"permissions": {"defaultMode": "acceptEdits", "disableAutoMode": "disable"}})
    profile, pane = claude.folder.rename(home.path / "profile"), stage.panes[0]
    (home.path / ".claude.json").rename(profile / ".claude.json")
    stage.type(pane, f"export CLAUDE_CONFIG_DIR={profile}")
    claude.start(pane, "--disallowedTools WebFetch --permission-mode acceptEdits")
    operate(home, "label", "dev:a", "--pane", pane)
    assert state_becomes(home, "dev:a", "idle")
    stage.tmux("send-keys", "-t", pane, "BTab")
    claude.wait(pane, lambda: "plan mode on" in stage.screen(pane), "plan mode")
    stage.tmux("send-keys", "-t", pane, "BTab")
    claude.wait(pane, lambda: "manual mode on" in stage.screen(pane), "manual mode")
    claude.enter(pane, claude.errand("sleep 60").prompt)
    assert state_becomes(home, "dev:a", "waiting")

    def approve():  # the dialog drops a key that comes just as it opens
        stage.type(pane, "")
        return happens(lambda: seats_in(home)["dev:a"]["state"] == "busy", seconds=3)

    claude.wait(pane, approve, "the approval")
    stage.tmux("send-keys", "-t", pane, "C-z")
    assert state_becomes(home, "dev:a", "suspended")

    operate(home, "close", "dev:a", "--yes")
    (resumed,) = operate(home, "resume", "dev:a", "--json").json["seats"]
    assert (resumed["outcome"], resumed["command"][1:3]) == ("resumed", ["--disallowedTools", "WebFetch"])
    pane = resumed["pane"]["id"]
    assert claude.wait(pane, lambda: "manual mode on" in stage.screen(pane), "its mode")


def test_codex_with_no_hook_keeps_its_sandbox_and_one_with_no_prompt_starts_anew(stage, home, codex):
    for seat, options in {"dev:used": [], "dev:unused": [], "dev:alone": ["--no-daemon"]}.items():
        where = ["--server", stage.server, "--cwd", codex.workspace]
        spawned = operate(home, "spawn", seat, *where, "--", "codex", "-s", "read-only", *options)
        codex.wait_ready(pane_of(home, seat))
        if "selfid repair" in spawned.err:  # on a loaded machine, spawn's wait can end first
            operate(home, "repair")
    assert state_becomes(home, "dev:used", "idle")
    codex.enter(pane_of(home, "dev:used"), codex.errand("sleep 2").prompt)
    assert state_becomes(home, "dev:used", "busy") and state_becomes(home, "dev:used", "idle")
    codex.run(pane_of(home, "dev:alone"), "true")
    assert state_becomes(home, "dev:alone", "idle")
    stage.stop()
    kill(json.loads((codex.folder / "app-server-daemon/daemon.pid").read_text())["pid"])  # as a power cut does

    resumed = operate(home, "resume", "--json").json["seats"]
    assert [each["outcome"] for each in resumed] == ["resumed", "started anew", "resumed"]
    for each in resumed:
        codex.wait_ready(pane := each["pane"]["id"])
        assert "Read-only file system" in codex.run(pane, "touch written").err
