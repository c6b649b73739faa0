"""A recorded process is never mistaken for a later one: after a reboot, in a new container or on another machine."""

import shlex

import pytest

from tests.faults.state import sql, store_file
from tests.stages.base import AS_ON_MACOS

NAMESPACES = "unshare --map-root-user --pid --fork --kill-child --mount-proc --uts"
START_TMUX = "tmux -S $HOME/{socket} -f /dev/null new-session -d bash"


@pytest.fixture
def container(home):
    """Runs a script in new namespaces, where pids start again from 1."""
    if AS_ON_MACOS or home.run("sh", "-c", f"{NAMESPACES} true").code:
        pytest.skip("this needs Linux's namespaces")

    def run(*lines, hostname="box"):
        rename = shlex.join(["python", "-c", f"import socket; socket.sethostname({hostname!r})"])
        script = "; ".join([rename, *lines, ":"])
        return home.run("sh", "-c", f"{NAMESPACES} sh -c {shlex.quote(script)}").out.splitlines()

    return run


def seat_in_a_new_server(seat, socket="tmux.sock"):
    return START_TMUX.format(socket=socket), f"selfid label {seat} --pane tmux:$HOME/{socket}:%0 --field status"


VERDICT = "selfid status dev:alice --field seats.0.verdict"


def test_after_a_container_restarts_its_seats_are_gone_and_block_nothing(container, home):
    assert container(*seat_in_a_new_server("dev:alice")) == ["found"]
    sql(store_file(home), "UPDATE placements SET pid_space = 'pid:[1]'")  # Linux may or may not reuse the number
    start, label = seat_in_a_new_server("dev:bob")
    assert container(start, VERDICT, label) == ["gone", "found"]


def test_also_where_the_socket_went_with_the_container(container, home):
    container(*seat_in_a_new_server("dev:alice"))
    sql(store_file(home), "UPDATE placements SET pid_space = 'pid:[1]'")
    (home.path / "tmux.sock").unlink()
    assert container(f"export CODEX_SANDBOX=1; {VERDICT}") == ["unreachable"]
    assert container(VERDICT) == ["gone"]


def test_machines_that_share_a_home_keep_their_own_seats(container, home):
    container(*seat_in_a_new_server("dev:alice"), hostname="one")
    sql(store_file(home), "UPDATE placements SET boot = 'its own'")
    first = sql(store_file(home), "SELECT * FROM placements")

    told = container(
        "selfid repair", *seat_in_a_new_server("dev:alice"), VERDICT, "selfid release dev:alice", hostname="two"
    )

    assert (told, sql(store_file(home), "SELECT * FROM placements")) == (["nothing to repair", "found", "ok"], first)


def test_a_machine_that_is_renamed_keeps_its_seats(tmux, home):
    tmux.ask("%1", "selfid claim dev:alice")
    if sql(store_file(home), "SELECT boot FROM placements") == [("",)]:
        pytest.skip("only Linux goes by the machine's name")
    sql(store_file(home), "UPDATE placements SET machine = 'its old name'")
    assert home.selfid("where", "dev:alice", "--field", "reason").out == "placement_live"


@pytest.mark.skipif(AS_ON_MACOS, reason="on macOS a start time is a date, which no later boot repeats")
@pytest.mark.parametrize("pid_space", ["pid_space", "'pid:[1]'"])
def test_the_same_pid_and_start_time_in_another_boot_is_another_process(tmux, home, pid_space):
    tmux.ask("%1", "selfid claim dev:alice")
    tmux.label("%1", "")
    sql(store_file(home), f"UPDATE placements SET boot = 'an earlier one', pid_space = {pid_space}")
    assert home.selfid("where", "dev:alice", "--field", "reason").out == "gone"
    assert tmux.ask("%1", "selfid claim dev:bob").code == 0
