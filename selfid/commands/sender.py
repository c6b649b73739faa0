"""Who is sending. A seat that sends also claims its pane, and so mends its own label and record."""

from collections.abc import Callable
from typing import NamedTuple

from selfid.commands.claim import claim_as
from selfid.config import load
from selfid.delivery.messages import how_to_reply
from selfid.errors import Conflict, SelfidError
from selfid.names import as_argument
from selfid.observe.caller import Caller, identify
from selfid.observe.gather import Located
from selfid.observe.liveness import holder, liveness, seat_on_label, seat_to_resume
from selfid.observe.snapshot import Snapshot

Warn = Callable[[str], None]


class Sender(NamedTuple):
    name: str  # for the message's header
    seat: str | None  # where a reply would reach it
    caller: Caller

    def reply(self, *, from_afar: bool = False) -> str:
        session = self.caller.answer.session
        return how_to_reply(self.seat, session.agent if session else None, from_afar=from_afar) if self.seat else ""


def identify_sender(named: str | None = None, warn: Warn = lambda _: None) -> Sender:
    """`named` is the seat that the caller says it is. A refused claim is only a warning."""
    config = load()
    caller = identify(named, config=config)
    located = caller.located
    snapshot = located.snapshot if located else Snapshot.take(config)
    own = _own_seat(located) if located else caller.holder
    if own is None:
        wanted = named or (_seat_left_here(located) if located else None)
        if wanted and (refusal := _claim(wanted, caller)):
            warn(f"warning: {wanted} was not claimed: {refusal}")
        else:
            own = wanted
    elif named or (located and not _is_in_order(own, located)):
        _claim(own, caller)
    if own and named not in (None, own):
        warn(f"warning: {named} was not claimed: this is {own}, and the message goes under that name")
    if own:
        return Sender(own, own, caller)
    kind = caller.answer.session.agent if caller.answer.session else "operator"
    if named and (snapshot.store.leniently.of_seat(named) or snapshot.store.leniently.history(named)):
        return Sender(f"{kind}, as {named}", None, caller)
    return Sender(named or kind, None, caller)  # a name that no seat has had misleads nobody


def _own_seat(caller: Located) -> str | None:
    """A conversation stays its seat's, even while another seat's pane shows it."""
    snapshot, session = caller.snapshot, caller.answer.session
    held = holder(caller.pane, snapshot, leniently=True) if caller.pane else None
    if held and (session is None or held.session == session.id):
        return held.seat
    recorded = snapshot.store.leniently.of_session(session.id) if session and session.id else []
    live = next((each for each in recorded if liveness(each, snapshot).pane), held)
    return live.seat if live else None


def _is_in_order(seat: str, caller: Located) -> bool:
    """Whether the pane's label and the seat's record are right, so that a claim would only cost time."""
    pane, session, placement = caller.pane, caller.answer.session, caller.snapshot.store.leniently.of_seat(seat)
    if pane is None or placement is None or placement.pane != pane.ref:
        return False
    has_the_session = session is None or session.id == placement.session == pane.session
    return has_the_session and pane.label_in_step and caller.snapshot.panes.has_label(pane, seat)


def _seat_left_here(caller: Located) -> str | None:
    """The seat of an agent whose record is stale or missing."""
    session = caller.answer.session
    if caller.pane is None or session is None:
        return None
    return seat_to_resume(session.id or "", caller.snapshot) or seat_on_label(caller.pane, caller.snapshot)


def _claim(seat: str, caller: Caller) -> str | None:
    """Returns why it was refused."""
    try:
        if caller.answer.pane and caller.located:
            _check_sending_may_take(seat, caller.located)
        return claim_as(caller, seat).hint
    except SelfidError as error:
        return str(error)


def _check_sending_may_take(seat: str, caller: Located) -> None:
    """A claim that is only a side effect is held to more than `selfid claim` is."""
    store = caller.snapshot.store
    placement = store.of_seat(seat)
    if placement and (pane := liveness(placement, caller.snapshot).pane) and pane.ref != caller.answer.pane:
        raise Conflict(f"it is live in {pane.ref}; to send under your own name, write `selfid send SEAT MESSAGE`")
    last = placement or next((past.placement for past in reversed(store.history(seat))), None)
    if last and last.agent and caller.answer.session is None:
        raise Conflict(f"an agent held it last; if this shell is to have it, run `selfid claim {as_argument(seat)}`")
