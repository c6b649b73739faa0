"""The agents' sandbox on macOS. It is on wherever an agent's own variable says so."""

import errno
import os
import sys

from simulated_macos import error

HIDES_THE_PROCESS_LIST = os.environ.get("CODEX_SANDBOX") == "seatbelt"
IS_ON = HIDES_THE_PROCESS_LIST or "SANDBOX_RUNTIME" in os.environ
REFUSES_SOCKETS = IS_ON and "SIMULATED_SOCKETS_ALLOWED" not in os.environ

TERMINAL_CLIENTS = {"tmux", "herdr", "zellij", "wezterm", "orca"}
WRITES = {"os.mkdir", "os.chmod", "os.rename", "os.remove", "os.utime"}


def confine():
    """Confine this process, and return the changes that wait for a module's import."""
    sys.addaudithook(_refuse_writes)
    return {"subprocess": _confine_children, "sqlite3": _open_read_only}


def _refuse_writes(event, arguments):
    if event in WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        path, state = arguments[0], os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        is_state = not isinstance(path, int) and os.fsdecode(path).startswith(state)
        if is_state and not (event == "os.mkdir" and os.path.isdir(path)):
            raise error(errno.EPERM, path)


def _confine_children(subprocess):
    start = subprocess.Popen.__init__

    def confined(self, argv, *rest, **options):
        program = os.fsdecode(argv[0])
        if program == "/bin/ps":  # it is setuid
            raise error(errno.EPERM, program)
        if REFUSES_SOCKETS and os.path.basename(program) in TERMINAL_CLIENTS:
            argv = ["/bin/sh", "-c", "echo 'error connecting (Operation not permitted)' >&2; exit 1"]
        start(self, argv, *rest, **options)

    subprocess.Popen.__init__ = confined


def _open_read_only(sqlite3):
    """As SQLite does by itself with a file that it may not write."""
    connect = sqlite3.connect

    def read_only(path, **options):
        address = path if options.pop("uri", False) else f"file:{path}"
        return connect(f"{address.partition('?')[0]}?mode=ro", uri=True, **options)

    sqlite3.connect = read_only
