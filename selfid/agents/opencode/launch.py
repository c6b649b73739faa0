"""What an OpenCode process is, by its arguments and its sockets."""

from selfid.agents.options import Option, split_arguments
from selfid.observed import HIDDEN, Role
from selfid.system.processes import Process

OPTIONS = {
    "--server -m --model --agent --log-level": Option("one"),
    "--standalone --auto --pure --print-logs": Option("nothing"),
    "-s --session --prompt --port --hostname --dir -p --password -u --username": Option("one", "drop"),
    "-c --continue --fork --mdns --stdio --service": Option("nothing", "drop"),
}
SERVERS = {"serve", "web", "acp"}
HOLDS_NO_SESSION = {
    *("agent", "api", "auth", "completion", "db", "debug", "export", "github", "import", "mcp", "models", "pair"),
    *("plugin", "providers", "reload", "service", "session", "stats", "uninstall", "update", "upgrade"),
}


class NoAnswer(Exception):
    """Why a server gave nothing usable."""


def role_of(process: Process) -> Role | None:
    if process.arguments is HIDDEN:  # taking a server for a client would give a wrong pane
        return "daemon"
    options, words = split_arguments(process.arguments, OPTIONS)
    verb = words[0] if words else ""
    if verb in SERVERS:  # with --stdio it belongs to the client that started it
        return "helper" if "--stdio" in options else "daemon"
    if verb in HOLDS_NO_SESSION:
        return None
    if process.ports:  # OpenCode 1 with --port, or hidden sockets: others may attach to it
        return "daemon" if verb == "run" else "serving"
    return "headless" if verb == "run" else "interactive"
