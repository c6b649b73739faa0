"""Claude Code's registry, in which each session's process keeps a row."""

import json
import os
import time
from collections.abc import Mapping

from selfid.agents import claude_folder
from selfid.names import is_session_id
from selfid.system.processes import Process

MAX_ROW_BYTES = 65_536
# A row is rewritten in place. On a busy machine it stays empty while its writer waits for a core.
REWRITE_PAUSES = (0.001, 0.01, 0.04, 0.15, 0.0)


def folder_of(process: Process) -> str:
    return claude_folder(process.env_hints or os.environ)


def registry_row(process: Process) -> Mapping[str, object]:
    """The process's own row, or an empty one. A killed session leaves its row for the pid's next holder."""
    path = os.path.join(folder_of(process), "sessions", f"{process.pid}.json")
    for pause in REWRITE_PAUSES:
        try:
            with open(path, "rb") as file:
                row = json.loads(file.read(MAX_ROW_BYTES))
        except OSError:
            break
        except (ValueError, RecursionError):
            time.sleep(pause)
            continue
        return row if isinstance(row, dict) and _describes(row, process) else {}
    return {}


def registered_session(process: Process) -> str | None:
    row = registry_row(process)
    session = row.get("sessionId")
    # A parked client still has the id of the session that it sent to the background. A spare's id is not in use yet.
    return str(session) if is_session_id(session) and not (row.get("parkedJobId") or row.get("spare")) else None


def _describes(row: Mapping[str, object], process: Process) -> bool:
    if row.get("pid") != process.pid:
        return False
    ticks, written = str(row.get("procStart")), row.get("startedAt")
    if ticks.isascii() and ticks.isdigit():  # Linux: clock ticks since boot
        return len(ticks) < 20 and abs(int(ticks) * 100 / os.sysconf("SC_CLK_TCK") - process.id.started) < 1
    return isinstance(written, int | float) and written >= (process.created - 1) * 1000
