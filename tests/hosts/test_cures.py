"""Faults of other hosts: each test does what the message says, and sees the fault go."""

from tests.cures.advice import advice_on, command_in


def status(home):
    return home.selfid("status", "--host", "bare", "--json")


def test_add_a_key_that_the_host_accepts(home, fleet, bare):
    bare.authorized_keys.write_text("")
    assert "`ssh-copy-id`" in advice_on("authentication_needed", status(home))
    bare.authorized_keys.write_text(fleet.key)  # all that ssh-copy-id does, once it has a password
    assert status(home).code == 0


def test_accept_the_hosts_key_by_logging_in(home, fleet, bare):
    fleet.known_hosts.write_text("")
    ssh, destination = command_in(advice_on("host_key_unknown", status(home))).split()
    assert home.run(ssh, "-oStrictHostKeyChecking=accept-new", destination, "true").code == 0
    assert status(home).code == 0


def test_set_the_command_of_a_host_that_lacks_selfid(home, fleet, bare):
    fleet.configure("bare", command="/nowhere/selfid")
    fleet.configure("bare", **{command_in(advice_on("selfid_missing", status(home))): "selfid"})
    assert status(home).code == 0


def test_update_the_side_that_is_named(home, fleet, bare):
    bare.reply_with({"version": "0.0.1"})
    assert advice_on("update_needed", status(home)) == "update selfid on that host"
    bare.replace_selfid('exec selfid "$@"')
    assert status(home).code == 0


def test_see_why_a_host_is_missing(home, fleet, bare):
    bare.authorized_keys.write_text("")
    advice = advice_on("hosts_missing", home.selfid("where", "t:a", "--all-hosts", "--json"))
    assert "ssh-copy-id" in home.run(*command_in(advice).split()).out
    bare.authorized_keys.write_text(fleet.key)
    assert home.selfid("where", "t:a", "--all-hosts").code == 3


def test_release_a_seat_on_all_hosts_but_one(home, tmux, build):
    home.selfid("label", "t:a", "--pane", tmux.ref("%0"))
    build.seat("t:a", "%2")
    refused = home.selfid("where", "t:a", "--all-hosts", "--json")
    assert advice_on("several_hosts", refused) == "release it on all but one"
    home.selfid("release", "t:a")
    assert home.selfid("where", "t:a", "--all-hosts").out == build.ref("%2")
