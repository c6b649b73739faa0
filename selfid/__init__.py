"""Which pane am I in? Checked against live evidence, for coding agents and their scripts.

Names are imported on first use, so that a program pays only for what it calls.
"""

from importlib import import_module

TYPE_CHECKING = False  # type checkers take it for true, and `typing` is slow to import

if TYPE_CHECKING:
    from selfid.commands.claim import claim as claim
    from selfid.commands.close import Close as Close
    from selfid.commands.close import ClosedSeat as ClosedSeat
    from selfid.commands.close import close as close
    from selfid.commands.doctor import Check as Check
    from selfid.commands.doctor import Diagnosis as Diagnosis
    from selfid.commands.doctor import doctor as doctor
    from selfid.commands.env import Corrections as Corrections
    from selfid.commands.env import env as env
    from selfid.commands.focus import focus as focus
    from selfid.commands.history import History as History
    from selfid.commands.history import HistoryEntry as HistoryEntry
    from selfid.commands.history import history as history
    from selfid.commands.install import Edit as Edit
    from selfid.commands.install import Installation as Installation
    from selfid.commands.install import install as install
    from selfid.commands.install import uninstall as uninstall
    from selfid.commands.label import label as label
    from selfid.commands.release import release as release
    from selfid.commands.rename import rename as rename
    from selfid.commands.repair import Repair as Repair
    from selfid.commands.repair import Unsettled as Unsettled
    from selfid.commands.repair import repair as repair
    from selfid.commands.resume import Resume as Resume
    from selfid.commands.resume import ResumedSeat as ResumedSeat
    from selfid.commands.resume import resume as resume
    from selfid.commands.send import Broadcast as Broadcast
    from selfid.commands.send import Delivery as Delivery
    from selfid.commands.send import broadcast as broadcast
    from selfid.commands.send import send as send
    from selfid.commands.sessions import Ancestor as Ancestor
    from selfid.commands.sessions import LiveSession as LiveSession
    from selfid.commands.sessions import Sessions as Sessions
    from selfid.commands.sessions import sessions as sessions
    from selfid.commands.spawn import spawn as spawn
    from selfid.commands.status import SeatStatus as SeatStatus
    from selfid.commands.status import Status as Status
    from selfid.commands.status import status as status
    from selfid.commands.where import where as where
    from selfid.commands.whoami import whoami as whoami
    from selfid.errors import ConfigError as ConfigError
    from selfid.errors import Conflict as Conflict
    from selfid.errors import DamagedStore as DamagedStore
    from selfid.errors import Refusal as Refusal
    from selfid.errors import SelfidError as SelfidError
    from selfid.errors import StoreError as StoreError
    from selfid.errors import TerminalError as TerminalError
    from selfid.errors import Undelivered as Undelivered
    from selfid.errors import Unsupported as Unsupported
    from selfid.errors import UsageError as UsageError
    from selfid.model import Answer as Answer
    from selfid.model import Change as Change
    from selfid.model import Evidence as Evidence
    from selfid.model import MissingHost as MissingHost
    from selfid.model import PaneRef as PaneRef
    from selfid.model import Report as Report
    from selfid.model import Session as Session
    from selfid.reasons import Reason as Reason
    from selfid.remote.calls import Hosts as Hosts
    from selfid.remote.calls import hosts as hosts
    from selfid.remote.client import HostState as HostState
    from selfid.terminals.base import Capabilities as Capabilities
    from selfid.version import __version__ as __version__
else:  # a type checker would accept any name from `__getattr__`
    _EXPORTS = {
        "commands.claim": ("claim",),
        "commands.close": ("Close", "ClosedSeat", "close"),
        "commands.doctor": ("Check", "Diagnosis", "doctor"),
        "commands.env": ("Corrections", "env"),
        "commands.focus": ("focus",),
        "commands.history": ("History", "HistoryEntry", "history"),
        "commands.install": ("Edit", "Installation", "install", "uninstall"),
        "commands.label": ("label",),
        "commands.release": ("release",),
        "commands.rename": ("rename",),
        "commands.repair": ("Repair", "Unsettled", "repair"),
        "commands.resume": ("Resume", "ResumedSeat", "resume"),
        "commands.send": ("Broadcast", "Delivery", "broadcast", "send"),
        "commands.sessions": ("Ancestor", "LiveSession", "Sessions", "sessions"),
        "commands.spawn": ("spawn",),
        "commands.status": ("SeatStatus", "Status", "status"),
        "commands.where": ("where",),
        "commands.whoami": ("whoami",),
        "errors": (
            *("ConfigError", "Conflict", "DamagedStore", "Refusal", "SelfidError", "StoreError"),
            *("TerminalError", "Undelivered", "Unsupported", "UsageError"),
        ),
        "model": ("Answer", "Change", "Evidence", "MissingHost", "PaneRef", "Report", "Session"),
        "reasons": ("Reason",),
        "remote.calls": ("Hosts", "hosts"),
        "remote.client": ("HostState",),
        "terminals.base": ("Capabilities",),
        "version": ("__version__",),
    }
    _MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
