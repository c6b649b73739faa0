"""Programs are known under the names that packagers give them, and as people type them."""

import shlex

import pytest

from selfid.system.programs import is_typed_as, split_command


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ("/nix/store/x-codex/bin/codex-raw", "codex"),
        ("/nix/store/x-claude/bin/.claude-wrapped", "claude"),
        ("/nix/store/x-kitty/bin/..kitty-wrapped-wrapped_", "kitty"),
        ("node /nix/store/x/bin/.claude-unwrapped", "claude"),
        ("/opt/homebrew/Caskroom/codex/0.177.4/codex-aarch64-apple-darwin", "codex"),
        ("codex-v0.177.4-x86_64-unknown-linux-musl", "codex"),
        ("bun /home/u/.bun/install/global/node_modules/@openai/codex/bin/codex.js", "codex"),
        ("/bin/sh /home/u/.local/share/pnpm/codex", "codex"),
        ("tmux-3.5a", "tmux"),
        ("'tmux: server'", "tmux"),
        ("tmux.real", "tmux"),
        ("-bash", "bash"),
        ("python3.11 -u worker.py", "worker.py"),
        ("python -m rq", "python"),
        ("codex-linux-sandbox", "codex-linux-sandbox"),
        ("codex-usage", "codex-usage"),
        ("bundle exec rake", "bundle"),
        ("nodemon app.js", "nodemon"),
        ("python-config --libs x", "python-config"),
    ],
)
def test_the_program_of_a_command_line(line, program):
    assert split_command(shlex.split(line))[0] == program


@pytest.mark.parametrize(
    ("running", "typed", "not_typed"),
    [
        (
            "/usr/bin/python3.11 -u /srv/jobs/worker.py --queue high",
            ["python3 worker.py", "python jobs/worker.py", "worker.py", "worker", "./worker.py high", "python3"],
            ["python3 other.py", "node worker.py", "worker.py low", "python3 mail/worker.py", "work"],
        ),
        ("node server.js", ["node server.js", "nodejs ./server.js", "server.js", "node /app/server.js"], ["serve"]),
        ("/venv/bin/python /venv/bin/rq worker", ["rq worker", "rq", "/venv/bin/rq worker"], ["rq info", "worker"]),
        ("python -m celery -A app worker", ["celery worker", "python -m celery"], ["celery beat"]),
        ("'sidekiq 7.2 app [0 of 5 busy]'", ["sidekiq", "sidekiq app"], ["sidekiq other"]),
        ("python lint.py worker.py", ["python lint.py"], ["python worker.py"]),
        ("vim worker.py", ["vim"], ["worker.py", "python3 worker.py"]),
    ],
)
def test_an_entry_of_the_config_matches_as_it_is_typed(running, typed, not_typed):
    argv = shlex.split(running)
    assert [line for line in (*typed, *not_typed) if is_typed_as(line.split(), argv[0][:15], argv)] == typed
