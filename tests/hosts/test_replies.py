"""What another host says is untrusted."""

import pytest

from selfid.remote.protocol import MAX_REPLY_BYTES

NASTY = "\x1b]0;title\x07\x9b2J\r\n\u202e\ud800[bold red]x[/nothing]"
PANE = {"terminal": NASTY, "server": NASTY, "id": NASTY, "host": "local"}
SESSION = {"agent": NASTY, "id": NASTY, "kind": "hidden", "pane": PANE, "pid": 1, "age": 1, "chain": []}
RESULTS = {
    "hosts": None,
    "status": {"seats": [{"seat": NASTY, "verdict": "ok", "detail": NASTY, "actual": PANE}], "unreachable": [NASTY]},
    "sessions": {"sessions": [SESSION | {"starter": {"pid": 1, "name": NASTY}}]},
    "where t:a": {"status": "found", "reason": NASTY, "pane": PANE, "hint": NASTY},
    "repair": {"changes": [], "unsettled": [{"seat": NASTY, "why": NASTY, "command": NASTY}], "kept_aside": [NASTY]},
}


def reply(result, **more):
    capabilities = ["status", "sessions", "where", "repair"]
    return {"protocol": {"oldest": 1, "newest": 1}, "capabilities": capabilities, "result": result, **more}


def is_harmless(text):
    return all(line.isprintable() for line in text.split("\n"))


@pytest.mark.parametrize("command", RESULTS)
def test_a_reply_is_shown_as_text(home, bare, command):
    bare.reply_with(reply(RESULTS[command], version=NASTY))
    shown = home.selfid(*command.split(), *([] if command == "hosts" else ["--all-hosts"]), COLUMNS="400")
    assert "[bold red]x[/nothing]" in shown.out
    assert is_harmless(shown.out + shown.err)


def test_a_failure_is_shown_as_text_and_is_no_success(home, bare):
    bare.reply_with(reply(None, failure={"reason": "x", "message": NASTY, "exit_code": 256}))
    failed = home.selfid("status", "--host", "bare")
    assert failed.code == 1
    assert failed.err.isprintable()


def test_error_output_is_shown_as_text(home, bare):
    bare.replace_selfid(r"printf '\033[2J\377boo' >&2; exit 255")
    shown = home.selfid("hosts").out
    assert "boo" in shown
    assert is_harmless(shown)


def test_a_host_cannot_pass_its_pane_off_as_one_here(home, tmux, bare):
    pane = {"ref": tmux.ref("%0"), "terminal": "tmux", "server": tmux.server, "id": "%0", "host": "local"}
    bare.reply_with(reply({"status": "found", "reason": "placement_live", "pane": pane}))
    assert home.selfid("where", "t:a", "--all-hosts").out == f"ssh:bare:{tmux.ref('%0')}"


SENSELESS = {
    "not JSON": "{oops",
    "not an object": "[]",
    "too deep": "[" * 100_000,
    "no result": reply(None),
    "a wrong type": reply({"sessions": [SESSION | {"pid": "one"}]}),
    "not a number": reply({"sessions": [SESSION | {"age": float("nan")}]}),
    "a huge number": reply({"sessions": [SESSION | {"age": 10**400}]}),
}


@pytest.mark.parametrize("kind", SENSELESS)
def test_a_senseless_reply_costs_only_that_host(home, bare, kind):
    bare.reply_with(SENSELESS[kind])
    shown = home.selfid("sessions", "--all-hosts")
    assert shown.code == 0
    assert shown.err == "selfid: missing ssh:bare: update needed: its reply makes no sense; update selfid on that host"


@pytest.mark.parametrize("flood", ["yes", "yes é >&2", r"printf '\nselfid-reply '; cat /dev/zero"])
def test_an_endless_reply_is_cut_off(fleet, bare, flood):
    bare.replace_selfid(flood)
    assert f"more than {MAX_REPLY_BYTES} bytes" in fleet.states()["bare"]["detail"]


def test_a_long_text_does_not_swamp_the_table(home, bare):
    bare.reply_with(reply(None, version="v" * 1_000_000))
    assert 0 < home.selfid("hosts").out.count("vvvv") <= 500
