"""What a Codex process's arguments and variables say: its role, its home folder and its server."""

import os
from itertools import pairwise

from selfid.agents import home_of
from selfid.model import Env
from selfid.observed import HIDDEN, Role
from selfid.system.processes import Process

TAKES_A_VALUE = {
    *("-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-C", "--cd", "-i", "--image"),
    *("-a", "--ask-for-approval", "--add-dir", "--enable", "--disable", "--remote", "--local-provider"),
}
HEADLESS = {"exec", "e", "review", "mcp-server"}
HOLDS_NO_SESSION = {"login", "logout", "mcp", "completion", "sandbox", "debug", "apply", "features", "help"}

Address = str | tuple[str, int]


def role_of(process: Process) -> Role | None:
    if process.arguments is HIDDEN:  # as in macOS's sandbox; taking a daemon for a client would give a wrong pane
        return "daemon"
    pairs = pairwise(["", *process.arguments])
    words = [word for before, word in pairs if not word.startswith("-") and before not in TAKES_A_VALUE]
    first = words[0] if words else ""
    if first in HEADLESS:
        return "headless"
    if "app-server" in words and first not in ("resume", "fork"):
        return "daemon"
    return None if first in HOLDS_NO_SESSION else "interactive"


def home_folder(env: Env) -> str:
    return env.get("CODEX_HOME") or os.path.join(home_of(env), ".codex")


def has_activity_in_title(client: Process) -> bool:
    """Whether the client's title would show that it is busy, as it does by default."""
    import tomllib

    if client.env is HIDDEN or client.arguments is HIDDEN or any("terminal_title" in word for word in client.arguments):
        return False
    try:
        with open(os.path.join(home_folder(client.env), "config.toml"), "rb") as file:
            return not {"activity", "spinner"}.isdisjoint(tomllib.load(file)["tui"]["terminal_title"])
    except (FileNotFoundError, KeyError):
        return True
    except (OSError, ValueError, TypeError):
        return False


def address_of(daemon: Process) -> Address | None:
    return _address(option_of(daemon, "--listen") or "", daemon)


def may_be_client(client: Process, address: Address) -> bool:
    """False where its arguments and its home show that a client uses another server, or none."""
    if client.arguments is not HIDDEN and "--no-daemon" in client.arguments:
        return False
    own = _address(option_of(client, "--remote") or "unix://", client)
    if own is None or client.env is HIDDEN:
        return True
    if isinstance(own, str) and isinstance(address, str):
        return os.path.realpath(own) == os.path.realpath(address)
    return isinstance(own, tuple) and isinstance(address, tuple) and own[1] == address[1]


def option_of(process: Process, name: str) -> str | None:
    if process.arguments is HIDDEN:
        return None
    words = [part for word in process.arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    return next((word for before, word in pairwise(words) if before == name), None)


def _address(url: str, process: Process) -> Address | None:
    scheme, _, place = url.partition("://")
    if scheme == "unix":
        default = os.path.join(home_folder(process.env_hints), "app-server-control", "app-server-control.sock")
        path = process.absolute(place or default)
        return None if path is HIDDEN else path
    if scheme == "ws":
        interface, _, port = place.rstrip("/").rpartition(":")
        interface = {"0.0.0.0": "127.0.0.1", "[::]": "::1"}.get(interface, interface.strip("[]"))
        if port.isdecimal() and 0 < int(port) < 1 << 16:
            return interface, int(port)
        return (interface, min(process.ports)) if process.ports is not HIDDEN and process.ports else None
    return None
