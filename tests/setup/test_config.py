"""config.yaml: what it takes, and how it says what is wrong."""

from random import Random

import pytest

from selfid.config import MAX_BYTES, Config, Host, load
from selfid.config.reader import KEYS
from selfid.errors import ConfigError
from selfid.model import Server
from tests.setup.samples import damaged, put
from tests.stages.base import PROJECT
from tests.stages.cast import Claude

FILE = ".config/selfid/config.yaml"
EVERY_KEY = """\
servers:
  - tmux:~/team.sock
  - herdr:/srv/herdr.sock
shared_hosts:
  - task-runner serve
  - [python3, my daemon.py]
sender: ~/bin/send.sh --via 'a b'
report: false
deadline: 0.5
host_command: ~/.local/bin/selfid
host_deadline: 20
hosts:
  build:
    ssh: me@build.example
    label: Büro
    command: /opt/selfid
    deadline: 5
  lab: {ssh: "ssh://lab.example:2222"}
"""
SAVED = {
    "plain": EVERY_KEY,
    "BOM": "\ufeff" + EVERY_KEY,
    "CRLF": EVERY_KEY.replace("\n", "\r\n"),
    "comments": "# mine\n---\n" + EVERY_KEY.replace("\n", "  # why\n\n"),
    "no last line end": EVERY_KEY.rstrip(),
}


def complaint(home, content):
    path = put(home, FILE, content)
    with pytest.raises(ConfigError) as refusal:
        load()
    named, _, problem = str(refusal.value).partition(": ")
    assert (named, "; " in problem, "\n" in problem) == (str(path), True, False)
    return problem


@pytest.mark.parametrize("saved", SAVED)
def test_every_key_is_read_however_the_file_was_saved(in_home, saved):
    put(in_home, FILE, SAVED[saved])
    assert load() == Config(
        servers=(Server("tmux", f"{in_home.path}/team.sock"), Server("herdr", "/srv/herdr.sock")),
        daemons=(("task-runner", "serve"), ("python3", "my daemon.py")),
        sender=(f"{in_home.path}/bin/send.sh", "--via", "a b"),
        report=False,
        deadline=0.5,
        hosts={
            "build": Host("build", "me@build.example", "Büro", "/opt/selfid", 5),
            "lab": Host("lab", "ssh://lab.example:2222", "lab", "~/.local/bin/selfid", 20),
        },
    )


@pytest.mark.parametrize("content", [None, "", "\ufeff", "# nothing yet\n", "---\n", "".join(f"{k}:\n" for k in KEYS)])
def test_a_missing_or_empty_file_gives_the_defaults(in_home, content):
    if content is not None:
        put(in_home, FILE, content)
    assert load() == Config()


def test_xdg_config_home_names_the_folder(in_home, monkeypatch):
    put(in_home, "other/selfid/config.yaml", "deadline: 7")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(in_home.path / "other"))
    assert load().deadline == 7


def test_a_hosts_name_is_taken_as_written(in_home):
    names = ["no", "010", "1.10", "null", "2024-01-01"]
    put(in_home, FILE, "hosts:\n" + "".join(f"  {name}: {{ssh: a}}\n" for name in names))
    assert list(load().hosts) == names


def test_hosts_can_share_settings_through_an_anchor(in_home):
    put(in_home, FILE, "hosts:\n  a: &slow {ssh: a, deadline: 30}\n  b: &b {<<: *slow, ssh: b}\n  c: {<<: *b, ssh: c}")
    assert [(host.ssh, host.deadline) for host in load().hosts.values()] == [("a", 30), ("b", 30), ("c", 30)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sendr: a", "unknown key 'sendr' in the file"),
        ("hosts: {a: {ssh: a, port: 22}}", "unknown key 'port' in hosts.a"),
        ("deadline: 1\ndeadline: 2", "line 2: 'deadline' is set twice"),
        ("- a", "the file is not a mapping"),
        ("servers: tmux:/a", "servers is not a list"),
        ("servers: [/a]", "'/a' is no server"),
        ("servers:\n  - tmux: /a", "an entry of servers is not text"),
        ("shared_hosts: [1]", "an entry of shared_hosts is not text"),
        ("sender: [a, 1]", "a word of sender is not text"),
        ("sender: []", "sender is empty"),
        ("sender: a 'b", "sender has an unclosed quote"),
        ('sender: "\\ud800"', "impossible character"),
        ("report: 'false'", "report is not true or false"),
        *((f"deadline: {value}", "deadline is not a number") for value in ("2s", "'2'", "true", "0", "601", ".nan")),
        ("host_deadline: []", "host_deadline is not a number"),
        ("host_command: [a]", "host_command is not text"),
        ("hosts: [a]", "hosts is not a mapping"),
        ("hosts: {a: me@host}", "hosts.a is not a mapping"),
        ("hosts: {a: }", "hosts.a has no `ssh`"),
        ("hosts: {a: {ssh: -oProxyCommand=x}}", "hosts.a.ssh is not one destination"),
        ("hosts: {a: {ssh: host -p 22}}", "hosts.a.ssh is not one destination"),
        ("hosts: {a: {ssh: a, label: 1}}", "hosts.a.label is not text"),
        ("hosts: {local: {ssh: a}}", "'local' cannot name a host"),
        ("hosts: {'a:b': {ssh: a}}", "'a:b' cannot name a host"),
        ("hosts:\n\ta: 1", "line 2"),
        ("report: true\ndeadline:\xa01\nsender: a", "line 2 to 3"),
        ("? [a]\n: 1", "line 1: a key must be a word"),
        ("sender: !!python/object/apply:os.getcwd []", "line 1"),
        ("sender: !!timestamp a", "YAML cannot take"),
        pytest.param("a: " + "[" * 2000, "YAML cannot take", id="nested"),
        ("sender: é".encode("latin-1"), "not plain UTF-8"),
        pytest.param("#" * (MAX_BYTES + 1), f"larger than {MAX_BYTES} bytes", id="large"),
    ],
)
def test_what_is_wrong_is_named_with_the_file_and_a_cure(in_home, content, cause):
    assert cause in complaint(in_home, content)


def test_a_folder_in_its_place_is_named(in_home):
    (in_home.path / FILE).mkdir(parents=True)
    with pytest.raises(ConfigError, match="Is a directory; make it a readable file"):
        load()


def test_damaged_input_is_read_or_refused_in_one_line(in_home):
    random, refused = Random(1), 0
    for _ in range(300):
        content = damaged(EVERY_KEY.encode(), random)
        put(in_home, FILE, content)
        try:
            load()
        except ConfigError:
            refused += bool(complaint(in_home, content))
    assert 50 < refused < 300


def test_a_broken_config_stops_a_command_but_never_a_hook(home, tmux):
    path = home.configure("sendr: a")
    agent = Claude(tmux, "%0")
    stopped = agent.run("selfid whoami")
    assert (stopped.code, stopped.err.startswith(f"selfid: {path}: unknown key")) == (1, True)
    assert agent.hook("SessionStart") == (0, "", "")
    assert tmux.session_of("%0") == agent.session
    assert agent.hook(command="selfid exec --hook -- printenv TMUX_PANE")[:2] == (0, "%0")


def test_the_manual_lists_every_key():
    page = (PROJECT / "docs/config.md").read_text()
    assert [key for key in KEYS if f"| `{key}` |" not in page] == []


def test_the_parsed_copy_gives_the_same_settings_without_the_yaml_reader(in_home):
    in_home.configure(EVERY_KEY)
    assert repr(load()) == repr(load())
    assert "yaml" not in in_home.selfid("whoami", PYTHONPROFILEIMPORTTIME="1").err


def test_the_parsed_copy_counts_only_for_its_own_bytes_and_only_whole(in_home):
    copy = in_home.path / ".local/state/selfid/config.parsed"
    for seconds in 3, 4:
        in_home.configure(f"deadline: {seconds}")
        assert load().deadline == seconds
    whole = copy.read_bytes()
    for length in range(len(whole)):
        copy.write_bytes(whole[:length])
        assert load().deadline == 4
