"""Each way in which herdr can fail gives one clear line, and drops no placement."""

import json
import os
import socket
import socketserver
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.cures.advice import advice_on
from tests.stages.herdr import REAL_HERDR

pytestmark = pytest.mark.herdr

SEAT = "dev:alice"


@pytest.fixture
def seated(herdr, home):
    assert herdr.ask("w1:p1", f"selfid claim {SEAT}").code == 0
    return herdr


@contextmanager
def socket_set_aside(herdr):
    """Free the server's address, and give the one at which it still listens."""
    aside = f"{herdr.server}.aside"
    os.rename(herdr.server, aside)
    try:
        yield aside
    finally:
        os.replace(aside, herdr.server)


@contextmanager
def relayed(herdr, change=lambda reply: reply, unanswered=0):
    """Pass each reply through `change`. The first `unanswered` connections are accepted and left waiting."""

    class Relay(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(ConnectionError), socket.socket(socket.AF_UNIX) as server, server.makefile("rb") as replies:
                if request := self.rfile.readline():
                    server.connect(aside)
                    server.sendall(request)
                    self.wfile.write(change(replies.readline()))

    def serve():
        with ExitStack() as waiting:
            for _ in range(unanswered):
                waiting.enter_context(relay.socket.accept()[0])
            relay.serve_forever(0.02)

    with socket_set_aside(herdr) as aside, socketserver.ThreadingUnixStreamServer(herdr.server, Relay) as relay:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield
        finally:
            relay.shutdown()


def assert_one_line(outcome, words):
    assert (outcome.code, outcome.out) == (4, "")
    assert outcome.err.startswith("selfid: ")
    assert "\n" not in outcome.err
    assert words in outcome.err


def assert_unreachable(home, words):
    assert_one_line(home.selfid("where", SEAT), words)
    assert home.selfid("repair", "--json").json["changes"] == []
    assert_one_line(home.selfid("release", SEAT), words)


def assert_still_seated(herdr):
    answer = herdr.home.selfid("where", SEAT, "--json").json
    assert (answer["pane"]["ref"], answer["route"]) == (herdr.ref("w1:p1"), "placement")


def test_a_missing_binary_stops_writes_and_not_reads(seated):
    seated.binary.unlink()
    assert seated.ask("w1:p2", "selfid whoami") == (0, seated.ref("w1:p2"), "")
    assert_one_line(seated.ask("w1:p2", "selfid claim dev:bob"), "herdr cannot be run; install it")
    assert_one_line(seated.ask("w1:p1", "selfid release"), "herdr cannot be run; install it")
    assert_still_seated(seated)


def test_the_servers_own_binary_serves_where_there_is_none_on_the_path(seated, home):
    moved = seated.binary.rename(home.path / "herdr")
    assert seated.ask("w1:p2", f"HERDR_BIN_PATH={moved} selfid claim dev:bob").code == 0
    assert seated.label_of("w1:p2") == "dev:bob"


@pytest.mark.skipif(not REAL_HERDR, reason="the stand-in's program is an interpreter")
def test_with_neither_path_nor_variable_the_running_servers_program_serves(seated):
    line = "selfid=$(command -v selfid); HERDR_BIN_PATH= PATH=/nowhere $selfid claim dev:bob"
    assert (seated.ask("w1:p2", line).code, seated.label_of("w1:p2")) == (0, "dev:bob")


def test_a_protocol_mismatch_names_its_cure(seated, home):
    def of_a_later_server(line):
        reply = json.loads(line)
        if reply.get("result", {}).get("type") == "pong":
            reply["result"]["protocol"] += 1
        return json.dumps(reply).encode() + b"\n"

    with relayed(seated, of_a_later_server):
        assert_one_line(home.selfid("label", "dev:bob", "--pane", "herdr:w1:p2"), "speak different protocols")
        assert_one_line(home.selfid("release", SEAT), "set HERDR_BIN_PATH")
        advice = advice_on("protocol_mismatch", seated.ask("w1:p2", "selfid spawn dev:bob --json -- cat"))
    assert_still_seated(seated)
    # Without the relay, the server speaks the command's protocol again, as it would after a restart.
    assert advice.startswith("restart the server")
    assert home.selfid("label", "dev:bob", "--pane", "herdr:w1:p2").code == 0


def test_a_dead_socket_is_not_a_closed_pane(seated, home):
    with socket_set_aside(seated):
        with socket.socket(socket.AF_UNIX) as dead:
            dead.bind(seated.server)
        assert_unreachable(home, f"herdr at {seated.server}")
    assert_still_seated(seated)


def test_a_hung_server_is_given_up_on(seated, home):
    config = home.configure("deadline: 0.3\n")
    with seated.frozen():
        assert_unreachable(home, "did not answer in time")
    config.unlink()
    assert_still_seated(seated)


@pytest.mark.parametrize(
    "damage",
    [lambda line: b"", lambda line: line[: len(line) // 2], lambda line: b'{"id":"1","result":{"panes":[7]}}\n'],
    ids=["empty", "cut short", "wrong shape"],
)
def test_a_malformed_reply_is_called_one(seated, home, damage):
    with relayed(seated, damage):
        assert_unreachable(home, "a reply that makes no sense")
    assert_still_seated(seated)


def test_a_read_that_herdr_sleeps_on_is_asked_again(seated, home):
    with relayed(seated, unanswered=1):
        assert home.selfid("where", SEAT) == (0, seated.ref("w1:p1"), "")
