"""The walk up an ancestry, on process tables. The caller is the process with the highest pid."""

import pytest

from selfid.decision.walk import walk
from selfid.observed import HIDDEN
from tests.unit.process_tables import ListedProcesses

INIT = """
    1  0  1  ?     -     /sbin/init
"""
PANE = f"""{INIT}
    10 1  10 ?     name=tmux:,listens tmux
    11 10 11 pts/1 -     -bash
"""
ELSEWHERE = """
    12 10 12 pts/2 -     -bash
    13 12 12 pts/2 front job-client
"""
IN_TMUX, UNDER_A_DAEMON = ("terminal", "ancestry", "tmux"), ("daemon", "shared_host", None)
IN_PLAIN, HIDDEN_PTY = ("terminal", "ancestry", "plain"), ("nowhere", "hidden_pty", None)

# Each: the table; how the walk ends, why and by whom; the agents passed; whether the caller is a guest.
TABLES = {
    "a shell": (f"{PANE} 90 11 11 pts/1 front selfid", IN_TMUX, [], False),
    "a terminal's server as a container's pid 1": (
        """
        1  0  1  ?     -     tmux
        11 1  11 pts/1 -     bash
        90 11 11 pts/1 front selfid""",
        IN_TMUX, [], False,
    ),
    "a server under an unforeseen name": (
        f"""{INIT}
        10 1  10 ?     -     mux
        11 10 11 pts/1 -     HERDR_PANE_ID=w1:p1 bash
        90 11 11 pts/1 front selfid""",
        ("terminal", "ancestry", "herdr"), [], False,
    ),
    "an agent's tool call": (
        f"""{PANE}
        20 11 11 pts/1 front claude
        21 20 21 ?     -     bash -c selfid
        90 21 21 ?     -     selfid""",
        IN_TMUX, ["claude"], False,
    ),
    "npm's launcher and its program": (
        f"""{PANE}
        20 11 11 pts/1 front node /lib/bin/codex --no-daemon
        21 20 11 pts/1 front /lib/vendor/codex --no-daemon
        90 21 90 ?     -     selfid""",
        IN_TMUX, ["codex"], False,
    ),
    "a nested agent": (
        f"""{PANE}
        20 11 11 pts/1 front claude
        21 20 21 ?     -     claude -p review
        90 21 90 ?     -     selfid""",
        IN_TMUX, ["claude", "claude"], True,
    ),
    "a headless agent in a background job": (
        f"""{PANE}
        20 11 11 pts/1 -     claude -p review
        90 20 90 ?     -     selfid""",
        IN_TMUX, ["claude"], True,
    ),
    "an agent's daemon, under the client that started it": (
        f"""{PANE}
        20 11 11 pts/1 front codex
        21 20 21 ?     -     codex app-server --listen unix://
        90 21 90 ?     -     selfid""",
        ("daemon", "shared_host", "codex"), [], False,
    ),
    "an agent's background process": (
        f"""{PANE}
        20 11 11 pts/1 front claude
        21 20 21 ?     -     claude.exe daemon run
        90 21 90 ?     -     selfid""",
        ("nowhere", "background_session", "claude"), [], False,
    ),
    "an unknown listener in the background": (
        f"""{PANE}
        20 11 11 pts/1 listens runner
        90 20 11 pts/1 -     selfid""",
        UNDER_A_DAEMON, [], False,
    ),
    "an unknown listener with a client in another pane": (
        f"""{PANE}{ELSEWHERE}
        20 11 11 pts/1 front,listens,client=13 runner
        90 20 11 pts/1 front selfid""",
        UNDER_A_DAEMON, [], False,
    ),
    "an unknown listener whose only client is its child": (
        f"""{PANE}
        20 11 11 pts/1 front,listens,client=21 runner
        21 20 21 ?     -     helper
        90 20 11 pts/1 front selfid""",
        IN_TMUX, [], False,
    ),
    "a program whose sockets are hidden": (
        f"""{PANE}
        20 11 11 pts/1 front,hides=listens runner
        90 20 11 pts/1 front selfid""",
        UNDER_A_DAEMON, [], False,
    ),
    "a daemon of the config": (
        f"""{PANE}
        20 11 11 pts/1 front queue serve
        90 20 11 pts/1 front selfid""",
        UNDER_A_DAEMON, [], False,
    ),
    "a daemon that gives its command a PTY": (
        f"""{PANE}
        20 11 11 pts/1 listens runner
        21 20 21 pts/7 front sh -c selfid
        90 21 21 pts/7 front selfid""",
        UNDER_A_DAEMON, [], False,
    ),
    "a relay that shows its PTY": (
        f"""{PANE}
        20 11 11 pts/1 front,relays script
        90 20 90 pts/7 front selfid""",
        IN_TMUX, [], False,
    ),
    "a relay whose tty cannot be read": (
        f"""{PANE}
        20 11 11 pts/1 front,hides=relays script
        90 20 90 pts/7 front selfid""",
        ("unseen", "pty_unreadable", None), [], False,
    ),
    "an agent on a PTY that nobody sees": (
        f"""{PANE}
        20 11 11 pts/1 front python3 usage.py
        21 20 21 pts/7 front claude
        90 21 90 ?     -     selfid""",
        HIDDEN_PTY, ["claude"], False,
    ),
    "an agent on another agent's PTY": (
        f"""{PANE}
        20 11 11 pts/1 front codex --no-daemon
        21 20 21 pts/7 front claude
        90 21 90 ?     -     selfid""",
        HIDDEN_PTY, ["claude"], False,
    ),
    "an editor's terminal": (
        f"""{PANE}
        20 11 11 pts/1 front nvim
        21 20 21 ?     listens nvim --embed
        22 21 22 pts/7 -     bash
        90 22 22 pts/7 front selfid""",
        IN_TMUX, [], True,
    ),
    "the terminal of a suspended editor": (
        f"""{PANE}
        20 11 11 pts/1 -     vim
        90 20 90 pts/7 front selfid""",
        HIDDEN_PTY, [], True,
    ),
    "a terminal with no driver, started from a pane": (
        f"""{PANE}
        20 11 11 pts/1 -     alacritty
        21 20 21 pts/7 -     bash
        90 21 21 pts/7 front selfid""",
        IN_PLAIN, [], False,
    ),
    "a terminal that is known only by the variable that it sets": (
        f"""{PANE}
        20 1  20 ?     listens TERM_PROGRAM=tmux node bootstrap-fork --type=ptyHost
        21 20 21 pts/7 -     TERM_PROGRAM=vscode bash
        22 21 21 pts/7 front claude
        90 22 90 ?     -     selfid""",
        IN_PLAIN, ["claude"], False,
    ),
    "a Mac's terminal, which starts login": (
        f"""{INIT}
        20 1  20 ?     -     Hyper
        21 20 21 ttys7 hides=env login -fp me
        22 21 21 ttys7 -     -zsh
        90 22 21 ttys7 front selfid""",
        IN_PLAIN, [], False,
    ),
    "a hidden PTY in a plain terminal, whose variables it inherits": (
        f"""{INIT}
        10 1  10 ?     -     xterm
        11 10 11 pts/1 -     WINDOWID=5 bash
        20 11 11 pts/1 -     WINDOWID=5 python3 usage.py
        90 20 90 pts/7 front WINDOWID=5 selfid""",
        HIDDEN_PTY, [], False,
    ),
    "an unknown agent that gives its command a PTY and a terminal's variable": (
        f"""{PANE}
        20 11 11 pts/1 front crush
        90 20 90 pts/7 front TERM_PROGRAM=crush selfid""",
        HIDDEN_PTY, [], False,
    ),
    "an agent of the config that gives its command a PTY": (
        f"""{PANE}
        20 11 11 pts/1 front goose
        90 20 90 pts/7 front selfid""",
        IN_TMUX, [], False,
    ),
    "an agent of the config that serves another pane": (
        f"""{PANE}{ELSEWHERE}
        20 11 11 pts/1 front,listens,client=13 goose
        90 20 90 pts/7 front selfid""",
        UNDER_A_DAEMON, [], False,
    ),
    "an agent on the PTY of an agent of the config": (
        f"""{PANE}
        20 11 11 pts/1 front goose
        21 20 21 pts/7 front claude
        90 21 90 ?     -     selfid""",
        HIDDEN_PTY, ["claude"], False,
    ),
    "a headless agent on another agent's PTY": (
        f"""{PANE}
        20 11 11 pts/1 front codex --no-daemon
        21 20 21 pts/7 front claude -p review
        90 21 90 ?     -     selfid""",
        IN_TMUX, ["claude", "codex"], True,
    ),
    "OpenCode's service, under the client that started it": (
        f"""{PANE}
        20 11 11 pts/1 front opencode
        21 20 21 ?     listens /lib/opencode.exe serve --service
        90 21 90 ?     -     selfid""",
        ("daemon", "shared_host", "opencode"), [], False,
    ),
    "OpenCode's server in the foreground, whose last client has quit": (
        f"""{PANE}
        20 11 11 pts/1 front,listens opencode --log-level debug serve
        90 20 90 ?     -     selfid""",
        ("daemon", "shared_host", "opencode"), [], False,
    ),
    "an OpenCode client that others may attach to": (
        f"""{PANE}
        20 11 11 pts/1 front,listens opencode --port 4096
        90 20 90 ?     -     selfid""",
        ("daemon", "shared_host", "opencode"), [], False,
    ),
    "an OpenCode client's own server": (
        f"""{PANE}
        20 11 11 pts/1 front opencode --standalone
        21 20 21 ?     listens /lib/opencode.exe serve --stdio --port 0
        90 21 90 ?     -     selfid""",
        IN_TMUX, ["opencode"], False,
    ),
    "Qwen Code's three processes, and its command's PTY": (
        f"""{PANE}
        20 11 11 pts/1 front node /lib/.bin/qwen
        21 20 11 pts/1 front node --expose-gc /lib/@qwen-code/qwen-code/cli.js
        22 21 11 pts/1 front,listens node --expose-gc /lib/@qwen-code/qwen-code/cli.js
        90 22 90 pts/7 front selfid""",
        IN_TMUX, ["qwen"], False,
    ),
    "Qwen Code's daemon": (
        f"""{PANE}
        20 11 11 pts/1 front,listens node /lib/.bin/qwen serve
        21 20 11 pts/1 front node /lib/@qwen-code/qwen-code/cli.js --acp
        90 21 90 ?     -     selfid""",
        ("daemon", "shared_host", "qwen"), ["qwen"], False,
    ),
    "a remote login": (
        f"""{INIT}
        20 1  20 ?     -     sshd
        90 20 90 pts/7 front selfid""",
        ("nowhere", "remote_login", None), [], False,
    ),
    "an orphan that keeps its tty": (f"{PANE} 90 1 11 pts/1 - selfid", IN_TMUX, [], True),
    "an orphan beside a daemon": (
        f"""{PANE}
        20 11 11 pts/1 listens runner
        90 1  11 pts/1 -     selfid""",
        UNDER_A_DAEMON, [], False,
    ),
    "a detached process that systemd has adopted": (
        f"""{INIT}
        20 1  20 ?     listens systemd --user
        90 20 90 ?     -     selfid""",
        ("top", "no_terminal", None), [], False,
    ),
    "a sandbox": (
        """
        1  0  1  ?     -     codex-linux-sandbox
        90 1  1  ?     -     selfid""",
        ("unseen", "sandboxed", None), [], False,
    ),
    "a parent that has vanished": (f"{PANE} 90 50 11 pts/1 - selfid", ("unseen", "ancestor_unseen", None), [], False),
}  # fmt: skip


@pytest.mark.parametrize(("table", "ending", "agents", "is_guest"), TABLES.values(), ids=TABLES)
def test_each_kind_of_ancestor(table, ending, agents, is_guest):
    found = ListedProcesses(table, daemons=[("queue", "serve")], agents=[("goose",)]).ancestry_of_last()

    assert (found.end, found.reason, found.by) == ending
    assert ([client.agent for client in found.clients], found.is_guest) == (agents, is_guest)


def test_a_walk_through_shells_reads_no_socket_and_no_tty():
    tree = ListedProcesses(f"{PANE} 20 11 11 pts/1 front sh job\n 90 20 11 pts/1 front selfid")
    for process in map(tree.get, (10, 11, 20)):
        del process.tty, process.in_foreground  # reading either would now fail, for want of a real process
        process.listens = process.client_pids = HIDDEN

    assert [process.pid for process in walk(tree.get(90), tree).chain] == [90, 20, 11, 10]
