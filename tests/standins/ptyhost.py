"""What the stand-in terminals share: real programs on real PTYs, served over a Unix socket."""

import json
import os
import re
import signal
import socket
import sys
import termios
import threading
from contextlib import suppress

ROWS, COLUMNS = 45, 160
TITLE = re.compile(r"\x1b\][02];([^\x07\x1b]*)(?:\x07|\x1b\\)")
ESCAPE = re.compile(r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]")


class Pty:
    """A program as a direct child, leading a session on a PTY of its own."""

    def __init__(self, argv, env, cwd):
        import subprocess  # here, because a stand-in's command line should start fast

        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (ROWS, COLUMNS))
        self.tty = os.ttyname(slave)
        self._output = bytearray()
        try:
            self._process = subprocess.Popen(argv, env=env, cwd=cwd, preexec_fn=lambda: os.login_tty(slave))
        finally:
            os.close(slave)
        self.pid = self._process.pid
        threading.Thread(target=self._record, daemon=True).start()
        threading.Thread(target=self._process.wait, daemon=True).start()

    def _record(self):
        with suppress(OSError):
            while chunk := os.read(self._master, 65536):
                self._output += chunk

    @property
    def _text(self):
        return self._output.decode(errors="replace")

    @property
    def alive(self):
        return self._process.returncode is None

    @property
    def titles(self):
        """All that the program has set with OSC 0 or 2."""
        return TITLE.findall(self._text)

    @property
    def title(self):
        return ["", *self.titles][-1]

    @property
    def brackets_pastes(self):
        return self._output.rfind(b"\x1b[?2004h") > self._output.rfind(b"\x1b[?2004l")

    def screen(self):
        """The last lines of output. Cursor movement is dropped, not followed."""
        lines = ESCAPE.sub("", self._text).split("\n")[-ROWS:]
        return [line.rstrip().rpartition("\r")[2] for line in lines]

    def write(self, text):
        data = text.encode()
        while data:
            data = data[os.write(self._master, data) :]

    def hang_up(self):
        """Signal until it ends: bash sleeps through a hangup that comes just as it starts to wait at its prompt."""
        if self.alive:
            self._process.send_signal(signal.SIGHUP)
            again = threading.Timer(0.2, self.hang_up)
            again.daemon = True
            again.start()


def serve(path, answer):
    """Reply to one line of JSON a connection with `answer(request)`, one request at a time."""
    with socket.socket(socket.AF_UNIX) as listener:
        with suppress(FileNotFoundError):
            os.unlink(path)
        listener.bind(str(path))
        listener.listen()
        turn = threading.Lock()
        while True:
            threading.Thread(target=_reply, args=[listener.accept()[0], answer, turn], daemon=True).start()


def _reply(connection, answer, turn):
    with suppress(ConnectionError), connection, connection.makefile("rb") as lines:
        if line := lines.readline():
            with turn:
                reply = answer(json.loads(line))
            connection.sendall(json.dumps(reply).encode() + b"\n")


def call(path, request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(60)
        connection.connect(str(path))
        connection.sendall(json.dumps(request).encode() + b"\n")
        if line := connection.makefile("rb").readline():
            return json.loads(line)
    raise ConnectionResetError(path)


def install(path, function):
    """Write an executable that runs a stand-in's function on its arguments."""
    project = os.path.abspath(f"{__file__}/../../..")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.write_text(
            f"#!{sys.executable} -IS\n"
            f"import sys; sys.path.append({project!r})\n"
            f"from {function.__module__} import {function.__name__} as main\n"
            "sys.exit(main(sys.argv[1:]))\n"
        )
        path.chmod(0o755)
    return path


def python_named(path):
    """Copy Python to `path`, so that the process table shows the real program's name. macOS sees through a link."""
    import shutil

    import psutil

    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        shutil.copy(psutil.Process().exe(), path)  # a framework's sys.executable only starts this file
        (path.parent / "pyvenv.cfg").write_text(f"home = {sys.base_prefix}/bin\n")
    return path
