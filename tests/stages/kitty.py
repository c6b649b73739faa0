"""Real kitty on a private display and socket."""

import json
import shlex
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tests.stages.base import SHELL, Stage, eventually, is_running

FRAME_START, FRAME_END = b"\x1bP@kitty-cmd", b"\x1b\\"
OPTIONS = [
    "update_check_interval=0",
    "shell_integration=disabled",
    "enabled_layouts=stack",  # every window keeps the full size, however many there are
    "remember_window_size=no",
    "initial_window_width=160c",
    "initial_window_height=45c",
    "font_size=4",  # fewer pixels to render in software
]


@contextmanager
def private_display(home):
    """Run an Xvfb on a free display, and give the value for DISPLAY."""
    argv = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24"]
    with subprocess.Popen(argv, env=home.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        try:
            yield f":{int(xvfb.stdout.readline())}"
        finally:
            xvfb.terminate()


def kitty_line(display, *command, listen_on=None):
    """The shell line that runs `command` in a new kitty. Remote control is off without `listen_on`."""
    options = [*OPTIONS, "allow_remote_control=socket-only"] if listen_on else OPTIONS
    return shlex.join(
        [
            *("env", f"DISPLAY={display}", "LIBGL_ALWAYS_SOFTWARE=1", "LP_NUM_THREADS=0"),
            *("kitty", "--config=NONE", *(f"--override={option}" for option in options)),
            *([f"--listen-on=unix:{listen_on}"] if listen_on else []),
            *(command or SHELL),
        ]
    )


class KittyStage(Stage):
    terminal = "kitty"
    pane_variable = "KITTY_WINDOW_ID"

    def __init__(self, home, name="main", launch=None):
        """`launch` gets the shell line that starts kitty, to type it into another terminal's pane."""
        super().__init__(home, name)
        self.server = str(home.path / f"{name}.kitty")
        self._launch = launch or self._launch_in_no_pane
        self._running = ExitStack()

    def _launch_in_no_pane(self, line):
        self.home.run("sh", "-c", f"{line} </dev/null >{self.server}.log 2>&1 &")

    def request(self, command, **payload):
        message = {"cmd": command, "version": [0, 26, 0], "payload": payload}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(30)
            connection.connect(self.server)
            connection.sendall(FRAME_START + json.dumps(message).encode() + FRAME_END)
            connection.shutdown(socket.SHUT_WR)
            frame = connection.makefile("rb").read()
        if command == "send-text" and not frame:  # answered only when it fails
            return None
        reply = json.loads(frame.removeprefix(FRAME_START).removesuffix(FRAME_END))
        assert reply["ok"], reply["error"]
        return reply.get("data")

    def windows(self):
        tabs = [tab for os_window in json.loads(self.request("ls")) for tab in os_window["tabs"]]
        return {str(window["id"]): window for tab in tabs for window in tab["windows"]}

    def start(self):
        self.display = self._running.enter_context(private_display(self.home))
        self._launch(kitty_line(self.display, listen_on=self.server))
        first = eventually(self._first_window, "kitty to answer", 60)
        self._process = psutil.Process(first["pid"]).parent()
        self._running.callback(self._end_kitty)
        self._default_title = first["title"]
        for _ in range(2):
            self.request("launch", args=SHELL)
        self.panes = self.live_panes()

    def _first_window(self):
        with suppress(OSError):
            return self.windows().get("1")

    def stop(self):
        self._running.close()

    def _end_kitty(self):
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        eventually(lambda: not is_running(self._process.pid), "kitty to end")
        Path(self.server).unlink(missing_ok=True)

    def server_pid(self):
        return self._process.pid

    def add_pane(self):
        return self.request("launch", args=SHELL, keep_focus=True)

    def focused(self):
        tab = next(tab for tab in json.loads(self.request("ls"))[0]["tabs"] if tab["is_active_tab"])
        return next(str(window["id"]) for window in tab["windows"] if window["is_active_window"])

    def type(self, pane, line):
        self.request("send-text", match=f"id:{pane}", data=f"text:{line}\r")

    def screen(self, pane):
        return self.request("get-text", match=f"id:{pane}", extent="screen")

    def close(self, pane):
        self.request("close-window", match=f"id:{pane}")
        eventually(lambda: pane not in self.live_panes(), "the window to close")

    def live_panes(self):
        return list(self.windows())

    def label(self, pane, text):
        self.request("set-window-title", match=f"id:{pane}", title=text)

    def label_of(self, pane):
        title = self.windows()[pane]["title"]
        return "" if title == self._default_title else title
