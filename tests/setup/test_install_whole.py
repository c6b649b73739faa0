"""`install` changes all of an agent's files or none, puts the hooks where they work, and `doctor` says if they do."""

import json
import os
import sys
import tomllib

import pytest

from tests.setup.samples import JSON, put

SELFID = os.path.join(os.path.dirname(sys.executable), "selfid")
THEIR_TABLES = '[[hooks.PreToolUse]]\nmatcher = "Bash"\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "a"\n'
THEIR_LIST = '[hooks]\nPreToolUse = [{ hooks = [{ type = "command", command = "a" }] }]\n'


def contents(home):
    return {path: path.read_bytes() for path in home.path.glob(".c[lo][ad]*/**/*") if path.is_file()}


def findings(home, agent):
    checks = home.selfid("doctor", "--json").json["checks"]
    return [(each["level"], each["detail"]) for each in checks if each["topic"] == agent and each["level"] != "ok"]


def hooks_of_010(agent):
    group = {"hooks": [{"type": "command", "command": f"{SELFID} hook {agent}", "timeout": 10}]}
    return json.dumps({"hooks": {"SessionStart": [group], "PreToolUse": [group]}}, indent=2) + "\n"


@pytest.mark.parametrize("launcher", [["selfid"], ["python", "-m", "selfid"]], ids=["script", "module"])
@pytest.mark.parametrize("earlier", ["{}", hooks_of_010("claude")], ids=["new", "upgraded"])
def test_the_hook_runs_no_code_from_a_workspace_on_pythonpath(home, launcher, earlier):
    settings, mark = put(home, ".claude/settings.json", earlier), home.path / "escaped"
    workspace = put(home, "work/sitecustomize.py", f"open({str(mark)!r}, 'w')\n").parent
    assert home.run(*launcher, "install", "claude").code == 0
    groups = [group for event in json.loads(settings.read_text())["hooks"].values() for group in event]
    (command,) = {hook["command"] for group in groups for hook in group["hooks"]}
    assert home.run("sh", "-c", command, stdin="not json", PYTHONPATH=str(workspace)).code == 0
    assert ((home.path / ".local/state/selfid/hook.log").exists(), mark.exists()) == (True, False)


@pytest.mark.parametrize("linked", [False, True], ids=["file", "symlink"])
def test_a_read_only_file_changes_nothing_and_the_printed_change_can_be_made_by_hand(home, linked):
    config = put(home, ".codex/real.toml" if linked else ".codex/config.toml", 'model = "o3"\n')
    if linked:
        (home.path / ".codex/config.toml").symlink_to(config)
    config.chmod(0o444)
    before = contents(home)
    refused = home.selfid("install", "codex", "--allow-send")
    assert (refused.code, "config.toml is read-only" in refused.err, contents(home)) == (1, True, before)

    config.chmod(0o644)
    config.write_text("".join(f"{line[1:]}\n" for line in refused.out.splitlines()[3:]))
    config.chmod(0o444)
    assert (home.selfid("install", "codex").code, config.stat().st_mode & 0o777) == (0, 0o444)


def test_a_write_that_fails_undoes_those_before_it(home):
    put(home, ".codex/config.toml", "# mine\n" * 1000)
    before = contents(home)
    failed = home.run("sh", "-c", "ulimit -f 4; PYTHONDONTWRITEBYTECODE=1 selfid install codex")
    assert (failed.code, "config.toml was left" in failed.err, contents(home)) == (1, True, before)


def test_a_hard_link_stays_one_and_a_full_disk_does_not_cut_it(home):
    original = JSON["two spaces"]
    path, twin = put(home, ".claude/settings.json", original), home.path / "twin"
    twin.hardlink_to(path)
    assert home.run("sh", "-c", "ulimit -f 2; PYTHONDONTWRITEBYTECODE=1 selfid install claude --allow-send").code == 1
    assert twin.read_text() == original
    home.selfid("install", "claude")
    assert (twin.samefile(path), "hook claude" in twin.read_text()) == (True, True)
    home.selfid("uninstall", "claude")
    assert (twin.samefile(path), twin.read_text()) == (True, original)


@pytest.mark.parametrize("theirs", [THEIR_TABLES, THEIR_TABLES + "\n[other]\na = 1", THEIR_LIST])
def test_codexs_hooks_go_where_the_users_are(home, theirs):
    config, earlier = put(home, ".codex/config.toml", theirs), put(home, ".codex/hooks.json", hooks_of_010("codex"))
    assert "hooks.json: removed" in home.selfid("install", "codex").out
    groups = tomllib.loads(config.read_text())["hooks"]["PreToolUse"]
    first, second = (group["hooks"][0]["command"] for group in groups)
    assert (first, second.split()[1:]) == ("a", ["-E", SELFID, "hook", "codex"])
    assert (earlier.exists(), "added" in home.selfid("install", "codex").out) == (False, False)
    config.write_text(config.read_text().replace(SELFID, "/moved/selfid"))
    assert (home.selfid("install", "codex").code, "moved" in config.read_text()) == (0, False)
    home.selfid("uninstall", "codex")
    assert config.read_text() == theirs


def test_the_hooks_of_010_still_count_and_install_gives_them_a_matcher(home):
    path = put(home, ".claude/settings.json", hooks_of_010("claude"))
    assert [detail for _, detail in findings(home, "claude") if "lacks the S" in detail] == []
    home.selfid("install", "claude")
    (group,) = json.loads(path.read_text())["hooks"]["PreToolUse"]
    assert "Bash" in group["matcher"].split("|")
    home.selfid("uninstall", "claude")
    assert not path.exists()


def test_in_an_orca_pane_the_real_folder_is_changed_and_not_its_mirror(home):
    mirror = str(home.path / "mirror")
    home.selfid("install", "codex", CODEX_HOME=mirror, ORCA_CODEX_HOME=mirror)
    assert ((home.path / ".codex/hooks.json").exists(), os.path.exists(mirror)) == (True, False)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_allowance_is_offered_given_only_on_request_kept_and_removed(home, agent):
    put(home, ".claude/settings.json", '{\n  "permissions": {"allow": ["Read"]},\n  "sandbox": {"enabled": true}\n}\n')
    before, offer = contents(home), f"selfid install {agent} --allow-send"

    def is_allowed():
        return any(b"confined" in text for text in contents(home).values())

    assert (offer in home.selfid("install", agent).out, is_allowed()) == (True, False)
    assert offer in home.selfid("doctor", "--json").out
    assert (offer in home.selfid("install", agent, "--allow-send").out, is_allowed()) == (False, True)
    allowed = contents(home)
    assert (offer in home.selfid("install", agent).out, contents(home)) == (False, allowed)
    assert offer not in home.selfid("doctor", "--json").out
    home.selfid("uninstall", agent)
    assert contents(home) == before


def test_doctor_names_hooks_that_are_switched_off_or_never_trusted(home):
    settings = put(home, ".claude/settings.json", '{"disableAllHooks": true}')
    put(home, ".codex/config.toml", "[features]\nhooks = false\n")
    for agent in ("claude", "codex"):
        home.selfid("install", agent, "--allow-send")
    ((level, detail),) = findings(home, "claude")
    assert (level, "disableAllHooks" in detail, home.selfid("doctor").code) == ("problem", True, 7)
    switched_off, untrusted = (detail for _, detail in findings(home, "codex"))
    assert ("`hooks = false`" in switched_off, "never trusted" in untrusted) == (True, True)
    settings.write_text(settings.read_text().replace("true", "false"))
    assert findings(home, "claude") == []
