"""What selfid does in every terminal. Where a driver declares that it cannot, the command must say so."""

import re
import shlex
from contextlib import suppress

import pytest

from selfid import terminals
from selfid.errors import SelfidError
from selfid.system.processes import ProcessTable
from tests.stages.base import eventually
from tests.stages.cast import Claude, Codex
from tests.stages.zellij import ZellijStage
from tests.terminals.conftest import PLAIN_STAGES, STAGES, on

REPLY = "(to reply: selfid send dev:bob 'MESSAGE')"
SEAT = "dev:alice"
AWKWARD_SEATS = [
    " équipe b:アリス  d ",
    "--session=x:--clear \"q\" 'q' \\n $HOME `id` #{x} %s;",
    "t:" + "x" * 197 + "\\",
]

# A plain terminal has no variables, labels, titles or server to test.
also_plain = on([*STAGES, *PLAIN_STAGES])


def can(stage, ability):
    declared = getattr(terminals.driver(stage.terminal).capabilities, ability)
    return bool(declared) and declared != getattr(stage, "unmet_condition", None)


def labels(stage):
    return [stage.label_of(pane) for pane in stage.live_panes()]


def verdicts(home):
    return {row["seat"]: row["verdict"] for row in home.selfid("status", "--json").json["seats"]}


def variable_in(stage, pane):
    return stage.ask(pane, f"echo ${stage.pane_variable}").out


@also_plain
def test_three_panes_give_three_answers(stage):
    answers = [stage.ask(pane, "selfid whoami --json").json for pane in stage.panes]
    route = "environment" if stage.pane_variable else "process"
    assert [(a["pane"]["ref"], a["route"], a["owner"]) for a in answers] == [
        (stage.ref(pane), route, True) for pane in stage.panes
    ]


@pytest.mark.parametrize("spoil", ["{name}={wrong}", "-u {name}"], ids=["wrong", "missing"])
def test_a_bad_variable_is_corrected(stage, spoil):
    other, pane, _ = stage.panes
    name, right = stage.pane_variable, variable_in(stage, pane)
    spoilt = "env " + spoil.format(name=name, wrong=variable_in(stage, other))
    answer = stage.ask(pane, f"{spoilt} selfid whoami --json").json
    assert (answer["pane"]["ref"], answer["route"]) == (stage.ref(pane), "process")
    assert stage.ask(pane, f"{spoilt} selfid exec -- printenv {name}").out == right
    assert stage.ask(pane, f"{spoilt} sh -c 'eval \"$(selfid env)\"; printenv {name}'").out == right


@also_plain
def test_an_emptied_environment_still_finds_the_pane(stage):
    pane = stage.panes[1]
    assert stage.ask(pane, "env -i HOME=$HOME PATH=$PATH selfid whoami") == (0, stage.ref(pane), "")


def test_under_a_daemon_a_labelled_seat_is_found_and_no_other_caller(stage):
    launcher, pane, _ = stage.panes
    daemon = stage.daemon(launcher)
    stage.label(pane, SEAT)
    answer = stage.ask(pane, f"selfid whoami {SEAT} --json", daemon).json
    assert (answer["pane"]["ref"], answer["route"]) == (stage.ref(pane), "label")
    assert stage.ask(pane, "selfid whoami", daemon)[:2] == (4, "")


def test_under_a_daemon_a_label_on_two_panes_is_ambiguous(stage):
    daemon = stage.daemon(stage.panes[0])
    for pane in stage.panes[:2]:
        stage.label(pane, SEAT)
    assert stage.ask(stage.panes[1], f"selfid whoami {SEAT}", daemon)[:2] == (5, "")


def test_codex_seats_on_one_daemon_claim_their_own_panes(stage):
    seats = {f"dev:seat{at}": Codex(stage, pane) for at, pane in enumerate(stage.panes)}
    for name, seat in seats.items():
        eventually(lambda seat=seat: seat.run("selfid whoami").code == 0, "its title")
        assert seat.run(f"selfid claim {name}") == (0, stage.ref(seat.pane), "")
    for name, seat in seats.items():
        assert seat.run(f"selfid whoami {name}") == (0, stage.ref(seat.pane), "")
    # Where the label has taken the title's place, only the real daemon could still tell each session.
    hides_title = can(stage, "label_is_title") and can(stage, "writes_label")
    assert verdicts(stage.home) == dict.fromkeys(seats, "unchecked" if hides_title else "ok")


def test_ids_that_a_restart_reuses_are_not_trusted(stage, home):
    pane = stage.panes[0]
    daemon = stage.daemon(pane)
    assert stage.ask(pane, f"selfid claim {SEAT}").code == 0
    stage.stop()
    stage.start()
    assert pane in stage.panes
    assert home.selfid("where", SEAT)[:2] == (3, "")
    assert stage.ask(stage.panes[1], f"selfid whoami {SEAT}", daemon)[:2] == (4, "")
    assert stage.ask(pane, "selfid claim dev:bob") == (0, stage.ref(pane), "")
    assert verdicts(home) == {"dev:bob": "ok"}


@also_plain
def test_commands_on_a_closed_pane_touch_nothing(stage, home):
    gone, sender, focused = stage.panes
    assert stage.ask(gone, f"selfid claim {SEAT}").code == 0
    stage.close(gone)
    assert home.selfid("label", "dev:bob", "--pane", stage.ref(gone))[:2] == (3, "")
    assert home.selfid("label", "dev:bob", "--pane", stage.ref(""))[:2] == (2, "")
    eventually(lambda: home.selfid("where", SEAT).code == 3, "the seat to be gone")
    assert home.selfid("send", "dev", "bob", "alice", "stray")[:2] == (3, "")
    assert labels(stage) == ["", ""]
    assert "stray" not in stage.screen(sender) + stage.screen(focused)


def test_a_pane_that_closes_after_it_was_listed_passes_no_action_on(stage, home, monkeypatch):
    monkeypatch.setattr("os.environ", home.env.copy())
    driver = terminals.driver(stage.terminal)(stage.server, ProcessTable(), deadline=30)
    (gone,) = [pane for pane in driver.list_panes().panes if pane.ref.id == stage.panes[0]]
    stage.close(gone.ref.id)
    for act in (
        lambda: driver.write_labels([(gone, SEAT)]),
        lambda: driver.write(gone, "stray"),
        lambda: driver.paste(gone, "stray"),
        lambda: driver.close_pane(gone),
    ):
        with suppress(SelfidError):
            act()
    assert stage.live_panes() == stage.panes[1:]
    assert labels(stage) == ["", ""]
    assert not any("stray" in stage.screen(pane) for pane in stage.panes[1:])


def test_a_hung_terminal_meets_its_deadline_and_drops_nothing(stage, home):
    pane = stage.panes[0]
    assert stage.ask(pane, f"selfid claim {SEAT}").code == 0
    config = home.configure("deadline: 0.3\n")
    with stage.frozen():
        where, repair = home.selfid("where", SEAT), home.selfid("repair", "--json")
    if isinstance(stage, ZellijStage):  # 0.43 is read from the process table and a file, which do not hang
        assert where == (0, stage.ref(pane), "")
    else:
        assert where[:2] == (4, "")
        assert re.fullmatch(r"selfid: .* did not answer in time; .*", where.err)
    assert repair.json["changes"] == []
    config.unlink()
    assert home.selfid("where", SEAT).out == stage.ref(pane)


@also_plain
def test_a_seat_is_claimed_found_guarded_and_released(stage, home):
    pane, other, _ = stage.panes
    assert stage.ask(pane, f"selfid claim {SEAT}") == (0, stage.ref(pane), "")
    assert labels(stage) == [SEAT if can(stage, "writes_label") else "", "", ""]
    assert stage.ask(pane, f"selfid claim {SEAT} --json").json["changes"] == []
    assert home.selfid("where", SEAT) == (0, stage.ref(pane), "")
    assert stage.ask(other, f"selfid claim {SEAT}").code == 6
    assert verdicts(home) == {SEAT: "ok"}
    assert stage.ask(pane, "selfid release") == (0, "", "")
    assert labels(stage) == ["", "", ""]
    assert home.selfid("where", SEAT).code == 3


@also_plain
def test_a_seat_placed_from_outside_is_found_under_a_daemon(stage, home):
    launcher, pane, _ = stage.panes
    daemon = stage.daemon(launcher)
    assert home.selfid("label", SEAT, "--pane", stage.ref(pane)) == (0, stage.ref(pane), "")
    assert stage.ask(pane, f"selfid whoami {SEAT}", daemon) == (0, stage.ref(pane), "")


def test_repair_restores_a_label_that_was_overwritten(stage, home):
    pane = stage.panes[0]
    stage.ask(pane, f"selfid claim {SEAT}")
    stage.label(pane, "dev:mallory")
    writes = can(stage, "writes_label")
    assert verdicts(home) == {SEAT: "mislabelled" if writes else "ok"}
    assert home.selfid("where", SEAT).out == stage.ref(pane)
    assert home.selfid("repair").code == 0
    assert labels(stage) == [SEAT if writes else "dev:mallory", "", ""]
    assert home.selfid("status", "--check").code == 0


@also_plain
def test_a_claim_reports_the_session_or_says_why_not(stage):
    seat = Claude(stage, stage.panes[0])
    report = seat.run(f"selfid claim {SEAT} --json").json["report"]
    if can(stage, "reports_session"):
        assert (report["result"], stage.session_of(seat.pane)) == ("corrected", seat.session)
    else:
        assert report == {"result": "ignored", "reason": f"{stage.terminal} keeps no sessions"}


def test_spawn_places_the_seat_before_its_command_starts(stage, home):
    spawner = stage.panes[0]
    stage.ask(spawner, "selfid claim dev:boss")
    probe = f'(selfid where {SEAT}; selfid whoami; printf "%s\\n" "$@") >seen.new; mv seen.new seen; cat'
    spawned = stage.ask(spawner, f"cd; selfid spawn {SEAT} -- sh -c {shlex.quote(probe)} sh 'a b' '$HOME' ';'")
    (new,) = set(stage.live_panes()) - set(stage.panes)
    assert spawned == (0, stage.ref(new), "")
    eventually((home.path / "seen").exists, "the command")
    assert (home.path / "seen").read_text().splitlines() == [stage.ref(new), stage.ref(new), "a b", "$HOME", ";"]
    assert verdicts(home) == {"dev:boss": "ok", SEAT: "ok"}
    if can(stage, "writes_label"):
        assert [stage.label_of(pane) for pane in (*stage.panes, new)] == ["dev:boss", "", "", SEAT]


@also_plain
def test_send_submits_to_the_recipients_agent_alone_or_says_what_is_lacking(stage):
    recipient, bystander = Claude(stage, stage.panes[0]), Claude(stage, stage.panes[2])
    recipient.run(f"selfid claim {SEAT}")
    sent = stage.ask(stage.panes[1], "selfid send dev bob alice '--é $x\\n\nnext' --submit")
    if can(stage, "sends"):
        assert sent == (0, stage.ref(recipient.pane), "")
        eventually(lambda: recipient.typed.endswith(b"\r"), "Enter")
        assert recipient.typed.decode() == f"\x1b[200~[dev:bob] --é $x\\n\nnext\n{REPLY} \x1b[201~\r"
    else:
        assert (sent.code, recipient.typed) == (1, b"")
        assert re.search("can only act on the focused pane|cannot read a pane", sent.err)
    assert bystander.typed == b""


@also_plain
def test_a_shell_is_shown_a_message_and_runs_nothing(stage, home):
    pane = stage.panes[0]
    stage.ask(pane, f"selfid claim {SEAT}")
    sent = stage.ask(stage.panes[1], "selfid send dev bob alice 'x\ntouch ~/ran\nend' --field via")
    assert sent == (0, "screen", "")
    assert stage.ask(pane, "echo next").out == "next"
    assert not (home.path / "ran").exists()


@also_plain
def test_awkward_seat_names_round_trip(stage, home):
    ref = stage.ref(stage.panes[0])
    for seat in AWKWARD_SEATS:
        assert home.selfid("label", "--pane", ref, "--force", "--", seat) == (0, ref, "")
        assert stage.label_of(stage.panes[0]).split() == (seat.split() if can(stage, "writes_label") else [])
        assert verdicts(home) == {seat: "ok"}


@also_plain
def test_doctor_sees_the_server_and_its_version(stage):
    checks = stage.ask(stage.panes[0], "selfid doctor --json").json["checks"]
    (check,) = [check for check in checks if check["topic"] == stage.terminal]
    assert check["level"] == "ok"
    assert re.fullmatch(r"(\S*\d\S*|ttys) at .+: 3 panes", check["detail"])
