"""Which pane am I in? Checked against live evidence, for coding agents and their scripts.

Names are imported on first use, so that a command pays only for what it runs.
"""

from importlib import import_module

TYPE_CHECKING = False  # type checkers take it for true, and `typing` is slow to import

if TYPE_CHECKING:
    from selfid.commands.claim import claim
    from selfid.commands.label import label, release
    from selfid.commands.repair import repair, status
    from selfid.commands.spawn import spawn
    from selfid.commands.where import where
    from selfid.errors import Conflict, SelfidError
    from selfid.model import Answer, Change, Evidence, PaneRef, Report, Session
    from selfid.observe.caller import whoami
    from selfid.version import __version__

__all__ = [
    "Answer", "Change", "Conflict", "Evidence", "PaneRef", "Report", "SelfidError", "Session", "__version__",
    "claim", "label", "release", "repair", "spawn", "status", "where", "whoami",
]  # fmt: skip

_MODULES = {
    "commands.claim": ("claim",),
    "errors": ("Conflict", "SelfidError"),
    "observe.caller": ("whoami",),
    "model": ("Answer", "Change", "Evidence", "PaneRef", "Report", "Session"),
    "commands.repair": ("repair", "status"),
    "commands.label": ("label", "release"),
    "commands.spawn": ("spawn",),
    "version": ("__version__",),
    "commands.where": ("where",),
}

if not TYPE_CHECKING:  # else a type checker would accept any name

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
