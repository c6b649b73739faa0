"""Each kind of trouble has its own name, and costs only that host."""

import json

import pytest

from selfid.version import __version__
from tests.hosts.sshd import make_key, script

OURS = {"oldest": 1, "newest": 1}
NO_SEATS = {"seats": [], "unreachable": []}


def forget_key(fleet, host):
    lines = fleet.known_hosts.read_text().splitlines(keepends=True)
    fleet.known_hosts.write_text("".join(line for line in lines if host.key not in line))


def test_bad_hosts_get_their_own_health_while_the_rest_answer_in_full(home, fleet, build):
    build.seat("t:a", "%0")
    build.seat("t:b", "%1")
    fleet.add_port("refused", listening=False)
    fleet.add_port("silent", listening=True, deadline=1)
    fleet.add("hung", deadline=2).replace_selfid("exec tail -f /dev/null")
    fleet.add("locked").authorized_keys.write_text("")
    forget_key(fleet, fleet.add("stranger"))
    fleet.add("empty", command="~/nowhere/selfid")
    fleet.add("newer").reply_with({"protocol": {"oldest": 7, "newest": 9}})
    troubled = {
        "refused": "unreachable",
        "silent": "unreachable",
        "hung": "unreachable",
        "locked": "authentication needed",
        "stranger": "host key unknown",
        "empty": "selfid missing",
        "newer": "update needed",
    }

    states = fleet.states()
    assert {name: state["health"] for name, state in states.items()} == {"local": "ok", "build": "ok", **troubled}
    assert (states["build"]["version"], states["build"]["capabilities"]) == (
        __version__,
        states["local"]["capabilities"],
    )
    assert "Connection refused" in states["refused"]["detail"]
    assert "no answer in 2 s" in states["hung"]["detail"]
    assert all("; " in states[name]["detail"] for name in troubled)
    found = home.selfid("status", "--all-hosts", "--json").json
    assert [(row["seat"], row["verdict"]) for row in found["seats"]] == [("t:a", "ok"), ("t:b", "ok")]
    assert {each["host"][4:]: each["health"] for each in found["missing_hosts"]} == troubled


def test_a_host_that_was_down_has_lost_nothing(home, fleet, build):
    build.seat("t:a", "%0")
    build.authorized_keys.write_text("")
    assert home.selfid("repair", "--all-hosts").code == 7
    build.authorized_keys.write_text(fleet.key)
    assert home.selfid("where", "t:a", "--all-hosts").out == build.ref("%0")


def test_a_changed_host_key_is_refused_and_not_recorded(fleet, bare):
    known = fleet.known_hosts.read_text().replace(bare.key, make_key(bare.home.path / "other_key"))
    fleet.known_hosts.write_text(known)
    assert fleet.states()["bare"]["health"] == "host key unknown"
    assert (fleet.known_hosts.read_text(), bare.logins()) == (known, 0)


@pytest.mark.parametrize("doubted", ["bare", "gate"])
def test_nothing_prompts_even_on_a_terminal(home, tmux, fleet, bare, doubted):
    hosts = {"bare": bare, "gate": fleet.add("gate")}
    fleet.remove("gate")
    fleet.set_ssh("bare", "ProxyJump gate")
    forget_key(fleet, hosts[doubted])
    askpass = script(home.path / "askpass", f"touch {home.path}/asked; echo yes")
    listed = tmux.ask("%0", f"SSH_ASKPASS={askpass} SSH_ASKPASS_REQUIRE=force selfid hosts --json")
    assert listed.json["hosts"][1]["health"] == "host key unknown"
    assert not (home.path / "asked").exists()
    assert "fingerprint" not in tmux.screen("%0")


def test_a_host_that_wants_a_password_needs_authentication(fleet):
    fleet.add("locked", settings="PasswordAuthentication yes\nPubkeyAuthentication no")
    assert fleet.states()["locked"]["health"] == "authentication needed"


def test_a_quiet_ssh_config_hides_no_cause(fleet, bare):
    fleet.set_ssh("bare", "LogLevel QUIET")
    bare.authorized_keys.write_text("")
    assert fleet.states()["bare"]["health"] == "authentication needed"


def test_a_banner_is_not_taken_for_a_cause(home, fleet):
    (home.path / "banner").write_text("Host key verification failed? Call the help desk.\n")
    fleet.add("locked", settings=f"Banner {home.path}/banner").authorized_keys.write_text("")
    assert fleet.states()["locked"]["health"] == "authentication needed"


def test_a_machine_without_ssh_says_so(home, fleet):
    fleet.add_port("down", listening=False)
    (home.path / "bin/ssh").unlink()
    (home.path / "bin/selfid").symlink_to(home.run("sh", "-c", "command -v selfid").out)
    listed = home.selfid("hosts", "--json", PATH=str(home.path / "bin"))
    assert "OpenSSH's client cannot be run here" in listed.json["hosts"][1]["detail"]


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        ({"protocol": {"oldest": 2, "newest": 3}}, "speaks up to 1; update selfid here"),
        ({"protocol": {"oldest": 0, "newest": 0}}, "protocol 0, and this selfid needs 1; update selfid on that host"),
        ({"version": "0.0.1"}, "protocol 0, and this selfid needs 1; update selfid on that host"),
        ({"protocol": {"oldest": 1, "newest": 2}, "capabilities": ["status"], "result": 1}, "update selfid here"),
    ],
    ids=["newer", "older", "no protocol field", "newer and not understood"],
)
def test_another_protocol_names_the_side_to_update(home, bare, reply, cure):
    bare.reply_with(reply)
    refused = home.selfid("status", "--host", "bare")
    assert refused.code == 4
    assert refused.err.startswith("selfid: ssh:bare: update needed: ")
    assert refused.err.endswith(cure)


def test_a_selfid_that_takes_no_requests_needs_an_update(fleet, bare):
    bare.replace_selfid("echo no such command >&2; exit 2")
    state = fleet.states()["bare"]
    assert state["health"] == "update needed"
    assert "(no such command); update selfid on that host" in state["detail"]


def test_another_version_with_a_shared_protocol_is_ok(home, fleet, bare):
    greeting = {"protocol": {"oldest": 1, "newest": 5}, "version": "9.0", "capabilities": ["status", "teleport"]}
    bare.reply_with(greeting | {"novelty": 1, "result": NO_SEATS | {"novelty": 2}})
    assert (fleet.states()["bare"]["health"], fleet.states()["bare"]["version"]) == ("ok", "9.0")
    assert home.selfid("status", "--host", "bare", "--check").code == 0


def test_an_old_host_loses_only_what_it_lacks(home, fleet, bare):
    bare.reply_with({"protocol": OURS, "capabilities": ["status"], "result": NO_SEATS})
    assert fleet.states()["bare"]["health"] == "ok"
    assert home.selfid("status", "--all-hosts", "--check").code == 0
    assert "cannot do `sessions`; update selfid on that host" in home.selfid("sessions", "--all-hosts").err


@pytest.mark.parametrize("protocol", [{"protocol": {"oldest": 2, "newest": 2}}, {}], ids=["newer", "protocol 0"])
def test_a_caller_of_another_protocol_changes_nothing_and_learns_ours(home, tmux, protocol):
    request = protocol | {"call": "label", "arguments": {"seat": "t:a", "pane": tmux.ref("%0")}}
    reply = json.loads(home.selfid("rpc", stdin=json.dumps(request)).out.removeprefix("selfid-reply "))
    assert (reply["protocol"], reply["result"], tmux.label_of("%0")) == (OURS, None, "")


@pytest.mark.parametrize("arguments", [None, {}, {"seat": 1}, {"seat": "t:a", "more": 1}, {"seat": "t:" + "a" * 2**20}])
def test_a_senseless_request_is_refused(home, arguments):
    served = home.selfid("rpc", stdin=json.dumps({"protocol": OURS, "call": "where", "arguments": arguments}))
    assert (json.loads(served.out.removeprefix("selfid-reply "))["failure"]["reason"], served.err) == ("usage", "")


def test_another_hosts_broken_config_is_named_with_the_host(home, bare):
    config = bare.home.configure("deadlin: 1")
    failed = home.selfid("status", "--host", "bare")
    assert failed.code == 1
    assert failed.err.startswith(f"selfid: ssh:bare: {config}: unknown key 'deadlin'")
