"""What an agent writes to a hook's stdin, and what the hook answers."""

from collections.abc import Mapping
from contextlib import suppress
from typing import BinaryIO

from selfid.agents import AGENTS
from selfid.errors import UsageError
from selfid.names import is_session_id
from selfid.observed import Told

MAX_BYTES = 64_000_000


class Reply:
    """What the agent is to be told. It grows as the hook works, and is printed even at the hook's deadline."""

    event = ""
    context: str | None = None
    tool_input: dict[str, object] | None = None


def read_payload(stream: BinaryIO) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UsageError(
            f"stdin has more than {MAX_BYTES} bytes, which is no hook's payload; give it the payload alone"
        )
    return data


def parse_payload(data: bytes) -> dict[str, object]:
    """The payload's fields; none where it is not a JSON object."""
    import json  # not at the top, since every call under an agent loads this module

    with suppress(ValueError, RecursionError):
        if isinstance(payload := json.loads(data), dict):
            return payload
    return {}


def told_by(payload: dict[str, object], agent: str | None = None) -> Told | None:
    """The session that a payload names. Where the agent is not known, each agent's fields are tried."""
    for row in [AGENTS[agent]] if agent else AGENTS.values():
        if is_session_id(session := payload.get(row.session_field)):
            return Told(str(session), agent, subagent=bool(payload.get(row.subagent_field)))
    return None


def specific_output(event: str, context: str | None, tool_input: Mapping[str, object] | None, **more: str) -> object:
    """A hook's reply in the form that Claude Code began, and others have taken up."""
    fields = {"hookEventName": event, "additionalContext": context, "updatedInput": tool_input, **more}
    return {"hookSpecificOutput": {name: value for name, value in fields.items() if value}}
