"""What is particular to Orca: tab-wide labels, partial listings, hosts, its command line and its hook."""

import json
import uuid

import pytest

from tests.stages.base import ACTORS, AS_ON_MACOS, eventually
from tests.stages.cast import Claude, Codex

SEAT = "dev:alice"


def wrapped_hook(orca, seat):
    return seat.hook("Stop", f"selfid exec --hook -- {orca.hook_script(seat.name)}")


def identity_of(orca, pane):
    return orca.key_of(pane), orca.tab_of(pane), orca.worktree_of(pane)


def posted(orca):
    return [(post["landedOn"], post["tabId"], post["worktreeId"]) for post in orca.posts()]


def test_in_a_split_tab_the_placement_stands_in_for_the_label(orca, home):
    daemon = orca.daemon(orca.panes[2])
    panes = {SEAT: orca.panes[0], "dev:bob": orca.split(orca.panes[0])}
    for seat, pane in panes.items():
        assert orca.ask(pane, f"selfid claim {seat}") == (0, orca.ref(pane), "")
    for seat, pane in panes.items():
        assert orca.ask(pane, f"selfid whoami {seat}", daemon).out == orca.ref(pane)
    assert orca.label_of(orca.panes[0]) == ""
    assert home.selfid("status", "--check").code == 0


def test_the_title_of_a_split_tab_names_no_pane(orca):
    daemon = orca.daemon(orca.panes[2])
    orca.label(orca.panes[0], SEAT)
    orca.split(orca.panes[0])
    assert orca.ask(orca.panes[0], f"selfid whoami {SEAT}", daemon)[:2] == (4, "")


def test_a_tabs_title_does_not_pass_to_the_pane_that_is_left(orca, home):
    daemon = orca.daemon(orca.panes[2])
    orca.ask(orca.panes[0], f"selfid claim {SEAT}")
    left = orca.split(orca.panes[0])
    orca.close(orca.panes[0])
    assert orca.ask(left, f"selfid whoami {SEAT}", daemon)[:2] == (4, "")
    assert home.selfid("where", SEAT)[:2] == (3, "")


def test_a_seat_that_leaves_a_split_tab_takes_its_title_along(orca, home):
    old, new, _ = orca.panes
    home.selfid("label", SEAT, "--pane", orca.ref(old))
    orca.split(old)
    assert orca.ask(new, f"selfid claim {SEAT}").code == 0
    assert (orca.label_of(old), orca.label_of(new)) == ("", SEAT)


def test_a_pane_that_moves_to_another_tab_keeps_its_seat_and_gets_its_new_key(orca, home):
    pane = orca.split(orca.panes[0])
    orca.ask(pane, f"selfid claim {SEAT}")
    orca.detach(pane)
    assert home.selfid("where", SEAT).out == orca.ref(pane)
    assert orca.ask(pane, "selfid exec -- printenv ORCA_PANE_KEY").out == orca.key_of(pane)


@pytest.mark.parametrize(
    "cut",
    [
        lambda orca: orca.truncate_listing(2),
        lambda orca: orca.omit_hosts(["runtime:far"]),
        lambda orca: orca.omit_hosts(None),
    ],
    ids=["truncated", "a host left out", "no host scope"],
)
def test_a_partial_listing_proves_no_label_unique_but_a_placement_holds(orca, cut):
    pane, claimed, _ = orca.panes
    daemon = orca.daemon(pane)
    orca.label(pane, SEAT)
    orca.ask(claimed, "selfid claim dev:bob")
    cut(orca)
    assert orca.ask(pane, f"selfid whoami {SEAT}", daemon)[:2] == (4, "")
    assert orca.ask(claimed, "selfid whoami dev:bob", daemon).out == orca.ref(claimed)
    assert orca.ask(pane, "selfid whoami").out == orca.ref(pane)


def test_a_pane_that_a_truncated_listing_leaves_out_is_unknown_and_not_gone(orca, home):
    pane = orca.panes[2]
    orca.ask(pane, f"selfid claim {SEAT}")
    orca.truncate_listing(1)
    assert orca.ask(pane, "selfid whoami --json").json["reason"] == "partial_listing"
    assert home.selfid("repair", "--json").json["changes"] == []
    orca.truncate_listing(None)
    assert home.selfid("where", SEAT).out == orca.ref(pane)


@pytest.mark.parametrize("host", ["ssh:build", "runtime:a%20b", None])
def test_a_labelled_pane_on_another_host_is_not_the_callers(orca, home, host):
    daemon = orca.daemon(orca.panes[0])
    remote = orca.add_remote_row(SEAT, host)
    answer = orca.ask(orca.panes[1], f"selfid whoami {SEAT} --json", daemon).json
    (nominee,) = answer["evidence"][0]["panes"]
    assert (answer["status"], nominee["id"], nominee["host"]) == ("unknown", remote, host or "local")
    assert home.selfid("label", "dev:bob", "--pane", orca.ref(remote))[:2] == (4, "")


@pytest.mark.parametrize(
    "fields",
    [{"orphaned": True, "tabId": "pty:x", "leafId": "pty:x"}, {"connected": False}, {"leafId": "7"}],
    ids=["orphaned", "closed", "numeric leaf"],
)
def test_a_row_that_is_no_usable_pane_hides_no_other(orca, fields):
    orca.add_remote_row(host="local", **fields)
    assert orca.ask(orca.panes[0], f"selfid claim {SEAT}") == (0, orca.ref(orca.panes[0]), "")


@pytest.mark.parametrize("method", ["terminal.list", "diagnostics.memory"])
def test_a_failure_with_exit_zero_is_a_failure(orca, home, method):
    pane = orca.panes[0]
    orca.ask(pane, f"selfid claim {SEAT}")
    orca.fail(method, "runtime_timeout")
    outcome = orca.ask(pane, "selfid whoami")
    assert (outcome.code, "runtime_timeout" in outcome.err) == (4, True)
    assert home.selfid("repair", "--json").json["changes"] == []


def test_a_rename_that_fails_with_exit_zero_records_nothing(orca, home):
    orca.fail("terminal.rename", "terminal_handle_stale")
    assert orca.ask(orca.panes[0], f"selfid claim {SEAT}")[:2] == (4, "")
    assert home.selfid("where", SEAT).code == 3


@pytest.mark.parametrize("quits_cleanly", [False, True])
def test_seats_outlive_the_app(orca, home, quits_cleanly):
    pane = orca.panes[0]
    orca.ask(pane, f"selfid claim {SEAT}")
    orca.stop_app()
    if quits_cleanly:
        (orca.user_data / "orca-runtime.json").unlink()
    outcome = home.selfid("where", SEAT)
    assert (outcome.code, "is not open; start it" in outcome.err) == (4, True)
    assert home.selfid("repair", "--json").json["changes"] == []
    orca.start_app()
    assert home.selfid("where", SEAT).out == orca.ref(pane)


def test_what_a_crashed_app_left_behind_is_no_fault(orca, home):
    orca.stop()
    assert home.selfid("status", "--json").json["unreachable"] == []


def test_variables_that_redirect_the_command_line_are_left_out(orca):
    pane = orca.panes[0]
    assert orca.ask(pane, "ORCA_ENVIRONMENT=far ORCA_PAIRING_CODE=1 selfid whoami").out == orca.ref(pane)


@pytest.mark.skipif(AS_ON_MACOS, reason="only on Linux is `orca` a screen reader")
def test_the_screen_reader_is_never_run(orca, home):
    reader = home.path / "bin/orca"
    reader.write_text("#!/bin/sh\ntouch ~/spoke\n")
    reader.chmod(0o755)
    (home.path / "bin/orca-ide").unlink()
    outcome = orca.ask(orca.panes[0], "selfid whoami")
    assert (outcome.code, "orca-ide cannot be run" in outcome.err) == (4, True)
    assert not (home.path / "spoke").exists()


def test_tokens_and_screen_text_are_never_printed_or_stored(orca, home):
    orca.ask(orca.panes[2], "echo on-the-screen >/dev/tty")
    _, seat = Codex(orca, orca.panes[0]), Codex(orca, orca.panes[1])
    commands = [f"claim {SEAT}", "whoami --explain", "env --shell sh", "status", "sessions", "doctor", "repair"]
    said = seat.run("; ".join(f"selfid {command}; selfid {command} --json" for command in commands))
    wrapped_hook(orca, seat)
    seat.hook()
    files = [path for path in (home.path / ".local/state/selfid").rglob("*") if path.is_file()]
    stored = "".join(path.read_text(errors="replace") for path in files)
    assert SEAT in said.out
    assert SEAT in stored
    assert [secret for secret in (*orca.secrets(), "on-the-screen") if secret in said.out + said.err + stored] == []


def test_the_wrapped_hook_posts_under_each_codex_seats_own_pane(orca):
    seats = [Codex(orca, pane) for pane in orca.panes]
    for seat in seats:
        assert wrapped_hook(orca, seat) == (0, "", "")
    assert posted(orca) == [identity_of(orca, pane) for pane in orca.panes]
    assert [json.loads(post["payload"])["session_id"] for post in orca.posts()] == [seat.session for seat in seats]
    assert [bool(post["launchToken"]) for post in orca.posts()] == [True, False, False]


def test_the_wrapped_hook_follows_a_session_that_is_resumed_in_another_pane(orca):
    _, seat = Codex(orca, orca.panes[0]), Codex(orca, orca.panes[1])
    seat.run(f"selfid claim {SEAT}")
    seat.kill()
    wrapped_hook(orca, seat)
    assert orca.posts() == []
    wrapped_hook(orca, Codex(orca, orca.panes[2], seat.session))
    assert posted(orca) == [identity_of(orca, orca.panes[2])]


def test_the_wrapped_hook_leaves_a_foreground_claude_session_as_it_is(orca):
    assert wrapped_hook(orca, Claude(orca, orca.panes[1])) == (0, "{}", "")
    assert posted(orca) == [identity_of(orca, orca.panes[1])]
    assert orca.posts()[0]["launchToken"] in orca.secrets()


@pytest.mark.parametrize("launch", ["{claude} --bg-pty-host", ACTORS + " hide {claude} --"], ids=["bg", "hidden"])
def test_the_wrapped_hook_answers_but_posts_nothing_for_a_session_with_no_pane(orca, home, launch):
    claude = home.path / "claude"
    claude.write_text('#!/bin/sh\nshift\n"$@"\nexit\n')
    claude.chmod(0o755)
    payload = json.dumps({"session_id": str(uuid.uuid4())})
    command, outcome = home.job(f"echo '{payload}' | selfid exec --hook -- {orca.hook_script('claude')}")
    orca.type(orca.panes[0], f"{launch.format(claude=claude)} {command}")
    assert (outcome(), orca.posts()) == ((0, "{}", ""), [])


def test_spawn_opens_a_tab_in_the_spawners_worktree(orca):
    spawned = orca.ask(orca.panes[1], f"selfid spawn {SEAT} -- cat")
    new = orca.live_panes()[-1]
    assert (spawned.out, orca.worktree_of(new)) == (orca.ref(new), orca.worktree_of(orca.panes[1]))
    eventually(lambda: orca.label_of(new) == SEAT, "the label")
