"""Makes one view of several hosts' replies, which says what is missing from it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from selfid.commands.repair import Repair
from selfid.commands.sessions import Sessions
from selfid.commands.status import Status
from selfid.model import Answer, MissingHost
from selfid.remote.client import Reply


def _missing(replies: Sequence[Reply[Any]]) -> tuple[MissingHost, ...]:
    return tuple(reply.missing for reply in replies if reply.result is None)


def _unchecked(replies: Sequence[Reply[Status]] | Sequence[Reply[Repair]]) -> tuple[str, ...]:
    return tuple(f"{reply.state.host}: {line}" for reply in replies if reply.result for line in reply.result.unchecked)


def _not_found(replies: Sequence[Reply[Status]] | Sequence[Reply[Repair]]) -> str | None:
    """What was asked for needs to be on only one host."""
    lines = [reply.result.not_found for reply in replies if reply.result]
    return lines[0] if lines and all(lines) else None


def status(replies: Sequence[Reply[Status]]) -> Status:
    answered = [(reply.state.host, reply.result) for reply in replies if reply.result]
    rows = [row for _, result in answered for row in result.seats]
    homes: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        homes[row.seat] += [row.host] if row.actual else []
    for at, row in enumerate(rows):
        if row.actual and len(homes[row.seat]) > 1:
            detail = f"it is live on {' and '.join(homes[row.seat])}; release it on all but one"
            rows[at] = row._replace(verdict="clash", detail=detail)
    unreachable = [f"{host}: {line}" for host, result in answered for line in result.unreachable]
    return Status(
        seats=sorted(rows, key=lambda row: row.seat),
        unreachable=unreachable,
        missing_hosts=_missing(replies),
        unchecked=_unchecked(replies),
        not_found=_not_found(replies),
    )


def repair(replies: Sequence[Reply[Repair]]) -> Repair:
    results = [reply.result for reply in replies if reply.result]
    return Repair(
        changes=tuple(change for result in results for change in result.changes),
        unsettled=[unsettled for result in results for unsettled in result.unsettled],
        kept_aside=[f"{state.host}:{path}" for state, result, _ in replies if result for path in result.kept_aside],
        missing_hosts=_missing(replies),
        unchecked=_unchecked(replies),
        not_found=_not_found(replies),
    )


def sessions(replies: Sequence[Reply[Sessions]]) -> Sessions:
    return Sessions([each for reply in replies if reply.result for each in reply.result.sessions], _missing(replies))


def where(replies: Sequence[Reply[Answer]]) -> Answer:
    answers = [reply.result for reply in replies if reply.result]
    # A host that cannot tell may hold the seat too.
    missing = _missing(replies) + tuple(
        MissingHost(state.host, state.health, f"{state.host}: {answer.hint}")
        for state, answer, _ in replies
        if answer and answer.status == "unknown"
    )
    seat = answers[0].seat if answers else None
    fitting = [answer for answer in answers if answer.pane or answer.candidates]
    if len(fitting) > 1:
        panes = tuple(pane for answer in fitting for pane in ([answer.pane] if answer.pane else answer.candidates))
        hint = f"{seat} fits {', '.join(map(str, panes))}; release it on all but one"
        return Answer("ambiguous", "several_hosts", seat=seat, hint=hint, candidates=panes, missing_hosts=missing)
    if fitting:
        return fitting[0]._replace(missing_hosts=missing)
    if missing:
        hint = "it is on none of the hosts that could tell; see `selfid hosts`"
        return Answer("unknown", "hosts_missing", seat=seat, hint=hint, missing_hosts=missing)
    return next((answer for answer in answers if answer.reason == "gone"), answers[0])
