"""The client: starts a server if there is none, shows the focused pane and forwards keys to it."""

import os
import select
import subprocess
import sys
import termios
import time
import tty
from contextlib import suppress

from . import client


def attach():
    if os.environ.get("HERDR_ENV") == "1":
        print("error: nested herdr is disabled by default.", file=sys.stderr)
        return 1
    if not client.server_is_running():
        start_server()
    modes = termios.tcgetattr(0)
    tty.setraw(0)
    with suppress(OSError, ValueError, KeyError):  # the server has gone
        relay()
    termios.tcsetattr(0, termios.TCSADRAIN, modes)
    return 0


def start_server():
    server = subprocess.Popen(
        [sys.argv[0], "server"],
        env=os.environ | {"HERDR_STARTUP_CWD": os.getcwd()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while server.poll() is None and not client.server_is_running():
        time.sleep(0.02)


def relay():
    shown = None
    while True:
        pane = client.call("pane.current", {})["result"]["pane"]["pane_id"]
        text = client.call("pane.read", {"pane_id": pane, "source": "visible"})["result"]["read"]["text"]
        if text != shown:
            os.write(1, b"\x1b[H\x1b[2J" + text.rstrip().replace("\n", "\r\n").encode())
            shown = text
        if select.select([0], [], [], 0.1)[0]:
            if not (keys := os.read(0, 4096)):
                return
            client.call("pane.send_text", {"pane_id": pane, "text": keys.decode(errors="replace")})
