"""The table of commands. Each is declared in the module of its name, which is imported only when it is needed."""

from importlib import import_module

from selfid.cli.declarations import Command

# In the order of the help.
VERBS = (
    *("whoami", "claim", "release", "where", "env", "exec", "send", "hook"),
    *("label", "spawn"),
    *("status", "focus", "rename", "close", "resume", "repair", "sessions", "doctor", "hosts"),
    *("install", "uninstall", "init", "demo"),
    *("rpc", "complete"),
)


def declaration(verb: str) -> Command:
    command: Command = import_module(f"{__name__}.{verb}").COMMAND
    return command
