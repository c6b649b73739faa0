"""Decides where a seat is: by its live placement, else by a search of all panes."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from selfid.model import Answer, PaneRef, Session
from selfid.observed import Listing


class Record(NamedTuple):
    """The seat's placement, as it stands now."""

    state: Literal["live", "dead", "unreachable"]
    why: str = ""
    pane: PaneRef | None = None
    session: Session | None = None


class Search(NamedTuple):
    """What a search of all panes found of the seat."""

    pane: PaneRef | None = None  # where it is proven to be
    by_label: bool = False  # else by its session
    candidates: tuple[PaneRef, ...] = ()  # panes that fit equally well
    obstacle: str | None = None  # why it is not proven to be anywhere, though it may be
    gap: Listing | None = None  # a server that could hold it, and did not answer


def decide_where(seat: str, record: Record | None, search: Callable[[], Search]) -> Answer:
    """The search is slow, so it is made only where the record leaves the question open."""
    if record and record.pane:
        return Answer("found", "placement_live", pane=record.pane, route="placement", seat=seat, session=record.session)
    if record and record.state == "unreachable":
        return Answer("unknown", "unreachable", seat=seat, hint=f"{seat} cannot be checked: {record.why}")
    found = search()
    if found.pane:
        return Answer("found", "unrecorded", pane=found.pane, route="label" if found.by_label else "session", seat=seat)
    if found.candidates:
        hint = f"{seat}: {found.obstacle}; choose one with `selfid label SEAT --pane PANE`"
        return Answer("ambiguous", "several_labels", seat=seat, hint=hint, candidates=found.candidates)
    if found.obstacle:
        return Answer("unknown", "unreachable", seat=seat, hint=f"{seat} cannot be checked: {found.obstacle}")
    if found.gap and found.gap.fault:
        return Answer("unknown", found.gap.fault, seat=seat, hint=found.gap.complaint)
    cause = f"{seat} is gone: {record.why}" if record else f"{seat} is in no pane"
    hint = f"{cause}; `selfid status` lists the seats"
    return Answer("none", "gone" if record else "no_such_seat", seat=seat, hint=hint)
