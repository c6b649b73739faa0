"""What an agent writes to a hook's stdin."""

import json
from contextlib import suppress

from selfid.names import is_session_id
from selfid.observe.caller import Told

# SessionEnd is left out: it can arrive after the next session's start, and would undo it.
EVENTS = ("SessionStart", "PreToolUse")


def parse_payload(data: bytes) -> dict[str, object]:
    """The payload's fields; none where it is not a JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(payload := json.loads(data), dict):
            return payload
    return {}


def told_by(payload: dict[str, object], agent: str | None = None) -> Told | None:
    session = payload.get("session_id")
    return Told(str(session), agent, bool(payload.get("agent_id"))) if is_session_id(session) else None
