"""Hosts are asked together, within bounds, and again under --watch."""

import json
import signal
import threading
from concurrent.futures import Future

import psutil
import pytest

from selfid.config import Host
from selfid.errors import SelfidError
from selfid.remote.client import HostState, Reply
from selfid.remote.fleet import AT_ONCE, MAX_BACKOFF_SECONDS, Watch, ask_all
from tests.stages.base import eventually, is_running

STATE = HostState("ssh:a", "a", "ok")
GOOD, BAD = Reply(STATE, "seats"), Reply(STATE, error=SelfidError("down"))


def host(name):
    return Host(name, name, name, "selfid", 10)


def requests_out_at(reply_at, ticks):
    """The ticks of a watch at which it asks a host, whose reply to a request made at a tick is `reply_at(tick)`."""
    asked = []

    class Pool:
        def submit(self, *_):
            asked.append(now)
            future = Future()
            if reply := reply_at(now):
                future.set_result(reply)
            return future

    watch = Watch({"a": host("a")}, None, Pool(), 1)
    for now in range(ticks):
        watch.replies(now)
    return asked


def test_a_healthy_host_is_asked_at_every_tick():
    assert requests_out_at(lambda _: GOOD, 4) == [0, 1, 2, 3]


def test_a_host_that_has_not_answered_is_not_asked_again():
    assert requests_out_at(lambda _: None, 100) == [0]


def test_a_failing_host_is_asked_ever_less_often_up_to_a_limit():
    assert requests_out_at(lambda _: BAD, 200) == [0, 2, 6, 14, 30, 62, 62 + MAX_BACKOFF_SECONDS, 182]


def test_a_host_that_recovers_is_asked_at_every_tick_again():
    assert requests_out_at(lambda now: BAD if now < 10 else GOOD, 17) == [0, 2, 6, 14, 15, 16]


def test_a_bounded_number_of_hosts_is_asked_at_once_and_their_order_is_kept():
    together, threads = threading.Barrier(AT_ONCE, timeout=30), set()

    def ask(asked):
        threads.add(threading.get_ident())
        together.wait()
        return asked.name

    names = [f"h{number}" for number in range(3 * AT_ONCE)]
    assert ask_all(map(host, names), ask, lambda done, total: None) == names
    assert len(threads) == AT_ONCE


def test_real_hosts_are_asked_at_the_same_time(home, fleet):
    for name, other in (("one", "two"), ("two", "one")):
        waits = f"touch {home.path}/{name}; until [ -e {home.path}/{other} ]; do sleep 0.02; done"
        fleet.add(name).replace_selfid(f'{waits}; exec selfid "$@"')
    assert [state["health"] for state in fleet.states().values()] == ["ok"] * 3


def test_a_terminal_shows_progress(tmux, fleet, bare):
    fleet.add_port("silent", listening=True)
    tmux.type("%0", "selfid hosts")
    assert eventually(lambda: "1 of 2 hosts have answered" in tmux.screen("%0"), "progress")


def test_a_watch_follows_one_host_while_another_hangs(home, fleet, build, tmux):
    def shows(verdict):
        views = [json.loads(line) for line in (home.path / "out").read_text().split("\n")[:-1]]
        return views and verdict in [row["verdict"] for row in views[-1]["seats"] if row["seat"] == "t:a"] and views[-1]

    hung = fleet.add("hung")
    hung.replace_selfid("exec tail -f /dev/null")
    build.seat("t:a", "%0")
    (home.path / "out").touch()
    tmux.type("%0", "selfid status --watch --all-hosts --json >~/out")
    eventually(lambda: shows("ok"), "the seat")
    build.tmux.close("%0")
    view = eventually(lambda: shows("gone"), "the change")
    assert [each["host"] for each in view["missing_hosts"]] == ["ssh:hung"]
    assert hung.logins() == 1


@pytest.mark.parametrize("command", ["hosts", "status --watch --host hung"])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda each: each.name)
def test_an_ended_command_leaves_no_ssh_behind(tmux, fleet, command, ending):
    hung = fleet.add("hung")
    hung.replace_selfid("exec tail -f /dev/null")
    tmux.type("%0", f"selfid {command}")
    eventually(hung.logins, "the request")
    (ssh,) = (each for each in psutil.Process(tmux.server_pid()).children(recursive=True) if each.name() == "ssh")
    ssh.parent().send_signal(ending)
    assert eventually(lambda: not is_running(ssh.pid), "ssh to end", seconds=10)
