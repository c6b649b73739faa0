"""What selfid relies on in herdr. The real program and the stand-in must both pass."""

import json
import time

import psutil
import pytest

from tests.stages.base import eventually, is_running

pytestmark = pytest.mark.herdr

OK = {"type": "ok"}
PANE = "w1:p1"


def report(herdr, session_id, pane=PANE, agent="codex", **params):
    """Report with just these params. Whatever herdr makes of a report, it answers ok."""
    params = {"source": f"herdr:{agent}", "agent": agent, "agent_session_id": session_id} | params
    assert herdr.request("pane.report_agent_session", pane_id=pane, **params) == OK


def resume(herdr, session_id, **params):
    report(herdr, session_id, session_start_source="resume", **params)


def error_of(herdr, method, **params):
    return herdr.reply(method, **params)["error"]["code"]


def agents(herdr):
    return {agent["pane_id"]: agent for agent in herdr.request("agent.list")["agents"]}


def set_token(herdr, pane=PANE):
    herdr.request("pane.report_metadata", pane_id=pane, source="selfid", tokens={"seat": "team:alice"})


def an_hour_ahead():
    return time.time_ns() + 3600 * 10**9


class TestWire:
    def test_a_connection_serves_one_request(self, herdr):
        lines = [json.dumps({"id": name, "method": "ping", "params": {}}) + "\n" for name in "ab"]
        replies = herdr.exchange("".join(lines).encode()).splitlines()
        assert [json.loads(reply)["id"] for reply in replies] == ["a"]

    @pytest.mark.parametrize(
        "line",
        [
            b'{"id":"a","method":"pane.list"}\n',
            b'{"id":"a","method":"pane.unheard_of","params":{}}\n',
            b'{"id":"a","method":"pane.get","params":{}}\n',
            b'{"id":"a","method":"pane.get","params":{"pane_id":1}}\n',
            b"not json\n",
        ],
        ids=["no params", "unknown method", "missing field", "wrong type", "not json"],
    )
    def test_a_bad_request_is_refused_without_its_id(self, herdr, line):
        reply = json.loads(herdr.exchange(line))
        assert (reply["id"], reply["error"]["code"]) == ("", "invalid_request")

    def test_a_blank_line_gets_no_reply(self, herdr):
        assert herdr.exchange(b"\n") == b""

    def test_a_misspelt_key_is_ignored(self, herdr):
        herdr.label(PANE, "alice")
        assert "label" not in herdr.request("pane.rename", pane_id=PANE, lable="bob")["pane"]

    def test_absent_fields_are_omitted(self, herdr):
        record = herdr.record(PANE)
        assert None not in record.values()
        assert not record.keys() & {"label", "agent", "title", "tokens", "agent_session", "terminal_title"}

    def test_the_snapshot_has_both_labels_and_agent_names(self, herdr):
        herdr.run_agent(PANE, "codex")
        herdr.label(PANE, "team:alice")
        herdr.request("agent.rename", target=PANE, name="alice")
        snapshot = herdr.request("session.snapshot")["snapshot"]
        assert (snapshot["panes"][0]["label"], snapshot["agents"][0]["name"]) == ("team:alice", "alice")
        assert "label" not in snapshot["agents"][0]


class TestSessionReports:
    def test_a_third_party_source_stores_nothing(self, herdr):
        resume(herdr, "one", source="selfid", seq=time.time_ns())
        assert herdr.session_of(PANE) == ""

    def test_a_stale_id_stays_until_a_report_has_a_start_source(self, herdr):
        herdr.report(PANE, "codex", "stale")
        report(herdr, "right", seq=time.time_ns())
        assert herdr.session_of(PANE) == "stale"
        resume(herdr, "right", seq=time.time_ns())
        assert herdr.session_of(PANE) == "right"

    @pytest.mark.parametrize(("agent", "kept"), [("codex", "second"), ("claude", "first")])
    def test_startup_replaces_an_id_for_codex_but_not_for_claude(self, herdr, agent, kept):
        herdr.report(PANE, agent, "first")
        herdr.report(PANE, agent, "second")
        assert herdr.session_of(PANE) == kept

    @pytest.mark.parametrize("seq", [{}, {"seq": 100}, {"seq": 99}], ids=["missing", "equal", "lower"])
    def test_a_seq_must_exceed_the_mark(self, herdr, seq):
        resume(herdr, "first", seq=100)
        resume(herdr, "second", **seq)
        assert herdr.session_of(PANE) == "first"

    def test_a_report_ignored_for_its_start_source_raises_the_mark(self, herdr):
        resume(herdr, "first", seq=100)
        report(herdr, "ignored", seq=200)
        resume(herdr, "second", seq=150)
        assert herdr.session_of(PANE) == "first"

    def test_a_report_ignored_for_another_agent_raises_the_mark(self, herdr):
        herdr.run_agent(PANE, "claude")
        resume(herdr, "ignored", seq=200)
        herdr.end_agent(PANE)
        herdr.run_agent(PANE, "codex")
        resume(herdr, "late", seq=150)
        assert herdr.session_of(PANE) == ""
        resume(herdr, "fresh", seq=201)
        assert herdr.session_of(PANE) == "fresh"

    def test_a_future_seq_blocks_the_hook_until_the_agent_exits(self, herdr):
        herdr.run_agent(PANE, "codex")
        resume(herdr, "forced", seq=an_hour_ahead())
        herdr.report(PANE, "codex", "blocked")
        assert herdr.session_of(PANE) == "forced"
        herdr.end_agent(PANE)
        herdr.run_agent(PANE, "codex")
        herdr.report(PANE, "codex", "accepted")
        assert herdr.session_of(PANE) == "accepted"

    def test_a_bare_shell_takes_a_report_that_the_agent_list_hides(self, herdr):
        herdr.report(PANE, "codex", "one")
        session = {"source": "herdr:codex", "agent": "codex", "kind": "id", "value": "one"}
        assert herdr.request("pane.list")["panes"][0]["agent_session"] == session
        assert agents(herdr) == {}

    def test_a_codex_report_is_ignored_where_claude_runs(self, herdr):
        herdr.run_agent(PANE, "claude")
        herdr.report(PANE, "codex", "one")
        assert herdr.session_of(PANE) == ""

    def test_only_a_detected_agent_takes_over_from_another_owner(self, herdr):
        herdr.report(PANE, "codex", "thread")
        herdr.report(PANE, "claude", "early", "resume")
        assert herdr.session_of(PANE) == "thread"
        herdr.run_agent(PANE, "claude")
        herdr.report(PANE, "claude", "mine", "resume")
        assert herdr.session_of(PANE) == "mine"

    def test_one_id_sits_on_two_panes_and_cannot_be_cleared(self, herdr):
        for pane in herdr.panes[:2]:
            herdr.run_agent(pane, "codex")
            herdr.report(pane, "codex", "twice")
        for source in ("herdr:codex", "selfid"):
            params = {"pane_id": PANE, "source": source}
            assert herdr.request("pane.release_agent", agent="codex", seq=time.time_ns(), **params) == OK
            assert herdr.request("pane.clear_agent_authority", seq=time.time_ns(), **params) == OK
        resume(herdr, "", seq=time.time_ns())
        assert [herdr.session_of(pane) for pane in herdr.panes] == ["twice", "twice", ""]

    def test_replacing_the_id_erases_the_agents_name(self, herdr):
        herdr.run_agent(PANE, "codex")
        herdr.request("agent.rename", target=PANE, name="alice")
        herdr.report(PANE, "codex", "first")
        assert agents(herdr)[PANE]["name"] == "alice"
        herdr.report(PANE, "codex", "second")
        assert "name" not in agents(herdr)[PANE]

    def test_an_exit_drops_session_and_name_but_keeps_label_and_tokens(self, herdr):
        herdr.run_agent(PANE, "codex")
        herdr.report(PANE, "codex", "one")
        herdr.request("agent.rename", target=PANE, name="alice")
        herdr.label(PANE, "team:alice")
        set_token(herdr)
        herdr.end_agent(PANE)
        assert (herdr.session_of(PANE), agents(herdr)) == ("", {})
        assert (herdr.label_of(PANE), herdr.record(PANE)["tokens"]) == ("team:alice", {"seat": "team:alice"})
        herdr.run_agent(PANE, "codex")
        assert "name" not in agents(herdr)[PANE]


class TestIdentity:
    def test_a_moved_panes_old_id_works_for_pane_methods_only(self, herdr):
        herdr.run_agent(PANE, "codex")
        terminal = herdr.record(PANE)["terminal_id"]
        moved = herdr.move_to_new_workspace(PANE)
        assert moved == "w2:p1"
        assert (herdr.record(PANE)["pane_id"], herdr.record(PANE)["terminal_id"]) == (moved, terminal)
        assert error_of(herdr, "agent.get", target=PANE) == "agent_not_found"
        assert herdr.request("agent.get", target=moved)["agent"]["pane_id"] == moved

    def test_a_handoff_renews_terminal_ids_and_forgets_aliases_tokens_and_marks(self, herdr):
        moved = herdr.move_to_new_workspace(PANE)
        resume(herdr, "forced", pane=moved, seq=an_hour_ahead())
        set_token(herdr, moved)
        terminal = herdr.record(moved)["terminal_id"]
        herdr.handoff()
        assert herdr.record(moved)["terminal_id"] != terminal
        assert error_of(herdr, "pane.get", pane_id=PANE) == "pane_not_found"
        assert "tokens" not in herdr.record(moved)
        assert herdr.session_of(moved) == "forced"
        herdr.report(moved, "codex", "accepted")
        assert herdr.session_of(moved) == "accepted"

    def test_a_handoff_keeps_the_processes_but_the_new_server_is_not_their_parent(self, herdr):
        root = psutil.Process(herdr.root_pid(PANE))
        assert root.ppid() == herdr.server_pid()
        herdr.handoff()
        assert herdr.root_pid(PANE) == root.pid
        assert root.ppid() != herdr.server_pid()
        assert herdr.ask(PANE, "echo $HERDR_PANE_ID").out == PANE

    def test_a_restart_keeps_ids_and_labels_but_no_process(self, herdr):
        herdr.label(PANE, "alice")
        panes, root = herdr.panes, herdr.root_pid(PANE)
        herdr.stop()
        eventually(lambda: not is_running(root), "the old shell to end")
        herdr.start()
        assert (herdr.panes, herdr.label_of(PANE)) == (panes, "alice")
        assert herdr.root_pid(PANE) != root

    def test_current_with_no_id_is_the_focused_pane(self, herdr):
        assert herdr.request("pane.current")["pane"]["pane_id"] == herdr.panes[-1]
        assert herdr.request("pane.current", caller_pane_id=PANE)["pane"]["pane_id"] == PANE

    def test_process_info_has_the_root_and_the_foreground_but_no_tty(self, herdr):
        herdr.run_agent(PANE, "codex")
        info = herdr.request("pane.process_info", pane_id=PANE)["process_info"]
        [foreground] = info["foreground_processes"]
        assert psutil.Process(foreground["pid"]).ppid() == info["shell_pid"]
        assert "tty" not in info

    def test_two_panes_may_have_one_label(self, herdr):
        for pane in herdr.panes[:2]:
            herdr.label(pane, "twin")
        assert [herdr.label_of(pane) for pane in herdr.panes] == ["twin", "twin", ""]

    def test_two_servers_both_count_from_the_same_id(self, herdr, other_herdr):
        assert herdr.panes == other_herdr.panes == ["w1:p1", "w1:p2", "w1:p3"]
        for stage in (herdr, other_herdr):
            assert stage.ask(PANE, "echo $HERDR_SOCKET_PATH $HERDR_PANE_ID").out == f"{stage.server} {PANE}"

    def test_a_client_starts_the_server_as_its_child(self, herdr, tmux):
        herdr.stop()
        herdr.start_inside(tmux, tmux.panes[0])
        server = psutil.Process(herdr.server_pid())
        assert server.cmdline()[-1] == "server"
        assert server.parent().cmdline()[-1] == str(herdr.binary)
        assert herdr.ask(PANE, "echo $TMUX_PANE $HERDR_PANE_ID").out == f"{tmux.panes[0]} {PANE}"


class TestTerminal:
    def test_a_long_title_arrives_whole(self, herdr):
        title = "0123456789abcdef-0123456789ABCDE"
        herdr.type(PANE, rf"printf '\033]0;{title}\007'")
        assert eventually(lambda: herdr.record(PANE).get("terminal_title"), "the title") == title

    @pytest.mark.parametrize(("mode", "received"), [("h", "^[[200~hello^[[201~"), ("l", "hello")])
    def test_input_is_a_bracketed_paste_when_the_program_asks(self, herdr, mode, received):
        file = herdr.home.path / "received"
        herdr.type(PANE, rf"printf '\033[?2004{mode}%s\n' READ''Y; head -n 1 | cat -v >{file}")
        eventually(lambda: "READY" in herdr.screen(PANE) and file.exists(), "the reader")
        herdr.type(PANE, "hello")
        assert eventually(file.read_text, "the input") == received + "\n"

    def test_a_pane_goes_when_its_shell_ends(self, herdr):
        herdr.type(PANE, "exit")
        eventually(lambda: PANE not in herdr.live_panes(), "the pane to go")
        assert herdr.add_pane() == "w1:p4"


class TestCommandLine:
    def test_the_version_is_printed(self, herdr):
        assert herdr.herdr("--version").out.startswith("herdr 0.")

    def test_text_sent_straight_after_a_split_is_run(self, herdr):
        split = herdr.herdr("pane", "split", PANE, "--direction", "down", "--env", "SEAT=bob").json
        assert (split["id"], split["result"]["pane"]["focused"]) == ("cli:pane:split", False)
        assert herdr.ask(split["result"]["pane"]["pane_id"], "echo $SEAT $HERDR_PANE_ID").out == "bob w1:p4"

    def test_run_joins_its_words_and_read_prints_plain_text(self, herdr):
        assert herdr.herdr("pane", "send-text", PANE, "echo", "$((6") == (0, "", "")
        assert herdr.herdr("pane", "run", PANE, "*", "7))x") == (0, "", "")
        eventually(lambda: "42x" in herdr.screen(PANE), "the output")
        assert "42x" in herdr.herdr("pane", "read", PANE, "--source", "visible").out.splitlines()

    @pytest.mark.parametrize(
        "pieces",
        [["--clear"], ["-h"], ["--"], ["  two  spaces "], ["--session is one word"], ["-", "-session"]],
        ids="|".join,
    )
    def test_text_in_one_argument_arrives_unchanged(self, herdr, pieces):
        file = herdr.home.path / "received"
        herdr.type(PANE, f"head -n 1 >{file}")
        eventually(file.exists, "the reader")
        for piece in [*pieces, "\n"]:
            assert herdr.herdr("pane", "send-text", PANE, piece) == (0, "", "")
        assert eventually(file.read_text, "the text") == "".join(pieces) + "\n"

    def test_an_ignored_report_looks_like_an_accepted_one(self, herdr):
        command = ["pane", "report-agent-session", PANE, "--source", "herdr:codex", "--agent", "codex"]
        command += ["--agent-session-id", "right"]
        herdr.report(PANE, "codex", "stale")
        assert (herdr.herdr(*command), herdr.session_of(PANE)) == ((0, "", ""), "stale")
        command += ["--session-start-source", "resume", "--seq", time.time_ns()]
        assert (herdr.herdr(*command), herdr.session_of(PANE)) == ((0, "", ""), "right")

    def test_a_token_is_cut_to_80_characters_and_can_be_cleared(self, herdr):
        command = ["pane", "report-metadata", PANE, "--source", "selfid"]
        assert herdr.herdr(*command, "--token", "seat=" + "x" * 81) == (0, "", "")
        assert herdr.record(PANE)["tokens"] == {"seat": "x" * 80}
        herdr.herdr(*command, "--clear-token", "seat")
        assert "tokens" not in herdr.record(PANE)

    def test_move_takes_the_focus_and_close_prints_json(self, herdr):
        moved = herdr.herdr("pane", "move", PANE, "--new-workspace").json["result"]["move_result"]["pane"]
        assert (moved["pane_id"], moved["focused"]) == ("w2:p1", True)
        assert herdr.herdr("pane", "close", PANE).json == {"id": "cli:pane:close", "result": OK}
        assert herdr.live_panes() == herdr.panes[1:]

    def test_agent_names_are_unique_and_have_no_colon(self, herdr):
        for pane in herdr.panes[:2]:
            herdr.run_agent(pane, "codex")
        assert herdr.herdr("agent", "rename", PANE, "alice").json["result"]["agent"]["name"] == "alice"
        for name, code in [("alice", "agent_name_taken"), ("team:bob", "invalid_agent_name")]:
            assert json.loads(herdr.herdr("agent", "rename", "w1:p2", name).err)["error"]["code"] == code

    @pytest.mark.parametrize(
        ("words", "label"),
        [
            (["--clear"], ""),
            ([" --clear"], "--clear"),
            (["--session", "default", "left"], "left"),
            ([" --session"], "--session"),
            (["--handoff", "first"], "first --handoff"),
            (["--", "kept"], "-- kept"),
            (["--help"], "--help"),
            (["  two  spaces "], "two  spaces"),
        ],
    )
    def test_global_options_are_taken_out_of_a_label_unless_a_space_leads(self, herdr, words, label):
        herdr.label(PANE, "old")
        assert herdr.herdr("pane", "rename", PANE, *words).code == 0
        assert herdr.label_of(PANE) == label

    @pytest.mark.parametrize(
        ("line", "code"),
        [
            ("pane rename w1:p1", 2),
            ("pane rename w1:p1 --session", 2),
            ("pane rename w1:p1 --remote=host", 2),
            ("pane list --json", 2),
            ("pane split w1:p1", 2),
            ("pane report-metadata w1:p1 --source selfid", 2),
            ("pane report-agent-session w1:p1 --source=herdr:codex --agent codex", 2),
            ("pane report-agent-session w1:p1 --source herdr:codex --agent codex --seq soon", 1),
        ],
    )
    def test_bad_arguments_fail_in_plain_text(self, herdr, line, code):
        outcome = herdr.herdr(*line.split())
        assert (outcome.code, outcome.out) == (code, "")
        assert outcome.err and not outcome.err.startswith("{")

    def test_a_server_error_is_json_on_stderr(self, herdr):
        code, out, err = herdr.herdr("pane", "get", "w1:p9")
        assert (code, out, json.loads(err)["error"]["code"]) == (1, "", "pane_not_found")

    def test_a_missing_server_is_json_on_stderr(self, herdr):
        herdr.stop()
        code, out, err = herdr.herdr("pane", "list")
        assert (code, out, json.loads(err)["error"]["code"]) == (1, "", "server_not_running")
