"""Who may take which pane. These rules read nothing."""

from typing import Literal

from selfid.errors import Conflict
from selfid.model import PaneRef
from selfid.names import as_argument
from selfid.observe.liveness import Liveness
from selfid.store.placement import Placement

# What becomes of another seat's placement that names the wanted pane, by its id or by its root's pid.
RivalFate = Literal["retire", "follow its pane", "evict", "leave"]


def fate_of_rival(rival: Placement, now: Liveness, wanted: PaneRef, *, force: bool) -> RivalFate:
    """Raises Conflict where the rival holds the pane, or may."""
    if now.state == "dead":
        return "retire"
    if now.pane and now.pane.ref != wanted:
        return "follow its pane"
    if force:
        return "evict"
    if now.pane or rival.pane == wanted:
        raise Conflict(f"{wanted} is held by {rival.seat}; {_cure(rival)}")
    return "leave"


def is_held(own: Placement, now: Liveness, *, has_agent: bool) -> bool:
    """Whether a seat must stay where it is. One that was only placed for it, in a pane with no agent, may move."""
    return now.state == "unreachable" or (now.state == "live" and (own.claimed or has_agent))


def seat_taken(own: Placement) -> Conflict:
    return Conflict(f"{own.seat} is live in {own.pane}; {_cure(own)}")


def _cure(in_the_way: Placement) -> str:
    return f"run `selfid release {as_argument(in_the_way.seat)}` first, or add --force"
