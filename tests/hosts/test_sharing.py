"""selfid never ends a connection that the user's own ssh shares, and leaves no stuck one behind."""

import subprocess

import psutil
import pytest

from tests.stages.base import eventually, is_running

ROUTES = {
    "direct": {"bare": ["ControlMaster auto"]},
    "kept open, through a jump host": {"bare": ["ControlMaster auto", "ControlPersist 120", "ProxyJump gate"]},
    "only the jump host is shared": {"bare": ["ProxyJump gate"], "gate": ["ControlMaster auto"]},
    "the first of two jump hosts": {"bare": ["ProxyJump gate,inner"], "gate": ["ControlMaster auto"]},
    "a ProxyCommand": {"bare": ["ProxyCommand ssh -q -W '[%h]:%p' gate"], "gate": ["ControlMaster auto"]},
}


def start(fleet, *argv):
    pipe = subprocess.PIPE
    process = fleet.enter_context(subprocess.Popen(argv, env=fleet.home.env, stdin=pipe, stdout=pipe, text=True))
    fleet.callback(process.kill)
    return process


def echoes(session, line):
    print(line, file=session.stdin, flush=True)
    return session.stdout.readline() == f"{line}\n"


@pytest.mark.parametrize(
    ("name", "ending"), [*((name, "reply") for name in ROUTES), *((name, "deadline") for name in list(ROUTES)[:2])]
)
def test_a_session_that_the_user_opens_meanwhile_outlives_the_request(home, fleet, bare, name, ending):
    route = ROUTES[name]
    for jump_host in ("gate", "inner"):
        fleet.add(jump_host)
        fleet.remove(jump_host)
    for host, options in route.items():
        fleet.set_ssh(host, f"ControlPath {home.path}/{host}.master", *options)
    fleet.callback(home.run, "ssh", "-O", "exit", "bare")
    bare.replace_selfid('touch ~/asked; until [ -e ~/go ]; do sleep 0.02; done; exec selfid "$@"')
    fleet.configure("bare", deadline=4 if ending == "deadline" else 60)
    request = start(fleet, "selfid", "hosts")
    eventually((bare.home.path / "asked").exists, "the request")
    session = start(fleet, "ssh", "gate" if "gate" in route else "bare", "cat")
    assert echoes(session, "before")
    if ending == "reply":
        (bare.home.path / "go").touch()
    assert ("unreachable" in request.communicate(timeout=30)[0]) == (ending == "deadline")
    assert echoes(session, "after")


def test_a_proxy_whose_master_persists_still_opens_one(home, fleet, bare):
    fleet.add("gate")
    fleet.remove("gate")
    fleet.set_ssh("gate", f"ControlPath {home.path}/gate.master", "ControlMaster auto", "ControlPersist 120")
    fleet.set_ssh("bare", "ProxyCommand ssh -W '[%h]:%p' gate")
    fleet.callback(home.run, "ssh", "-O", "exit", "gate")
    fleet.configure("bare", deadline=60)
    assert (fleet.states()["bare"]["health"], home.run("ssh", "-O", "check", "gate").code) == ("ok", 0)


def test_the_ssh_for_a_silent_jump_host_is_ended(fleet, bare):
    fleet.add_port("gate", listening=True)
    fleet.remove("gate")
    fleet.set_ssh("bare", "ProxyJump gate")
    fleet.configure("bare", deadline=1)
    assert fleet.states()["bare"]["health"] == "unreachable"
    everyone = psutil.process_iter(["cmdline"], ad_value=[])
    ours = [each.pid for each in everyone if str(fleet.ssh_config) in each.info["cmdline"]]
    assert eventually(lambda: not any(map(is_running, ours)), "the jump host's ssh to end", seconds=10)
