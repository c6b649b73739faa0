"""Which pane am I in? Checked against live evidence, for coding agents and their scripts.

Names are imported on first use, so that a command pays only for what it runs.
"""

from importlib import import_module

TYPE_CHECKING = False  # type checkers take it for true, and `typing` is slow to import

if TYPE_CHECKING:
    from selfid.claims import claim
    from selfid.errors import Conflict, SelfidError
    from selfid.identify import whoami
    from selfid.model import Answer, Change, Evidence, PaneRef, Report, Session
    from selfid.repairs import repair, status
    from selfid.seats import label, release
    from selfid.spawning import spawn
    from selfid.version import __version__
    from selfid.whereabouts import where

__all__ = [
    "Answer", "Change", "Conflict", "Evidence", "PaneRef", "Report", "SelfidError", "Session", "__version__",
    "claim", "label", "release", "repair", "spawn", "status", "where", "whoami",
]  # fmt: skip

_MODULES = {
    "claims": ("claim",),
    "errors": ("Conflict", "SelfidError"),
    "identify": ("whoami",),
    "model": ("Answer", "Change", "Evidence", "PaneRef", "Report", "Session"),
    "repairs": ("repair", "status"),
    "seats": ("label", "release"),
    "spawning": ("spawn",),
    "version": ("__version__",),
    "whereabouts": ("where",),
}

if not TYPE_CHECKING:  # else a type checker would accept any name

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
