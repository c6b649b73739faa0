"""The agents and their states in `status`, and the width of its table."""

from tests.stages.base import eventually


def test_each_seats_agent_and_state_are_shown(team, home):
    team.start_by_hand("%1", "claude")
    home.selfid("label", "dev:a", "--pane", "%1")
    home.selfid("label", "dev:shell", "--pane", "%2")

    def row():
        return home.selfid("status").out.splitlines()[1].split()[:3]

    assert [team.status()["dev:shell"][field] for field in ("agent", "state")] == [None, None]
    for told, shown in (("idle", "idle"), ("busy", "busy"), ("waiting", "waiting"), ("dreaming", "unknown")):
        team.stage.type("%1", told)
        assert eventually(lambda shown=shown: row() == ["dev:a", "claude", shown], shown)
    team.stage.tmux("send-keys", "-t", "%1", "C-z")
    assert eventually(lambda: row() == ["dev:a", "claude", "suspended"], "the suspension")


def test_the_table_and_its_notes_fit_80_columns_whatever_the_names(team, home):
    team.spawn("platform-team:senior-code-reviewer")
    team.stage.close(team.spawn("dev:gone"))
    home.selfid("label", "開発:" + "長" * 60, "--pane", "%1")
    team.stage.label(team.spawn("dev:mislabelled", command=["cat"]), "a label that somebody wrote by hand")
    lines = home.selfid("status").out.splitlines()
    assert lines[0].split() == ["seat", "agent", "state", "recorded", "actual", "verdict"]
    assert max(len(line) + sum(char in "開発長" for char in line) for line in lines) <= 80
    assert "".join(lines).count("長") == 60 and "\x1b" not in "".join(lines)
