"""A seat's claim of its own pane."""

from selfid.decision.sandbox import claim_inside
from selfid.model import Answer
from selfid.observe.caller import Caller, identify


def claim(seat: str, force: bool = False) -> Answer:
    """Take this process's pane for a seat, and report its session to the terminal.

    Nothing is written unless the answer is `found`. Raises Conflict where the pane or the seat is another's.
    """
    return claim_as(identify(seat, trust_ancestry=force), seat, force=force)


def claim_as(caller: Caller, seat: str, *, force: bool = False) -> Answer:
    if caller.answer.pane is None and caller.answer.reason != "seat_elsewhere":
        return caller.answer
    if caller.located is None:
        return claim_inside(caller.answer, caller.holder)

    from selfid.seats.claiming import take_pane  # a ticket needs none of what this imports

    return take_pane(seat, caller.located, force=force)
