"""`resume`, with a lookalike agent. tests/agents has the same on the real ones."""

import os
import shlex
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.stages.base import DETACHED, PROJECT, eventually
from tests.stages.herdr import write_program
from tests.stages.tmux import TmuxStage

STORE = ".local/state/selfid/store.db"


def test_a_team_comes_back_as_it_was_on_a_server_that_resume_starts(any_team, home):
    team, profile = any_team, str(home.path / "work")
    (home.path / "api").mkdir()
    command = ["claude", "--model", "opus", "--append-system-prompt", "SECRET", "SECRET prompt"]
    team.spawn("dev:a", "--cwd", "api", "--env", "TOKEN=SECRET", command=command, CLAUDE_CONFIG_DIR=profile)
    team.spawn("dev:b", ANTHROPIC_API_KEY="SECRET")
    team.spawn("ops:c")
    a, b, _ = team.starts
    team.stage.stop()
    assert b"SECRET" not in (home.path / STORE).read_bytes()
    assert "`selfid resume --team dev` brings back 2 gone seats" in home.selfid("status", "--team", "dev").out

    resumed = team.resume("--team", "dev", CLAUDE_CONFIG_DIR="/the/callers", ANTHROPIC_API_KEY="the caller's")
    new_a, new_b = sorted(team.starts[3:], key=lambda start: start["session"] != a["session"])
    assert (new_a["argv"], new_a["cwd"]) == (["--model", "opus", "--resume", a["session"]], a["cwd"])
    assert (new_b["argv"], new_b["cwd"]) == (["--resume", b["session"]], b["cwd"])
    accounts = [
        [start["env"].get(name) for name in ("CLAUDE_CONFIG_DIR", "ANTHROPIC_API_KEY")] for start in (new_a, new_b)
    ]
    assert accounts == [[profile, None], [None, "the caller's"]]
    prompt_note, token_note = resumed["dev:a"]["notes"]
    assert "--append-system-prompt" in prompt_note and "TOKEN" in token_note and resumed["dev:b"]["notes"] == []
    assert {each["pane"]["server"] for each in resumed.values()} == {team.stage.server}
    assert home.selfid("status", "--team", "dev", "--check").code == 0
    assert team.outcomes() == {"dev:a": "already live", "dev:b": "already live", "ops:c": "resumed"}
    assert len(team.starts) == 6


def test_an_agent_that_was_started_by_hand_is_recorded_when_it_takes_its_seat(team, home):
    session = team.start_by_hand("%1", "mkdir app; cd app; CLAUDE_CONFIG_DIR=~/work claude --tools Read")
    home.selfid("label", "dev:a", "--pane", "%1")
    home.selfid("repair")
    team.stage.close("%1")
    assert "`selfid resume dev:a` brings back dev:a" in home.selfid("repair").out
    assert "`selfid resume dev:a`" in home.selfid("status").out

    plan = home.selfid("resume", "--dry-run").out
    assert plan == f"dev:a: would resume in {home.path}/app: {home.path}/bin/claude --tools Read --resume {session}"
    assert (len(team.starts), team.status()) == (1, {})
    assert team.outcomes() == {"dev:a": "resumed"}
    assert team.starts[-1]["env"]["CLAUDE_CONFIG_DIR"] == str(home.path / "work")


def test_a_session_that_is_live_elsewhere_is_not_started_again(team, home):
    for seat in ("dev:a", "dev:b"):
        team.stage.close(team.spawn(seat))
    a, b = (start["session"] for start in team.starts)
    team.start_by_hand("%1", f"claude --resume {a}")
    team.start_by_hand("%2", "sleep 60 | " + DETACHED.format(f"claude --resume {b}"))  # in no pane
    assert team.outcomes("dev:b", "--dry-run", code=7) == {"dev:b": "not resumed"}
    assert team.outcomes("dev:a") == {"dev:a": "already live"}
    assert (home.selfid("where", "dev:a").out, len(team.starts)) == (team.stage.ref("%1"), 4)


def test_two_resumes_at_once_start_each_seat_once(team, home):
    for seat in ("dev:a", "dev:b"):
        team.spawn(seat)
    team.stage.stop()
    with ThreadPoolExecutor() as pool:
        assert [each.out for each in pool.map(home.selfid, ["resume"] * 2) if each.code] == []
    assert (len(team.starts), len(team.stage.live_panes()), home.selfid("status", "--check").code) == (4, 2, 0)


@pytest.mark.parametrize("moment", ["before the agent starts", "between two seats"])
def test_a_resume_that_is_killed_can_be_repeated(team, home, moment):
    for seat in ("dev:a", "dev:b"):
        team.stage.close(team.spawn(seat))
    team.stage.tmux("set-hook", "-g", "after-split-window", "run-shell 'sleep 1'")  # each gate waits that long
    team.stage.type("%0", "selfid resume & echo $! >~/pid")
    if moment == "before the agent starts":
        eventually(lambda: len(team.stage.live_panes()) > 3, "the first pane")
    else:
        eventually(lambda: len(team.starts) > 2, "the first agent")
    os.kill(int(eventually((home.path / "pid").read_text, "the pid")), signal.SIGKILL)
    assert set(team.outcomes().values()) <= {"resumed", "already live"}
    assert sorted(start["session"] for start in team.starts[2:]) == sorted(
        start["session"] for start in team.starts[:2]
    )
    assert home.selfid("status", "--check").code == 0


def test_a_failed_resume_says_so_and_can_be_repeated(team, home):
    team.stage.close(team.spawn("dev:a"))
    (home.path / "broken").touch()
    assert "ended at once" in team.resume(code=7)["dev:a"]["notes"][0]
    (home.path / "broken").unlink()
    assert team.outcomes() == {"dev:a": "resumed"}
    assert len({start["session"] for start in team.starts}) == 1


def test_what_cannot_come_back_is_named_and_does_not_stop_the_rest(team, home):
    (home.path / "api").mkdir()
    write_program(home.path / "bin/firejail", '#!/bin/sh\nexec "$@"\n')
    team.spawn("dev:shell", command=["cat"])
    team.spawn("dev:folder", "--cwd", "api")
    team.spawn("dev:limited", command=["claude", "--settings", '{"hooks": "SECRET"}'])
    team.spawn("dev:confined", command=["firejail", "claude"])
    (home.path / "unprompted").touch()
    team.spawn("dev:new")
    team.spawn("dev:released")
    home.selfid("repair")
    team.stage.stop()
    (home.path / "api").rmdir()
    home.selfid("repair")
    assert home.selfid("release", "dev:released").err == ""

    resumed = team.resume("--team", "dev", code=7)
    assert resumed.pop("dev:new")["outcome"] == "started anew"
    causes = {"shell": "no agent", "folder": "api is gone", "limited": "with --settings", "confined": "with firejail"}
    assert resumed.keys() == {f"dev:{name}" for name in causes}
    assert all(cause in resumed[f"dev:{name}"]["notes"][0] for name, cause in causes.items())
    cure = shlex.split(resumed["dev:limited"]["notes"][0].split("`")[1])
    assert home.selfid(*cure[1:]).code == 0
    assert team.starts[-1]["session"] == team.starts[1]["session"]


def test_it_goes_to_the_named_server_or_else_beside_the_caller(team, home):
    team.spawn("dev:a")
    team.spawn("dev:b")
    team.stage.stop()
    with TmuxStage(home, "other") as other:
        assert other.ask("%0", "selfid resume dev:a").out == f"dev:a: resumed in {other.ref('%3')}"
        new = str(home.path / "new.sock")
        assert team.resume("dev:b", "--server", new)["dev:b"]["pane"]["server"] == new


@pytest.mark.parametrize("words", [["dev:typo"], ["--team", "typo"]])
def test_an_unknown_name_is_no_success(home, words):
    assert home.selfid("resume", *words).code == 3
    assert home.selfid("resume") == (0, "no seat is gone; a closed one needs its name, or --team", "")


def test_a_seat_stays_resumable_however_much_history_follows(team, home):
    team.stage.close(team.spawn("dev:a"))
    home.selfid("repair")
    team.spawn("dev:b", command=["cat"])
    home.selfid("release", "dev:b")
    with closing(sqlite3.connect(home.path / STORE)) as store, store:
        store.execute("UPDATE history SET rowid = rowid + 20000 WHERE seat = 'dev:b'")
    home.selfid("label", "dev:c", "--pane", "%0")
    home.selfid("release", "dev:c")
    assert len(home.selfid("status", "dev:a", "--history", "--json").json["history"]) == 1
    assert team.outcomes() == {"dev:a": "resumed"}


def test_a_format_1_seat_is_resumed_where_its_conversation_can_be_found(team, home):
    session = team.start_by_hand("%1", "mkdir app; cd app; claude")
    team.stage.close("%1")
    (home.path / STORE).parent.mkdir(parents=True)
    shutil.copy(PROJECT / "tests/fixtures/store-format-1.db", home.path / STORE)
    with closing(sqlite3.connect(home.path / STORE)) as store, store:
        seats = [seat for (seat,) in store.execute("SELECT seat FROM placements ORDER BY seat")]
        store.execute("UPDATE placements SET terminal = 'tmux', server = ?, pane = '%9' || rowid", [team.stage.server])
        store.execute("UPDATE placements SET agent = 'claude', session = ? WHERE seat = ?", [session, seats[0]])
    resumed = team.resume("--server", team.stage.server, code=7)
    assert [resumed[seat]["outcome"] for seat in seats] == ["resumed", *["not resumed"] * (len(seats) - 1)]
    assert (team.starts[-1]["argv"], team.starts[-1]["cwd"]) == (["--resume", session], str(home.path / "app"))
