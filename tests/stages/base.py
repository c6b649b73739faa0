"""What every terminal's stage offers: a private server, three shell panes and the focus elsewhere."""

import itertools
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from abc import ABC, abstractmethod
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

PROJECT = Path(__file__).parents[2]
TOOLS = PROJECT / ".tools"
SIMULATION = PROJECT / "tests/macos/simulation"
# Every Home is then a simulated Mac. So it is on a real one, which shows too much where SIP is off.
AS_ON_MACOS = sys.platform == "darwin" or bool(os.environ.get("SELFID_TEST_MACOS"))
SHELL = ["bash", "--norc", "--noprofile"]
ACTORS = shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("actors.py"))])
# Wrappers for a command, in place of `setsid` and `script -c`, which macOS lacks.
DETACHED = ACTORS + " detach {}"  # in a Unix session of its own, and an orphan
OWN_SESSION = ACTORS + " own_session {}"  # in a Unix session of its own, and still a descendant
RELAYED = ACTORS + " relay {}"  # on an inner PTY that the pane shows


def eventually(probe, what, seconds=30):
    """Poll until `probe` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)
    return value


def accepts(path):
    """A socket's file exists a moment before anything listens on it."""
    with socket.socket(socket.AF_UNIX) as connection:
        return connection.connect_ex(str(path)) == 0


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@cache
def install_simulation():
    """Into this Python's start-up, since an installed command ignores PYTHONPATH. It is idle without its variable."""
    load = f"sys.path.append({str(SIMULATION)!r}) or __import__('await_selfid')"
    line = f"import os, sys; 'PYTHON_SIMULATED_MACOS' in os.environ and ({load})\n"
    path = Path(sysconfig.get_path("purelib"), "simulated-macos.pth")
    if not path.exists() or path.read_text() != line:
        draft = path.with_suffix(f".{os.getpid()}")  # parallel tests may be starting Python
        draft.write_text(line)
        draft.replace(path)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Home:
    """A scratch HOME, and the clean environment of all that a test starts in it."""

    def __init__(self, parent="/tmp"):
        # Not under pytest's tmp_path or macOS's long TMPDIR: a socket's path is limited to about 100 bytes.
        self.path = Path(tempfile.mkdtemp(prefix="selfid-", dir=parent)).resolve()
        (self.path / "bin").mkdir()
        folders = [self.path / "bin", Path(sys.executable).parent, TOOLS / "bin", os.environ["PATH"]]
        self.env = {
            "BASH_SILENCE_DEPRECATION_WARNING": "1",  # Apple's bash would print it in every pane
            "HOME": str(self.path),
            "LANG": "C.UTF-8",
            "PATH": os.pathsep.join(map(str, folders)),
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "TMUX_TMPDIR": str(self.path),
        }
        if other_tmux := os.environ.get("SELFID_TEST_TMUX"):
            (self.path / "bin/tmux").symlink_to(other_tmux)
        self._jobs = itertools.count()
        self._beside = Path(f"{self.path}-".ljust(55, "T"))  # as long as a Mac's TMPDIR
        if AS_ON_MACOS:
            self.simulate_macos()

    def simulate_macos(self):
        """From now on, every selfid started here gets a Mac's answers, its long TMPDIR and its linked /tmp."""
        install_simulation()
        self._beside.mkdir(exist_ok=True)
        link = self._beside / "home"
        if not link.exists():
            link.symlink_to(self.path)
        self.env |= {"PYTHON_SIMULATED_MACOS": "1", "TMPDIR": f"{self._beside}/", "TMUX_TMPDIR": str(link)}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._end_strays()
        for folder in (self.path, self._beside):
            shutil.rmtree(folder, ignore_errors=True)

    def _end_strays(self):
        """End what the test left running; only its own processes have this HOME, or work in it."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                home = process.environ().get("HOME") or process.cwd()  # macOS hides a shell's variables
                if process.pid != os.getpid() and home == str(self.path):
                    process.kill()

    def run(self, *argv, stdin="", **env):
        """Run a command in no pane, as an operator would."""
        done = subprocess.run(
            list(map(str, argv)),
            env=self.env | env,
            cwd=self.path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            start_new_session=True,
            timeout=120,
        )
        return Outcome(done.returncode, done.stdout.strip(), done.stderr.strip())

    def selfid(self, *args, **options):
        """As an orphan, so that its ancestry cannot reach the pane in which the tests were started."""
        return self.run(sys.executable, "-IS", Path(__file__).with_name("orphan.py"), "selfid", *args, **options)

    def configure(self, text):
        config = self.path / ".config/selfid/config.yaml"
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(text)
        return config

    def job(self, line):
        """Return a short command that runs `line`, and a function that waits for its outcome."""
        base = self.path / f"job{next(self._jobs)}"
        script, out, err, code = (base.with_suffix(s) for s in (".sh", ".out", ".err", ".code"))
        script.write_text(f"{{ {line}\n}} >{out} 2>{err}\necho $? >{code}.new\nmv {code}.new {code}\n")

        def outcome(seconds=60):
            eventually(code.exists, line, seconds)
            return Outcome(int(code.read_text()), out.read_text().strip(), err.read_text().strip())

        return f"sh {script}", outcome


class Stage(ABC):
    """One private server with three panes that run SHELL. The focus rests on the last one."""

    terminal: str  # as in a pane's reference
    pane_variable: str  # the variable that names a pane to its processes
    server: str  # the middle of a pane's reference
    panes: list[str]  # ids, as at the end of a reference

    def __init__(self, home, name="main"):
        self.home = home
        self.name = name  # tells two servers in one home apart

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @abstractmethod
    def start(self):
        """Start the server and fill `server` and `panes`. After `stop`, the address is the same again."""

    @abstractmethod
    def stop(self):
        """End the server and wait until it has gone. Harmless when it is not running."""

    @abstractmethod
    def server_pid(self): ...

    @abstractmethod
    def type(self, pane, line):
        """Type a line and Enter."""

    @abstractmethod
    def screen(self, pane): ...

    @abstractmethod
    def close(self, pane): ...

    @abstractmethod
    def live_panes(self):
        """The ids that the server lists now."""

    @abstractmethod
    def label(self, pane, text):
        """Label a pane behind selfid's back."""

    @abstractmethod
    def label_of(self, pane):
        """The pane's label as the terminal itself gives it, or ""."""

    def ref(self, pane):
        return f"{self.terminal}:{self.server}:{pane}"

    def ask(self, pane, line, wrapper="{}"):
        """Run a shell line inside a pane and wait for it."""
        command, outcome = self.home.job(line)
        self.type(pane, wrapper.format(command))
        return outcome()

    def daemon(self, pane, launcher=DETACHED):
        """Start a shared daemon from a pane; return the wrapper that runs a command under it."""
        path = Path(tempfile.mktemp(suffix=".daemon", dir=self.home.path))
        self.type(pane, launcher.format(f"{ACTORS} serve {path}"))
        eventually(path.exists, "the daemon")
        return f"{ACTORS} client {path} {{}}"

    @contextmanager
    def frozen(self):
        pid = self.server_pid()
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)
