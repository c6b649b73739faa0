"""What is kept of an agent's command line, and the command that opens its session again."""

import json
import random
import shlex

import pytest

from selfid.agents import driver
from selfid.agents.options import as_arguments, sort_options
from selfid.errors import NotResumable

ID = "01a2d65e-c003-7902-86cf-19e43ea1cfe5"
READ_ONLY = {"type": "managed", "file_system": {"entries": [{"access": "read"}]}}
WORKSPACE = {"type": "managed", "file_system": {"entries": [{"access": "read"}, {"access": "write"}]}}
NO_SANDBOX = {"type": "disabled"}


def sort(line):
    agent, *arguments = shlex.split(line)
    return sort_options(arguments, driver(agent).options)


def resumed(line, home):
    return driver(line.split()[0]).resumption(ID, sort(line).kept, {"HOME": str(home)})


def save(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows) + '{"permissionMode": "cut sh')


@pytest.mark.parametrize(
    ("line", "kept", "prompts", "withheld"),
    [
        ("claude --model opus 'fix the SECRET bug'", "--model opus", [], []),
        ("claude --verbose SECRET", "--verbose", [], []),
        ("claude --disallowedTools Edit Write -- -SECRET", "--disallowedTools Edit Write", [], []),
        ("claude --permission-mode=plan -c --fork-session", "--permission-mode plan", [], []),
        ("claude --tools '' -r SECRET", "--tools ''", [], []),
        ("claude --append-system-prompt '- SECRET'", "", ["--append-system-prompt"], []),
        ("claude --settings team.json", "--settings team.json", [], []),
        ("""claude --settings '{"permissions": {}}'""", """--settings '{"permissions": {}}'""", [], []),
        ("""claude --settings '{"env": {"KEY": "SECRET"}}'""", "", [], ["--settings"]),
        ("""claude --mcp-config a.json '{"k": "SECRET"}'""", "", [], ["--mcp-config"]),
        ("claude --newer SECRET --newest=SECRET --flag", "--flag", [], ["--newer", "--newest"]),
        ("codex -sread-only -a on-request SECRET", "-s read-only -a on-request", [], []),
        ("codex resume SECRET --last -p work -i SECRET.png", "-p work", [], []),
        ("codex -c model=x -c mcp_servers.x.enabled=false", "-c model=x -c mcp_servers.x.enabled=false", [], []),
        ("codex -c model_providers.x.experimental_bearer_token=SECRET", "", [], ["-c"]),
        ("codex --remote wss://me:SECRET@host", "", [], ["--remote"]),
    ],
)
def test_options_are_kept_unless_they_may_hold_a_prompt_or_a_token(line, kept, prompts, withheld):
    found = sort(line)
    assert (shlex.join(as_arguments(found.kept)), found.prompts, found.withheld) == (kept, prompts, withheld)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_what_is_kept_of_any_command_line_is_kept_again_after_a_resume(agent):
    table, chance = driver(agent).options, random.Random(16)
    words = [*" ".join(table).split(), *["x", "a b", "model=x", "--new", "--model=-x", "--"] * 9]
    for _ in range(500):
        kept = sort_options([*chance.choices(words, k=chance.randrange(8)), "--", "SECRET"], table).kept
        assert "SECRET" not in str(kept)
        assert sort_options(as_arguments(kept), table) == (kept, [], [])


@pytest.mark.parametrize(
    ("line", "last_mode", "options"),
    [
        ("claude --dangerously-skip-permissions", "bypassPermissions", "--dangerously-skip-permissions"),
        ("claude --dangerously-skip-permissions", "plan", "--permission-mode plan"),
        ("claude --permission-mode acceptEdits --model x", "default", "--model x --permission-mode default"),
        ("claude --permission-mode plan", "bypassPermissions", "--permission-mode plan"),
        ("claude", "bypassPermissions", ""),
        ("claude", "newer", "--permission-mode default"),
    ],
)
def test_claude_code_comes_back_in_the_mode_that_it_was_left_in(tmp_path, line, last_mode, options):
    rows = [{"permissionMode": "acceptEdits", "cwd": "/my/app"}, {"permissionMode": last_mode, "cwd": "/my/app/src"}]
    save(tmp_path / f".claude/projects/-my-app/{ID}.jsonl", *rows, {"input": {"permissionMode": "auto"}})
    assert resumed(line, tmp_path) == ([*options.split(), "--resume", ID], "/my/app", False)


@pytest.mark.parametrize(
    ("line", "profile", "approval", "options"),
    [
        ("codex -s read-only -a on-request -C ..", READ_ONLY, "on-request", "-s read-only -a on-request"),
        ("codex -s workspace-write -a never", WORKSPACE, "never", "-s workspace-write -a never"),
        ("codex -s workspace-write -a never -m x", READ_ONLY, "on-request", "-m x"),
        ("codex -c 'sandbox_mode=\"danger-full-access\"'", WORKSPACE, "never", ""),
        ("codex --yolo", NO_SANDBOX, "never", "--yolo"),
        ("codex --yolo", WORKSPACE, "never", ""),
        ("codex --approve-for-me", READ_ONLY, "on-request", ""),
    ],
)
def test_codex_gets_no_option_that_would_widen_the_threads_last_permissions(tmp_path, line, profile, approval, options):
    first = {"approval_policy": "never", "permission_profile": NO_SANDBOX, "cwd": "/"}
    last = {"approval_policy": approval, "permission_profile": profile, "cwd": "/app"}
    rollout = tmp_path / f".codex/sessions/2027/01/02/rollout-2027-01-02T12-27-43-{ID}.jsonl"
    save(rollout, {"payload": first}, {"payload": {"thread_settings": last}})
    assert resumed(line, tmp_path) == (["resume", ID, *options.split(), "--cd", "/app"], "/app", False)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_session_with_no_saved_conversation_starts_anew_only_if_it_never_had_one(tmp_path, agent):
    assert resumed(f"{agent} --model x", tmp_path).is_new
    save(tmp_path / f".{agent}/history.jsonl", {"session": ID})
    with pytest.raises(NotResumable, match="no longer in"):
        resumed(agent, tmp_path)
