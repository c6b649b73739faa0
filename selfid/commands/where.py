"""Where a seat is, checked live."""

from selfid.config import load
from selfid.model import Answer, Session
from selfid.names import check_seat
from selfid.observe import liveness as placements
from selfid.observe.snapshot import World


def where(seat: str) -> Answer:
    """A seat's pane. It changes nothing."""
    return whereabouts(check_seat(seat), World(load()))


def whereabouts(seat: str, world: World) -> Answer:
    own = world.store.of_seat(seat)
    state, why, pane = placements.standing(own, world) if own else ("dead", "", None)
    if own and pane:
        session = Session(own.agent, own.session, "foreground") if own.agent else None
        return Answer("found", "placement_live", pane.ref, "placement", seat=seat, session=session)
    if state == "unreachable":
        return Answer("unknown", "unreachable", seat=seat, hint=f"{seat} cannot be checked: {why}")

    from selfid.seats.survey import take_roll
    from selfid.seats.verdicts import judge

    row = next((row for row in judge(take_roll(world, asked=seat), world) if row.seat == seat), None)
    if row and row.actual:
        return Answer("found", "unrecorded", row.actual, "label" if row.label == seat else "session", seat=seat)
    if row and row.candidates:
        return Answer("ambiguous", "several_labels", seat=seat, hint=f"{seat}: {row.detail}", candidates=row.candidates)
    if row and row.verdict == "unreachable":
        return Answer("unknown", "unreachable", seat=seat, hint=f"{seat} cannot be checked: {row.detail}")
    for listing in world.list_all(world.inherited_servers):
        if listing.fault and listing.is_unreachable:
            return Answer("unknown", listing.fault, seat=seat, hint=listing.complaint)
    cause = f"{seat} is gone: {why}" if own else f"{seat} is in no pane"
    return Answer(
        "none", "gone" if own else "no_such_seat", seat=seat, hint=f"{cause}; `selfid status` lists the seats"
    )
