"""The forms in which herdr takes each agent's session. It drops a report in any other form, and says nothing."""

import os
import time
from collections.abc import Mapping
from typing import Any

from selfid.model import Session
from selfid.terminals.calls import text_of

KEEPS_NONE = {"gemini"}
KEEPS_THE_FIRST = {"copilot"}
SELECTS = {"opencode"}


def session_in(record: Mapping[str, Any]) -> str:
    """The id in a pane's record. herdr's extension for pi reports a file, which is named TIME_ID.jsonl."""
    stored = record.get("agent_session", {})
    value = text_of(stored.get("value"))
    return os.path.splitext(value)[0].rpartition("_")[2] if stored.get("kind") == "path" else value


def obstacle(session: Session, detected: Mapping[str, Any]) -> str | None:
    """Why no report is sent, given herdr's entry for the agent in the pane."""
    stored = detected.get("agent_session", {})
    if detected.get("agent", session.agent) != session.agent:
        return f"herdr sees {detected['agent']} in that pane, not {session.agent}"
    if stored.get("agent") != session.agent:
        return None
    if stored.get("kind") == "path":  # with an id in its place, herdr would drop that extension's reports of state
        return f"herdr's own extension reports {session.agent}'s session"
    if session.agent in KEEPS_THE_FIRST:
        return f"herdr keeps the first session of {session.agent} until that exits"
    return None


def report_options(session: Session) -> list[str]:
    """Only herdr's own source may store a session, and only some kinds of start may replace one."""
    who = ["--source", f"herdr:{session.agent}", "--agent", session.agent, "--agent-session-id", str(session.id)]
    if session.agent in SELECTS:  # which must have no seq
        return [*who, "--session-start-source", "select"]
    # The seq is shared with herdr's hooks: one from the future would lock them out.
    return [*who, "--session-start-source", "resume", "--seq", str(time.time_ns())]
