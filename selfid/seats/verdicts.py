"""Names the difference between what is recorded, labelled and believed of a seat, and what is so. It reads nothing."""

from typing import Literal, NamedTuple

from selfid.model import PaneRef
from selfid.observe.liveness import Liveness
from selfid.observed import Pane
from selfid.store.placement import Placement

Verdict = Literal[
    "ok",
    "stale",
    "mislabelled",
    "duplicate label",
    "wrong session",
    "gone",
    "unreachable",
    "unrecorded",
    "unchecked",
    "clash",
]


class Found(NamedTuple):
    """A seat that is proven to be in a pane."""

    pane: Pane
    evidence: str
    placement: Placement | None
    liveness: Liveness | None
    has_label: bool = True
    copies: tuple[PaneRef, ...] = ()  # other panes with its label
    agent: str | None = None  # whose client is in the pane
    session: str | None = None  # that the pane's client is proven to show
    is_reported: bool = True  # the terminal is told of sessions
    is_occupant: bool = True  # the pane's client is the placement's agent, not one in front of it
    by_label_alone: bool = False  # so the pane's agent may be another seat


def verdict_on_found(seat: Found) -> tuple[Verdict, str]:
    pane, placement = seat.pane, seat.placement
    if seat.by_label_alone:
        return "unchecked", f"its label is on a pane whose {seat.agent} session cannot be told, and may be another's"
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
    believed = pane.session if seat.is_reported else ""
    if session is None:
        if seat.agent and (believed or placement.session):
            why = (
                "its label hides its title" if pane.title is None else f"`selfid install {seat.agent}` may let it show"
            )
            return "unchecked", f"it cannot be told whether its pane still shows {believed or placement.session}; {why}"
        return "ok", ""
    # An agent may announce its session only with its first prompt. Until then, having none is no fault.
    if not believed and (placement.session is None or (placement.session == session and placement.writer == "resume")):
        return "ok", ""
    if seat.is_reported and believed != session:
        return "wrong session", f"{pane.ref.terminal} believes {believed or 'it has none'}; it shows {session}"
    if seat.is_occupant and placement.session not in (None, session):
        return "wrong session", f"{placement.session} is recorded; it shows {session}"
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
