"""`rename`, `focus`, the pane borders and the completion of names."""

import re

import pytest

from selfid.cli.declarations import Argument
from selfid.cli.verbs import VERBS, declaration
from selfid.cli.verbs.complete import TAKE_A_SEAT
from tests.stages.base import eventually
from tests.stages.tmux import TmuxStage


def window_name(stage, pane):
    if stage.terminal == "tmux":
        return stage.tmux("display", "-p", "-t", pane, "#W")
    return stage.request("tab.get", tab_id=stage.record(pane)["tab_id"])["tab"]["label"]


def focused(stage):
    if stage.terminal == "tmux":
        return stage.tmux("display", "-p", "#{pane_id}")
    return stage.request("pane.current")["pane"]["pane_id"]


def history_of(home, seat):
    return home.selfid("status", seat, "--history", "--json").json["history"]


def test_a_renamed_seat_keeps_its_pane_its_history_and_its_conversation(any_team, home):
    team, pane = any_team, any_team.spawn("dev:a")
    before = history_of(home, "dev:a")
    assert home.selfid("rename", "dev:a", "ops:b") == (0, "", "")
    assert (team.stage.label_of(pane), window_name(team.stage, pane)) == ("ops:b", "ops:b")
    assert {seat: row["verdict"] for seat, row in team.status().items()} == {"ops:b": "ok"}
    *kept, last = history_of(home, "ops:b")
    assert [entry["written_at"] for entry in kept] == [entry["written_at"] for entry in before]
    assert (last["evidence"], history_of(home, "dev:a")) == ("renamed from dev:a", [])

    home.selfid("close", "ops:b", "--yes")
    assert home.selfid("rename", "ops:b", "ops:c").code == 0
    assert team.resume("ops:c")["ops:c"]["command"][-1] == team.starts[0]["session"]


def test_a_rename_takes_no_other_seats_name(team, home):
    team.spawn("dev:a")
    team.stage.close(team.spawn("dev:gone"))
    home.selfid("repair")
    team.spawn("dev:live", command=["cat"])
    pairs = [("dev:a", "dev:live"), ("dev:a", "dev:gone"), ("dev:typo", "dev:b"), ("dev:a", "dev:a"), ("dev:a", "b")]
    assert [home.selfid("rename", *pair).code for pair in pairs] == [6, 6, 3, 2, 2]
    home.selfid("release", "dev:live")
    assert home.selfid("rename", "dev:gone", "dev:live").code == 0
    assert team.outcomes("dev:live") == {"dev:live": "resumed"}


def test_focus_goes_to_the_seats_pane_and_never_to_one_that_it_has_left(any_team, home):
    team = any_team
    team.spawn("dev:a", command=["cat"])
    pane = team.spawn("dev:b", command=["cat"])
    assert home.selfid("focus", "dev:b")[:2] == (0, team.stage.ref(pane))
    assert focused(team.stage) == pane
    team.stage.close(pane)
    assert home.selfid("focus", "dev:b").code == 3


def test_focus_takes_a_person_to_another_session_where_the_border_names_the_seat(tmux, home):
    seat = "dev:#[fg=red]#{a}"
    pane = tmux.tmux("new-session", "-d", "-s", "far", "-P", "-F", "#{pane_id}", "cat")
    home.selfid("label", seat, "--pane", pane)
    assert home.selfid("focus", seat).err.endswith(f"`tmux -S {tmux.server} attach -t far`")
    assert tmux.tmux("show", "-gwv", "pane-border-status") == "off"
    (home.path / "tmux.conf").write_text(home.selfid("init", "tmux").out + "\n")
    tmux.tmux("source-file", home.path / "tmux.conf")
    with TmuxStage(home, "person") as person:
        person.type("%0", f"TMUX= tmux -S {tmux.server} attach -t main")
        eventually(lambda: "[main]" in person.screen("%0"), "the client")
        assert tmux.ask("%2", f"selfid focus '{seat}'") == (0, tmux.ref(pane), "")
        assert eventually(lambda: f" {seat} " in person.screen("%0").splitlines()[0], "the border")


@pytest.mark.parametrize(
    ("shell", "load"),
    [
        ("bash --norc", 'eval "$(selfid init bash)"'),
        ("zsh -f", 'autoload -U compinit; compinit -u -D; eval "$(selfid init zsh)"'),
        ("fish --no-config", "selfid init fish | source"),
    ],
)
def test_tab_completes_seats_and_teams(tmux, home, shell, load):
    (home.path / ".local/share/fish/generated_completions").mkdir(parents=True)
    home.selfid("label", "dev:alice", "--pane", "%1")
    home.selfid("label", "ops:b $(c)", "--pane", "%2")
    tmux.type("%0", f"exec {shell}")
    tmux.type("%0", f"{load}; touch ~/loaded")
    eventually((home.path / "loaded").exists, "the shell")
    for number, (typed, word) in enumerate(
        [
            ("where d", "%1"),
            ("where dev:a", "%1"),
            ("where --json ops:", "%2"),
            ("status --field seats.0.seat --team o", "ops:b"),
        ]
    ):
        tmux.tmux("send-keys", "-t", "%0", "--", f"selfid {typed}", "Tab", f" >~/out{number}", "Enter")
        out = home.path / f"out{number}"
        assert word in eventually(lambda out=out: out.exists() and out.read_text(), typed)


def test_every_command_that_begins_with_a_seat_completes_one():
    firsts = {verb: next(iter(declaration(verb).parameters), None) for verb in VERBS}
    seated = {verb for verb, first in firsts.items() if isinstance(first, Argument) and first.name in ("seat", "old")}
    assert seated | {"send"} == set(TAKE_A_SEAT)


@pytest.mark.parametrize(
    "words", ["rename dev:a dev:b", "focus dev:a", "status", "init bash", "init tmux", "complete zsh 'selfid focus d'"]
)
def test_everyday_commands_load_neither_typer_nor_rich(tmux, home, words):
    home.selfid("label", "dev:a", "--pane", "%1")
    ran = tmux.ask("%0", f"PYTHONPROFILEIMPORTTIME=1 selfid {words}")
    assert ran.code == 0 and "selfid.cli" in ran.err
    assert not re.search(r"\| +(typer|rich)\b", ran.err)
