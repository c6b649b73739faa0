"""The server's life: start, one request per connection, stop and handoff."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from . import client, wire
from .api import OK, Api
from .state import State

POLL_SECONDS = 0.2


class ServerApi(Api):
    ending = None  # how the server is to go, once it has been asked to

    def server_stop(self):
        self.ending = stop
        return OK

    def server_live_handoff(self):
        self.ending = hand_off
        return OK


async def converse(api, reader, writer):
    with closing(writer), suppress(OSError, ValueError, TimeoutError):
        line = (await asyncio.wait_for(reader.readline(), 5)).decode()
        if line.endswith("\n") and line.strip():
            reply = json.dumps(wire.answer(api, line), separators=(",", ":"), ensure_ascii=False)
            writer.write(reply.encode() + b"\n")
            await writer.drain()


def saved_session():
    return Path(client.session_folder(), "session.json")


def stop(state):
    saved_session().write_text(json.dumps(state.export(live=False)))
    for pane in list(state.panes):
        state.close(pane)


def hand_off(state):
    """Start a successor that inherits the PTYs. The panes' roots become orphans, as under herdr."""
    state_file = Path(client.session_folder(), f"handoff-{os.getpid()}.json")
    state_file.write_text(json.dumps(state.export(live=True)))
    subprocess.Popen(
        [sys.argv[0], "server", "--handoff-import", state_file, "token"],
        pass_fds=[pane.terminal.master for pane in state.panes],
        start_new_session=True,
    )


async def run(state_file):
    state = State()
    api = ServerApi(state)
    if state_file.exists():
        state.restore(**json.loads(state_file.read_text()))
    if (cwd := os.environ.pop("HERDR_STARTUP_CWD", None)) and not state.panes:
        api.workspace_create(cwd)
    path = Path(client.socket_path())
    listener = await asyncio.start_unix_server(partial(converse, api), path, limit=2**20)
    path.chmod(0o600)
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, api.server_stop)
    while not api.ending:
        state.poll()
        await asyncio.sleep(POLL_SECONDS)
    listener.close()
    path.unlink(missing_ok=True)
    api.ending(state)


def serve(handed_over=None):
    if client.server_is_running():
        print("error: herdr server is already running", file=sys.stderr)
        return 1
    os.makedirs(client.session_folder(), exist_ok=True)
    asyncio.run(run(Path(handed_over or saved_session())))
    return 0
