"""`send`: its forms, who it says the sender is, and what it claims."""

import sys

import pytest

from tests.stages.base import PROJECT, eventually
from tests.stages.cast import Claude, Codex

SEND = PROJECT / "shell/send.sh"
WAITS = "selfid: the message waits in dev:bob's input box, for Enter; add --submit to have that pressed"


@pytest.fixture
def bob(tmux):
    agent = Claude(tmux, "%0")
    agent.run("selfid claim dev:bob")
    return agent


def seats(home):
    return {row["seat"]: row["verdict"] for row in home.selfid("status", "--json").json["seats"]}


def test_four_arguments_claim_the_senders_pane(tmux, bob):
    assert tmux.ask("%1", f"printf 'one\\ntwo\\n' | {SEND} dev alice bob -") == (0, tmux.ref("%0"), WAITS)
    assert bob.typed == b"\x1b[200~[dev:alice] one\ntwo\n(to reply: selfid send dev:alice 'MESSAGE') \x1b[201~"
    assert tmux.label_of("%1") == "dev:alice"


def test_two_arguments_send_from_my_own_seat_across_teams(tmux, bob):
    tmux.ask("%1", "selfid claim 'ops:carol c'")
    sent = tmux.ask("%1", "selfid send dev:bob hello --submit --json").json
    assert (sent["seat"], sent["via"], sent["submitted"], sent["hint"]) == ("dev:bob", "keyboard", True, None)
    assert b"[ops:carol c] hello\n(to reply: selfid send 'ops:carol c' 'MESSAGE')" in bob.typed


def test_an_operator_sends_without_claiming_anything(tmux, home, bob):
    assert tmux.ask("%1", "selfid send dev:bob hello") == (0, tmux.ref("%0"), WAITS)
    assert bob.typed == b"\x1b[200~[operator] hello \x1b[201~"
    assert (tmux.label_of("%1"), seats(home)) == ("", {"dev:bob": "ok"})


def test_a_broadcast_gives_a_result_for_each_other_seat_of_the_team(tmux, home, bob):
    gone, stranger = Claude(tmux, "%2"), tmux.add_pane()
    gone.run("selfid claim dev:gone")
    gone.kill()
    tmux.ask("%1", "selfid claim dev:alice")
    tmux.ask(stranger, "selfid claim devops:dan")
    sent = tmux.ask("%1", "selfid send --team dev hello --submit --json")
    results = [(each["seat"], each["via"], each["reason"]) for each in sent.json["deliveries"]]
    assert (sent.code, results) == (1, [("dev:bob", "keyboard", None), ("dev:gone", None, "gone")])
    assert tmux.ask("%1", "selfid send --team devops hello") == (0, f"devops:dan {tmux.ref(stranger)}", "")
    assert home.selfid("send", "--team", "typo", "hello").code == 3


def test_the_library_sends_and_raises_where_it_cannot(tmux, home, bob):
    program = home.path / "program.py"
    program.write_text(
        "import selfid\n"
        "print(selfid.send('dev:bob', 'hello').via, selfid.broadcast('dev', 'again').deliveries[0].reason)\n"
        "try: selfid.send('dev:bob', 'again')\n"
        "except selfid.Undelivered as error: print(error.reason)\n"
    )
    assert tmux.ask("%1", f"{sys.executable} {program}") == (0, "keyboard not_ready\nnot_ready", "")


def test_another_from_than_my_seat_goes_under_my_true_name(tmux, bob):
    tmux.ask("%1", "selfid claim dev:carol")
    sent = tmux.ask("%1", f"{SEND} dev alice bob hello")
    assert (sent.code, "warning" in sent.err, "release" in sent.err) == (0, True, False)
    assert (tmux.label_of("%1"), b"[dev:carol] hello" in bob.typed) == ("dev:carol", True)


@pytest.mark.parametrize("repaired", [False, True])
def test_a_shell_never_takes_a_crashed_agents_seat_by_sending(tmux, home, bob, repaired):
    alice = Claude(tmux, "%1")
    alice.run("selfid claim dev:alice")
    alice.kill()
    if repaired:
        home.selfid("repair")
    sent = tmux.ask("%2", f"{SEND} dev alice bob hello")
    assert (sent.code, "an agent held it last" in sent.err, tmux.label_of("%2")) == (0, True, "")
    assert (seats(home).get("dev:alice", "gone"), b"[operator, as dev:alice] hello" in bob.typed) == ("gone", True)


def test_a_seat_that_is_live_elsewhere_is_not_moved_by_sending(tmux, home, bob):
    home.selfid("label", "dev:alice", "--pane", "%2")  # which a claim could take
    sent = Claude(tmux, "%1").run(f"{SEND} dev alice bob hello")
    assert (sent.code, "is live in" in sent.err) == (0, True)
    assert [tmux.label_of(pane) for pane in ("%1", "%2")] == ["", "dev:alice"]


@pytest.mark.parametrize("arguments", ["dev alice bob", "dev:bob"])
def test_an_agent_that_sends_mends_its_own_label_and_record(tmux, home, bob, arguments):
    alice = Claude(tmux, "%1")
    alice.run("selfid claim dev:alice")
    tmux.label("%1", "dev:wrong")
    assert alice.run(f"{SEND} {arguments} hello --submit") == (0, tmux.ref("%0"), "")
    assert tmux.label_of("%1") == "dev:alice"
    alice.kill()
    assert Claude(tmux, "%2", alice.session).run(f"{SEND} {arguments} again") == (0, tmux.ref("%0"), WAITS)
    assert (tmux.label_of("%2"), seats(home)) == ("dev:alice", {"dev:alice": "ok", "dev:bob": "ok"})


def test_a_message_may_begin_with_a_dash_but_help_is_help(home, bob):
    assert "Usage" in home.selfid("send", "dev", "a", "bob", "--help").out
    assert bob.typed == b""
    assert home.selfid("send", "dev", "a", "bob", "- item", "--json", "--submit").json["submitted"]
    assert home.selfid("send", "--submit", "--", "dev:bob", "--help").code == 0
    assert (b"[dev:a] - item" in bob.typed, b"[operator] --help" in bob.typed) == (True, True)


@pytest.mark.parametrize(
    "words",
    [[], ["dev:bob"], ["dev:bob", "not", "quoted"], ["--team", "dev", "dev:bob", "hi"], ["--typo", "a", "bob", "hi"]],
)
def test_other_forms_are_usage_errors(home, words):
    refused = home.selfid("send", *words)
    assert (refused.code, refused.err.count("\n")) == (2, 0)


@pytest.mark.parametrize("message", ["", "x" * 65_537], ids=["empty", "too long"])
def test_an_empty_or_oversized_message_is_refused(home, bob, message):
    outcome = home.selfid("send", "dev", "alice", "bob", "-", stdin=message)
    assert (outcome.code, outcome.err.count("\n"), bob.typed) == (2, 0, b"")


def test_a_sender_gets_the_message_and_the_corrected_variables(tmux, home):
    home.configure("""sender: [sh, -c, 'printf "%s|" "$TMUX_PANE" "$@"; exit 9', sh]""")
    _, seat = Codex(tmux, "%0"), Codex(tmux, "%1")
    assert seat.run(f"{SEND} dev alice bob '$(id) -x'")[:2] == (9, "%1|dev|alice|bob|$(id) -x|")
    assert seat.run(f"{SEND} dev carol bob hi").out == "%1|dev|carol|bob|hi|"
    assert seat.run(f"{SEND} dev:bob hi").out == "%1|dev|alice|bob|hi|"
    for option in ("--submit", "--paste", "--json"):
        refused = seat.run(f"{SEND} dev alice bob hi {option}")
        assert (refused.code, f"takes no {option}" in refused.err, "|" in refused.out) == (2, True, False)


def test_the_script_needs_no_selfid_on_the_path(tmux, bob):
    assert tmux.ask("%1", f"PATH=$(dirname $(command -v tmux)):/bin {SEND} dev alice bob hello").code == 0
    assert eventually(lambda: b"hello" in bob.typed, "the message")
