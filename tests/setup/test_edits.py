"""What install does to a file's text, and that uninstall undoes exactly that."""

import json
import tomllib
from random import Random

import pytest

from selfid.agents import driver
from selfid.agents.codex.settings import DEFAULT_TITLE
from selfid.commands.install import install, is_installed, uninstall
from selfid.errors import SelfidError
from tests.setup.samples import FILES, JSON, SETTINGS, THEIR_HOOK, TOML, damaged, put

CLAUDE, CODEX = ".claude/settings.json", ".codex/config.toml"
SAVED = {
    "plain": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\r", "").replace("\n", "\r\n"),
}


def text_of(path):
    return path.read_bytes().decode("utf-8-sig")


def hooks_are_added(before, after):
    before, after = json.loads(before.strip() or "{}"), json.loads(after)
    for event in ("SessionStart", "PreToolUse", "UserPromptSubmit"):
        ours = after["hooks"][event][-1]
        assert " hook " in ours["hooks"][0]["command"]
        before.setdefault("hooks", {}).setdefault(event, []).append(ours)
    return after == before


def title_is_added(before, after):
    before = tomllib.loads(before)
    before.setdefault("tui", {}).setdefault("terminal_title", [*DEFAULT_TITLE]).append("thread-id")
    return tomllib.loads(after) == before


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("name", "sample"), [*((CLAUDE, each) for each in JSON), *((CODEX, each) for each in TOML)])
def test_install_adds_once_and_uninstall_restores_every_byte(in_home, name, sample, saved):
    samples, is_added = (JSON, hooks_are_added) if name == CLAUDE else (TOML, title_is_added)
    original = SAVED[saved](samples[sample]).encode()
    path, agent = put(in_home, name, original), FILES[name]
    install(agent)
    installed = path.read_bytes()
    assert is_added(samples[sample], text_of(path))
    assert all(map(is_installed, driver(agent).settings()))
    if saved != "plain" and b"\n" in original:
        assert installed.startswith(original[:3])
        assert installed.count(b"\n") == installed.count(b"\r\n")
    assert not any(edit.changed for edit in install(agent).edits)
    uninstall(agent)
    assert path.read_bytes() == original
    assert not any(edit.changed for edit in uninstall(agent).edits)


@pytest.mark.parametrize("sample", JSON)
def test_uninstall_restores_every_byte_after_an_allowance(in_home, sample):
    path = put(in_home, CLAUDE, JSON[sample])
    install("claude", allow_send=True)
    assert len(json.loads(path.read_text())["sandbox"]["excludedCommands"]) == 1
    uninstall("claude")
    assert path.read_bytes() == JSON[sample].encode()


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_file_that_install_made_goes_again(in_home, agent):
    folder = in_home.path / f".{agent}"
    uninstall(agent)
    assert not folder.exists()
    install(agent)
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    uninstall(agent)
    assert list(folder.iterdir()) == []


def test_a_thread_id_of_the_users_own_stays(in_home):
    theirs = '[tui]\nterminal_title = ["thread-id", "model"]\n'
    path = put(in_home, CODEX, theirs)
    for remove in (False, True):
        (uninstall if remove else install)("codex")
        assert path.read_text() == theirs


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ('"activity", ', "", {"tui": {"terminal_title": ["thread-name", "project-name"]}}),
        ('"thread-id"]', '"thread-id", "model"]', {"tui": {"terminal_title": [*DEFAULT_TITLE, "model"]}}),
        (', "thread-id"]', "]", {"tui": {"terminal_title": DEFAULT_TITLE}}),
        ('"]\n', '"]\nanimations = false\n', {"tui": {"animations": False}}),
        ("line\n", "line\nanimations = false\n", {"tui": {"animations": False}}),
        ("line\n", "line\n[hooks.state.a]\ntrusted = 1\n", {"hooks": {"state": {"a": {"trusted": 1}}}}),
        ('"]\n', '"]\n[tui.keymap]\nquit = "q"\n', {"tui": {"keymap": {"quit": "q"}}}),
        (', "', ',\n  "', {}),
    ],
)
def test_later_changes_to_the_toml_outlive_uninstall(in_home, old, new, left):
    path = put(in_home, CODEX, 'model = "o3"\n')
    install("codex")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    uninstall("codex")
    assert tomllib.loads(path.read_text()) == {"model": "o3", **left}
    assert "selfid" not in path.read_text()


@pytest.mark.parametrize("indent", [2, None])
def test_later_hooks_outlive_uninstall_in_a_file_that_the_agent_rewrote(in_home, indent):
    path = put(in_home, CLAUDE, "{}")
    install("claude")
    document = json.loads(path.read_text())
    document["hooks"]["PreToolUse"][0]["hooks"] += THEIR_HOOK["hooks"]
    document["hooks"]["PreToolUse"].append(THEIR_HOOK)
    path.write_text(json.dumps(document, indent=indent))
    uninstall("claude")
    shared = document["hooks"]["PreToolUse"][0] | {"hooks": THEIR_HOOK["hooks"]}
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [shared, THEIR_HOOK]}}


@pytest.mark.parametrize(
    "command",
    [
        "selfid hook claude",
        "/bin/selfid exec --hook -- notify",
        "/bin/selfid hook claude && notify",
        "/bin/notify;/bin/selfid hook claude",
        "/bin/env A=1 /bin/python -P -m selfid hook claude",
        "",
    ],
)
def test_a_hook_of_the_users_that_resembles_ours_stays(in_home, command):
    theirs = json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}})
    path = put(in_home, CLAUDE, theirs)
    install("claude")
    assert hooks_are_added(theirs, path.read_text())
    uninstall("claude")
    assert path.read_text() == theirs


def test_a_moved_selfid_replaces_its_old_hooks(in_home, monkeypatch):
    path = put(in_home, CLAUDE, json.dumps(SETTINGS))
    with monkeypatch.context() as moved:
        moved.setattr("sys.argv", [str(in_home.path / "it's gone/selfid")])
        install("claude")
    assert not is_installed(*driver("claude").settings())
    install("claude")
    assert is_installed(*driver("claude").settings())
    assert hooks_are_added(json.dumps(SETTINGS), path.read_text())


@pytest.mark.parametrize("name", [CLAUDE, CODEX])
def test_a_damaged_file_is_refused_untouched_or_edited_reversibly(in_home, name):
    random, outcomes = Random(1), set()
    samples = [text.encode() for text in (JSON if name == CLAUDE else TOML).values()]
    for _ in range(400):
        original = damaged(random.choice(samples), random)
        path = put(in_home, name, original)
        try:
            install(FILES[name])
        except SelfidError as error:
            assert str(error).startswith(f"{path} was left as it is: ")
            outcomes.add("refused")
        else:
            assert (hooks_are_added if name == CLAUDE else title_is_added)(original.decode(), text_of(path)), original
            uninstall(FILES[name])
            outcomes.add("edited")
        assert (path.read_bytes() if path.exists() else b"\n") == original
    assert outcomes == {"refused", "edited"}
