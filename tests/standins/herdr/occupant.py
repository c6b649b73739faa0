"""A pane's agent: who is detected, its name, and which session reports are accepted."""

import unicodedata

from . import ApiError

REPLACING_STARTS = {
    "codex": {"startup", "resume", "clear", "compact"},
    "claude": {"resume", "clear", "compact"},
}
TAKEOVER_STARTS = {"startup", "resume", "clear", "compact", "new", "fork", "select"}


def canonical_agent(agent):
    if not (agent := agent.strip()):
        raise ApiError("invalid_agent", "agent label must not be empty")
    return {"codex": "codex", "claude": "claude", "claude-code": "claude"}.get(agent.lower(), agent)


def is_control(character):
    return unicodedata.category(character) == "Cc"


class Occupant:
    def __init__(self, session=None, detected=None, name=None):
        self.session = session
        self.detected = detected
        self.name = name
        self._leaving = None  # an agent that has exited keeps others' reports out for one more poll
        self._marks = {}  # the highest seq of each source

    def observe(self, agent):
        """Take note of the foreground's agent; return the one that has exited, if any."""
        gone, self.detected = self.detected, agent
        self._leaving = None if agent else gone
        if gone in (None, agent):
            return None
        self.name = None
        if self.session and self.session["agent"] == gone:
            self._marks.pop(self.session["source"], None)
            self.session = None
        return gone

    def report(self, source, agent, session_id, seq, start):
        """Store the session or silently ignore it. The order of the checks is herdr's."""
        if agent not in REPLACING_STARTS or source != f"herdr:{agent}":
            return
        if not 0 < len(session_id.encode()) <= 512 or any(map(is_control, session_id)):
            return
        if not self._advance(source, seq) or (self.detected or self._leaving) not in (None, agent):
            return
        session = {"source": source, "agent": agent, "kind": "id", "value": session_id}
        if self.session is None:
            self.session = session
        elif session != self.session and self._may_replace(agent, start.strip()):
            self.session, self.name = session, None

    def _advance(self, source, seq):
        if seq is None:
            return source not in self._marks
        if seq <= self._marks.get(source, -1):
            return False
        self._marks[source] = seq
        return True

    def _may_replace(self, agent, start):
        if self.session["agent"] == agent:
            return start in REPLACING_STARTS[agent]
        return self.detected == agent and start in TAKEOVER_STARTS
