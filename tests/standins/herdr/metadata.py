"""What `pane.report_metadata` keeps on a pane: tokens, and each source's display fields."""

import math
import re
import time
from typing import NamedTuple

from . import ApiError
from .occupant import canonical_agent, is_control

FIELDS = ("title", "display_agent", "state_labels")
SOURCE = re.compile(r"[A-Za-z0-9:._-]{1,80}")
TOKEN_KEY = re.compile(r"[A-Za-z0-9_-]{1,32}")


class Display(NamedTuple):
    fields: dict
    agent: str | None
    applies_to_source: str | None
    expires: float


def tidy(text):
    return "".join(c for c in (text or "").strip() if not is_control(c))[:80].strip()


class Metadata:
    def __init__(self):
        self._tokens = {}  # key: (value, when it expires)
        self._displays = {}  # by source, the newest last
        self._marks = {}

    def tokens(self):
        return {key: value for key, (value, expires) in self._tokens.items() if expires > time.monotonic()}

    def display(self, agent):
        fields = {}
        for shown in self._displays.values():
            # applies_to_source needs a state claim, and the stand-in has none.
            if shown.agent in (None, agent) and not shown.applies_to_source and shown.expires > time.monotonic():
                fields |= shown.fields
        return fields

    def forget(self, agent):
        self._displays = {source: shown for source, shown in self._displays.items() if shown.agent != agent}

    def report(self, source, agent=None, applies_to_source=None, tokens=None, seq=None, ttl_ms=None, **given):
        agent = None if agent is None else canonical_agent(agent)
        source, tokens = source.strip(), tokens or {}
        fields = {n: given[n] if n == "state_labels" else tidy(given[n]) for n in FIELDS if given.get(n)}
        cleared = {name for name in FIELDS if given.get(f"clear_{name}")}
        if not SOURCE.fullmatch(source):
            raise ApiError("invalid_metadata_source", "bad metadata source")
        if len(tokens) > 16 or not all(map(TOKEN_KEY.fullmatch, tokens)):
            raise ApiError("invalid_metadata_token", "too many tokens, or a bad key")
        if ttl_ms is not None and not 1 <= ttl_ms <= 86_400_000:
            raise ApiError("invalid_metadata_ttl", "ttl_ms is out of range")
        if cleared & fields.keys() or not (fields or cleared or tokens):
            raise ApiError("invalid_metadata_request", "nothing to do, or a field both set and cleared")
        if seq is not None:
            if seq <= self._marks.get(source, -1):
                return
            self._marks[source] = seq
        expires = time.monotonic() + ttl_ms / 1000 if ttl_ms else math.inf
        self._set_tokens({key: tidy(value) for key, value in tokens.items()}, expires)
        if fields or cleared:
            old = self._displays.pop(source, None)
            if old and cleared:
                fields = {name: value for name, value in old.fields.items() if name not in cleared} | fields
            self._displays[source] = Display(fields, agent, applies_to_source, expires)

    def _set_tokens(self, tokens, expires):
        if sum(map(bool, (self.tokens() | tokens).values())) > 32:
            raise ApiError("metadata_token_limit", "a pane holds at most 32 tokens")
        for key, value in tokens.items():
            if value:
                self._tokens[key] = (value, expires)
            else:
                self._tokens.pop(key, None)
