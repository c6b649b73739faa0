"""Where selfid keeps its files, and whose files it trusts."""

import os

from selfid.errors import StoreError

DRAFT_SUFFIX = ".selfid-draft"


def xdg_folder(variable: str, default: str) -> str:
    folder = os.environ.get(variable, "")
    return folder if os.path.isabs(folder) else os.path.expanduser(default)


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
    folder = trusted_state_path(*parts)
    for private in {state_path(), folder}:
        os.makedirs(private, exist_ok=True)
        if os.stat(private).st_mode & 0o077:
            os.chmod(private, 0o700)
    return folder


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
