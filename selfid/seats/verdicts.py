"""Names the difference between what is recorded, labelled and believed of a seat, and what is so. It reads nothing."""

from typing import Literal, NamedTuple

from selfid.model import PaneRef
from selfid.observe.liveness import Liveness
from selfid.observed import Pane
from selfid.store.placement import Placement

Verdict = Literal[
    "ok", "stale", "mislabelled", "duplicate label", "wrong session", "gone", "unreachable", "unrecorded", "clash"
]


class Found(NamedTuple):
    """A seat that is proven to be in a pane."""

    pane: Pane
    evidence: str
    placement: Placement | None
    liveness: Liveness | None
    has_label: bool = True
    copies: tuple[PaneRef, ...] = ()  # other panes with its label
    session: str | None = None  # that the pane's client is proven to show
    is_reported: bool = True  # the terminal is told of sessions
    is_occupant: bool = True  # the pane's client is the placement's agent, not one in front of it


def verdict_on_found(seat: Found) -> tuple[Verdict, str]:
    pane, placement = seat.pane, seat.placement
    if placement is None or seat.liveness is None:
        return "unrecorded", seat.evidence
    if seat.liveness.state == "dead":
        return "stale", f"{seat.liveness.why}, and {seat.evidence}"
    if placement.pane != pane.ref:
        return "stale", "its pane has a new id"
    if pane.takes_label and not seat.has_label:
        return "mislabelled", f"its pane is labelled {pane.label}" if pane.label else "its pane has lost its label"
    if seat.copies:
        return "duplicate label", f"its label is also on {', '.join(map(str, seat.copies))}"
    if pane.takes_label and not pane.label_in_step:
        return "mislabelled", "a copy of its label on that pane is missing or differs"
    return _verdict_on_session(seat, placement)


def _verdict_on_session(seat: Found, placement: Placement) -> tuple[Verdict, str]:
    pane, session = seat.pane, seat.session
    if session and seat.is_reported and pane.session != session:
        return "wrong session", f"{pane.ref.terminal} believes {pane.session or 'it has none'}; it shows {session}"
    if session and seat.is_occupant and placement.session != session:
        return "wrong session", f"{placement.session or 'no session'} is recorded; it shows {session}"
    return "ok", ""


def verdict_on_lost(liveness: Liveness | None, labelled: tuple[PaneRef, ...]) -> tuple[Verdict, str]:
    """For a seat that is proven to be in no one pane. `labelled` has the panes with its label that no seat holds."""
    if liveness and liveness.state != "dead":
        return "unreachable", liveness.why or "its processes cannot be seen from here"
    if len(labelled) > 1:
        return "duplicate label", f"its label is on {', '.join(map(str, labelled))}, and nothing tells which is right"
    if labelled:
        return "unreachable", f"its label is on {labelled[0]}, but not every pane can be seen from here"
    return "gone", liveness.why if liveness else ""
