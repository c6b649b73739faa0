"""Takes the pane that a caller was found in, for its seat."""

from selfid.errors import Conflict, TerminalError
from selfid.model import Answer, Session
from selfid.observe.gather import Located, locate
from selfid.observe.liveness import holder, liveness
from selfid.observe.snapshot import Snapshot
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import check_free_to_move, place
from selfid.seats.site import Site
from selfid.store.database import writer_lock


def take_pane(seat: str, caller: Located, *, force: bool) -> Answer:
    """The caller's answer, with what was written for it. Raises Conflict where the pane or the seat is another's."""
    if caller.answer.reason == "seat_elsewhere":
        with writer_lock():  # so that no claim or release of the seat is half written
            snapshot = caller.snapshot.later()
            check_free_to_move(seat, None, snapshot)
            caller = locate(snapshot, seat)
    if caller.answer.pane is None:
        return caller.answer
    answer, site = caller.answer, Site.of_caller(caller)
    if not answer.owner:
        if not _holds(seat, site, caller.snapshot):
            cure = "claim from the pane's own agent or shell"
            raise Conflict(f"this runs inside {answer.pane} but does not own it; {cure}")
        return answer
    label_only = answer.reason == "label_only"
    why = next(f"{item.route}: {item.detail}" for item in answer.evidence if item.outcome == "won")

    def make_plan(snapshot: Snapshot) -> Plan:
        plan, here = Plan(snapshot, "claim"), site.as_of(snapshot)
        if label_only and not (snapshot.panes.has_label(here.pane, seat) or _holds(seat, here, snapshot)):
            raise TerminalError("pane_changed", f"{seat} left {here.pane.ref} meanwhile; try again")
        session = _harmless_session(answer.session, seat, snapshot) if label_only else answer.session
        place(plan, seat, here, why, session=session, claimed=not label_only, force=force)
        return plan

    plan = carry_out(make_plan, caller.snapshot)
    return answer._replace(changes=plan.changes, report=plan.report_result)


def _holds(seat: str, site: Site, snapshot: Snapshot) -> bool:
    placement = holder(site.pane, snapshot)
    return placement is not None and placement.seat == seat


def _harmless_session(session: Session | None, seat: str, snapshot: Snapshot) -> Session | None:
    """Anyone can name a seat. So on a label alone, a session is recorded only if it displaces no other."""
    if session is None or session.id is None:
        return None
    own = snapshot.store.of_seat(seat)
    if own and own.session not in (None, session.id) and liveness(own, snapshot).pane:
        return None
    return None if any(other.seat != seat for other in snapshot.store.of_session(session.id)) else session
