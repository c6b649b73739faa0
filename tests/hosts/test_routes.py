"""The user's own ssh set-up decides how a host is reached."""

from tests.hosts.sshd import LOOPBACK, USER, script


def test_an_ssh_url_is_a_destination(fleet, bare):
    fleet.configure("bare", ssh=f"ssh://{USER.pw_name}@{LOOPBACK}:{bare.port}")
    assert (fleet.states()["bare"]["health"], bare.logins()) == ("ok", 1)


def test_a_jump_host_is_used(fleet, bare):
    gate = fleet.add("gate")
    fleet.remove("gate")
    fleet.set_ssh("bare", "ProxyJump gate")
    assert (fleet.states()["bare"]["health"], gate.logins()) == ("ok", 1)


def test_a_multiplexed_connection_is_shared(home, fleet, bare):
    fleet.set_ssh("bare", "ControlMaster auto", f"ControlPath {home.path}/master", "ControlPersist 120")
    fleet.callback(home.run, "ssh", "-O", "exit", "bare")
    assert [fleet.states()["bare"]["health"] for _ in range(2)] == ["ok", "ok"]
    assert bare.logins() == 1


def test_settings_for_logging_in_do_not_get_in_the_way(home, fleet, bare):
    taken_port = f"LocalForward {LOOPBACK}:{bare.port} {LOOPBACK}:{bare.port}"
    greeting = ("PermitLocalCommand yes", f"LocalCommand touch {home.path}/ran")
    fleet.set_ssh("bare", "RequestTTY force", "RemoteCommand false", "ExitOnForwardFailure yes", taken_port, *greeting)
    assert fleet.states()["bare"]["health"] == "ok"
    assert not (home.path / "ran").exists()


def test_a_hosts_command_may_start_at_its_home(fleet, bare):
    script(bare.home.path / "own-selfid", 'touch ~/used; exec selfid "$@"')
    fleet.configure("bare", command="~/own-selfid")
    assert fleet.states()["bare"]["health"] == "ok"
    assert (bare.home.path / "used").exists()


def test_banners_and_chatty_logins_do_not_break_a_reply(home, fleet):
    (home.path / "banner").write_text("Authorised use only.\n")
    host = fleet.add("chatty", tmux=True, settings=f"Banner {home.path}/banner")
    host.seat("t:a", "%0")
    host.replace_selfid(r"""printf 'Welcome\n{"a": 1}\n\377no line end'; echo tip >&2; selfid "$@"; printf Goodbye""")
    assert home.selfid("where", "t:a", "--host", "chatty") == (0, host.ref("%0"), "")
