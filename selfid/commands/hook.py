"""The process that an agent runs as its hook. It ends in time and only logs its faults, so the agent goes on."""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from functools import partial

from selfid import agents
from selfid.agents.payloads import Reply, parse_payload, read_payload
from selfid.errors import SelfidError
from selfid.names import printable
from selfid.system.files import make_state_folder
from selfid.terminals.early import EarlyListing

DEADLINE_SECONDS = 3.0
LOG, MAX_LOG_BYTES = "hook.log", 32_000  # the one before it is kept too


def hook(agent: str) -> None:
    """Handle the payload on stdin, and print the reply. Nothing is raised, and the process ends at the deadline."""
    reply, log, only_once = Reply(), partial(_log, agent), threading.Lock()

    def print_reply() -> None:
        if (reply.context or reply.tool_input) and only_once.acquire(blocking=False):
            printed = agents.driver(agent).hook_reply(reply.event, reply.context, reply.tool_input)
            if printed is not None:
                print(json.dumps(printed), flush=True)

    def give_up() -> None:
        log(f"gave up after {DEADLINE_SECONDS:g} s")
        try:
            print_reply()
        finally:
            os._exit(0)

    watchdog = threading.Timer(DEADLINE_SECONDS, give_up)
    watchdog.daemon = True
    watchdog.start()
    try:
        payload = parse_payload(read_payload(sys.stdin.buffer))
        _keep_the_workspace_off_path(str(payload.get("cwd")))
        with EarlyListing() as early:
            from selfid.commands.announcement import take_note  # it imports psutil and SQLite

            take_note(agent, payload, reply, early, log)
    except SelfidError as error:
        log(str(error))
    except Exception as error:
        log(f"{type(error).__name__}: {getattr(error, 'strerror', '')}")  # its text could quote the payload
    print_reply()


def _keep_the_workspace_off_path(workspace: str) -> None:
    """The hook runs outside the sandbox, so it must not start a `tmux` that was put there from inside."""
    if os.path.isabs(workspace) and not f"{os.path.expanduser('~')}/".startswith(os.path.join(workspace, "")):
        inside = os.path.join(os.path.realpath(workspace), "")
        folders = (folder for folder in os.get_exec_path() if os.path.isabs(folder))
        os.environ["PATH"] = os.pathsep.join(f for f in folders if not f"{os.path.realpath(f)}/".startswith(inside))


def _log(agent: str, line: str) -> None:
    with suppress(OSError, SelfidError):
        path = os.path.join(make_state_folder(), LOG)
        with open(path, "a", encoding="utf-8") as log:
            log.write(printable(f"{time.strftime('%F %T')} {agent[:20]}: {line[:400]}") + "\n")
            if log.tell() > MAX_LOG_BYTES:
                os.replace(path, f"{path}.1")
