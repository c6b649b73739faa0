"""Runs under the name `codex` or `claude`, with just those traits of the agent that selfid goes by.

codex THREAD             a client: its title has the thread's id, and it records what is typed
codex app-server PATH    the shared daemon
claude SESSION PATH      a client that keeps a registry row, and runs commands as its own children
"""

import json
import os
import subprocess
import sys
import threading
import time
import tty
from pathlib import Path

RULE = "─" * 20
CODEX_SIGN = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
CLAUDE_SIGN = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"


def draw_box(sign, draft):
    """As both agents do, with a placeholder for a long paste."""
    placeholder = "[Pasted Content]" if sign == CODEX_SIGN else "[Pasted text]"
    shown = placeholder if len(draft) > 200 else draft.decode(errors="replace").replace("\n", "\r\n  ")
    os.write(1, f"\x1b[H\x1b[2J{RULE}\r\n{sign} {shown}\r\n{RULE}".encode())


def show_and_record_input(session, sign):
    tty.setraw(0)
    draw_box(sign, draft := b"")
    (Path.home() / f"{session}.pid").write_text(str(os.getpid()))
    with open(Path.home() / f"{session}.input", "ab", buffering=0) as record:
        while typed := os.read(0, 65536):
            record.write(typed)
            if not Path.home().joinpath("dialog").exists():  # a dialog shows nothing of a paste
                draft = (draft + typed).replace(b"\x1b[200~", b"").replace(b"\x1b[201~", b"").rpartition(b"\r")[2]
                draw_box(sign, draft)


def codex(first, socket=None, *_):
    if first == "queue":  # as a version with no inbox, unless a test has written one
        if (script := Path.home() / "queue.sh").exists():
            os.execv("/bin/sh", ["sh", script])
        sys.exit(2)
    if first == "app-server":
        from actors import serve

        serve(socket)
    os.write(1, f"\x1b]2;project | {first[:29]}...\x07".encode())
    show_and_record_input(first, CODEX_SIGN)


def claude(session, fifo):
    def run_commands():
        env = os.environ | {"CLAUDE_PID": str(os.getpid()), "CLAUDE_CODE_SESSION_ID": session}
        with open(os.open(fifo, os.O_RDWR)) as commands:
            for line in commands:
                subprocess.run(line, shell=True, env=env, stdin=subprocess.DEVNULL, start_new_session=True)

    row = Path.home() / f".claude/sessions/{os.getpid()}.json"
    row.parent.mkdir(parents=True, exist_ok=True)
    facts = {"pid": os.getpid(), "sessionId": session, "startedAt": time.time() * 1000}
    row.write_text(json.dumps(facts | {"kind": "interactive", "entrypoint": "cli"}))
    threading.Thread(target=run_commands, daemon=True).start()
    show_and_record_input(session, CLAUDE_SIGN)


def main(agent):
    {"codex": codex, "claude": claude}[agent](*sys.argv[1:])
