"""`selfid install` and `uninstall` as commands, and the files that they leave."""

import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from selfid.agents import AGENTS
from tests.setup.samples import FILES, JSON, TOML, put
from tests.stages.cast import Claude

ORIGINALS = {name: TOML["table"] if name.endswith(".toml") else JSON["two spaces"] for name in FILES}
each_agent = pytest.mark.parametrize("agent", ["claude", "codex"])

# Runs selfid, and kills it just before its Nth call of a function that changes files.
DIES_AT_STEP = """
import os, signal, sys
from selfid.cli import main
steps = iter(range(int(sys.argv.pop()) - 1, -1, -1))
def fatal(function):
    return lambda *a, **k: function(*a, **k) if next(steps) else os.kill(os.getpid(), signal.SIGKILL)
for name in ("makedirs", "open", "fchmod", "fsync", "replace", "chown", "unlink"):
    setattr(os, name, fatal(getattr(os, name)))
main()
"""


@pytest.fixture
def files(home):
    """Fill both agents' folders, and give a function that reads all that is in them."""
    for name, text in ORIGINALS.items():
        put(home, name, text)
    return lambda: {str(path.relative_to(home.path)): path.read_text() for path in home.path.glob(".c[lo][ad]*/*")}


@each_agent
def test_each_run_says_what_it_did(home, files, agent):
    assert "would add" in home.selfid("install", agent, "--dry-run").out
    assert files() == ORIGINALS
    assert ": added the SessionStart, PreToolUse and UserPromptSubmit hooks" in home.selfid("install", agent).out
    installed = files()
    assert {name for name in FILES if installed[name] != ORIGINALS[name]} == {n for n in FILES if FILES[n] == agent}
    assert "already has" in home.selfid("install", agent).out
    assert "would remove" in home.selfid("uninstall", agent, "--dry-run").out
    assert files() == installed
    assert all(edit["changed"] for edit in home.selfid("uninstall", agent, "--json").json["edits"])
    assert "nothing to remove" in home.selfid("uninstall", agent).out
    assert files() == ORIGINALS


def test_a_dry_run_makes_no_folder(home):
    assert home.selfid("install", "codex", "--dry-run").code == 0
    assert not (home.path / ".codex").exists()


def test_codexs_hook_review_is_left_to_the_user(home):
    assert "accept its hook review" in home.selfid("install", "codex").out


def test_an_unknown_agent_is_a_usage_error(home):
    refused = home.selfid("install", "eliza")
    assert (refused.code, refused.err.rpartition("; ")[2]) == (2, f"use one of {', '.join(AGENTS)}")


@pytest.mark.parametrize(
    ("agent", "variable", "name"),
    [("claude", "CLAUDE_CONFIG_DIR", "settings.json"), ("codex", "CODEX_HOME", "hooks.json")],
)
def test_the_agents_own_variable_names_its_folder(home, agent, variable, name):
    home.selfid("install", agent, **{variable: str(home.path / "else/where")})
    assert f"hook {agent}" in (home.path / "else/where" / name).read_text()


@pytest.mark.parametrize("launcher", [["selfid"], [sys.executable, "-m", "selfid"]], ids=["script", "module"])
def test_the_installed_hook_runs_without_selfid_on_the_path(home, tmux, launcher):
    home.run(*launcher, "install", "claude")
    settings = json.loads((home.path / ".claude/settings.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    agent = Claude(tmux, "%1")
    path = home.env["PATH"].replace(os.path.dirname(sys.executable), "/nowhere")
    assert agent.hook("SessionStart", f"PATH='{path}' {command}") == (0, "", "")
    assert tmux.session_of("%1") == agent.session


@pytest.mark.parametrize("name", FILES)
def test_a_symlink_and_its_targets_mode_and_owner_stay(home, name):
    target, link = put(home, "dotfiles/file", ORIGINALS[name]), home.path / name
    target.chmod(0o640)
    link.parent.mkdir()
    link.symlink_to("../dotfiles/file")
    before = target.stat()
    for command in ("install", "uninstall"):
        assert home.selfid(command, FILES[name]).code == 0
        assert (target.read_text() == ORIGINALS[name]) == (command == "uninstall")
        assert link.is_symlink()
        assert (target.stat().st_mode, target.stat().st_uid) == (before.st_mode, before.st_uid)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", '{\n  // mine\n  "a": 1\n}', "line 2 is not JSON"),
        (".claude/settings.json", '{"a": 1,}', "line 1 is not JSON"),
        (".claude/settings.json", "[]", "not a JSON object"),
        (".claude/settings.json", '{"hooks": []}', '"hooks" is not an object'),
        (".claude/settings.json", '{"hooks": {"PreToolUse": [{"hooks": 1}]}}', "hooks.PreToolUse"),
        (".claude/settings.json", "{}".encode("utf-16"), "not UTF-8"),
        (".claude/settings.json", "[" * 100_000, "nested too deeply"),
        (".codex/hooks.json", " " * 10_000_001, "larger than"),
        (".codex/config.toml", "[tui\n", "not TOML"),
        (".codex/config.toml", "a = 1\na = 2\n", "not TOML"),
        (".codex/config.toml", '[tui]\nterminal_title = "model"\n', "tui.terminal_title is not a list"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_nothing_is_written(home, name, content, cause):
    path = put(home, name, content)
    original = path.read_bytes()
    for command in ("install", "uninstall"):
        refused = home.selfid(command, FILES[name])
        assert (refused.code, refused.out, len(refused.err.splitlines())) == (1, "", 1)
        assert refused.err.startswith(f"selfid: {path} was left as it is: ")
        assert cause in refused.err
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], original)


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_kill_at_any_step_leaves_whole_files_and_the_next_run_finishes(home, files, command):
    def run(command, step=1000):
        return home.run(sys.executable, "-c", DIES_AT_STEP, command, "codex", step).code

    run("install")
    installed = files()
    before, after = (ORIGINALS, installed) if command == "install" else (installed, ORIGINALS)
    for step in range(1, 100):
        for name, text in before.items():
            put(home, name, text)
        if (code := run(command, step)) == 0:
            break
        assert code == -signal.SIGKILL
        assert all(files()[name] in (before[name], after[name]) for name in FILES)
        assert (run(command), files()) == (0, after)
    assert (step > 10, files()) == (True, after)


@each_agent
def test_a_full_disk_loses_nothing(home, files, agent):
    # A limit on the size of files fails a write half-way, as a full disk does.
    failed = home.run("sh", "-c", f"ulimit -f 1; PYTHONDONTWRITEBYTECODE=1 selfid install {agent}")
    assert (failed.code, files()) == (1, ORIGINALS)
    assert failed.err.endswith("was left as it is: File too large; make room or allow access there")


@pytest.mark.parametrize("mode", [0o500, 0o000], ids=["read-only", "unreadable"])
def test_a_closed_folder_loses_nothing(home, files, mode):
    bound_by_modes = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    (home.path / ".codex").chmod(mode)
    failed = home.run(*bound_by_modes, "selfid", "install", "codex")
    (home.path / ".codex").chmod(0o700)
    assert (failed.code, files()) == (1, ORIGINALS)
    assert ("is read-only" if mode else "was left as it is: Permission denied") in failed.err


def test_installs_at_once_add_one_set_of_hooks(home, files):
    with ThreadPoolExecutor() as pool:
        assert {outcome.code for outcome in pool.map(lambda _: home.selfid("install", "codex"), range(5))} == {0}
    assert files()[".codex/hooks.json"].count("hook codex") == 3
    home.selfid("uninstall", "codex")
    assert files() == ORIGINALS
