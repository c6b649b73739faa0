"""Where selfid keeps its files, and whose files it trusts."""

import fcntl
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from selfid.errors import StoreError

DRAFT_SUFFIX = ".selfid-draft"


def xdg_folder(variable: str, default: str) -> str:
    folder = os.environ.get(variable, "")
    return folder if os.path.isabs(folder) else os.path.expanduser(default)


def application_data() -> str:
    """Where a desktop program keeps its files."""
    macos = os.path.expanduser("~/Library/Application Support")
    return macos if sys.platform == "darwin" else xdg_folder("XDG_CONFIG_HOME", "~/.config")


def application_program(name: str, in_application: str) -> str:
    """A desktop program's command. On macOS it lies inside the application, unless the user has put it on PATH."""
    is_on_path = any(os.access(os.path.join(folder, name), os.X_OK) for folder in os.get_exec_path())
    return f"/Applications/{in_application}" if sys.platform == "darwin" and not is_on_path else name


def cache_folder(macos: str, linux: str) -> str:
    """A program's cache, by the name that it has on each system."""
    if sys.platform == "darwin":
        return os.path.expanduser(f"~/Library/Caches/{macos}")
    return os.path.join(xdg_folder("XDG_CACHE_HOME", "~/.cache"), linux)


def config_file() -> str:
    return os.path.join(xdg_folder("XDG_CONFIG_HOME", "~/.config"), "selfid", "config.yaml")


def state_path(*parts: str) -> str:
    return os.path.join(xdg_folder("XDG_STATE_HOME", "~/.local/state"), "selfid", *parts)


def is_foreign(path: str) -> bool:
    """Whether the path exists and belongs to another user."""
    try:
        return os.stat(path).st_uid != os.geteuid()
    except OSError:
        return False


def trusted_state_path(*parts: str) -> str:
    """A path in the state folder, none of whose levels another user could have filled."""
    for depth in range(len(parts) + 1):
        path = state_path(*parts[:depth])
        if is_foreign(path):
            raise StoreError(f"{path} belongs to another user; set XDG_STATE_HOME to a folder of your own")
    return path


def make_state_folder(*parts: str) -> str:
    for depth in range(len(parts) + 1):
        os.makedirs(state_path(*parts[:depth]), 0o700, exist_ok=True)
        folder = trusted_state_path(*parts[:depth])  # only now, or another user could make it in between
        if os.stat(folder).st_mode & 0o077:
            os.chmod(folder, 0o700)
    return folder


@contextmanager
def only_writer(folder: str, seconds: float) -> Iterator[bool]:
    """Queue for a folder's lock, or raise TimeoutError; give whether it had to wait. It ends with its process."""

    def wait(copy: int) -> None:
        _flock(copy, fcntl.LOCK_EX)
        os.close(copy)

    lock = os.open(folder, os.O_RDONLY)
    try:
        if has_waited := not _flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB):
            # In a thread, since flock has no deadline.
            waiter = threading.Thread(target=wait, args=(os.dup(lock),), daemon=True)
            waiter.start()
            waiter.join(seconds)
            if waiter.is_alive():
                raise TimeoutError
        yield has_waited
    finally:
        os.close(lock)


def _flock(file: int, how: int) -> bool:
    """False only where another holds the lock, since some network file systems have no such locks."""
    try:
        fcntl.flock(file, how)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


def write_atomically(path: str, data: bytes, mode: int = 0o600, durable: bool = True) -> None:
    """Replace a file whole, so that a crash or a full disk leaves the old one."""
    draft = f"{path}.{os.getpid()}{DRAFT_SUFFIX}"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), mode)
            if durable:
                os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)
