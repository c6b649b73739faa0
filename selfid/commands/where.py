"""Where a seat is, checked live."""

from functools import partial

from selfid.agents.sandboxes import allow_send_cure
from selfid.config import load
from selfid.decision.where import Record, Search, decide_where
from selfid.errors import Unseen
from selfid.model import Answer, Session
from selfid.names import check_seat
from selfid.observe.gather import is_sandboxed
from selfid.observe.liveness import liveness
from selfid.observe.snapshot import Snapshot
from selfid.seats.statuses import statuses
from selfid.seats.survey import survey


def where(seat: str) -> Answer:
    """A seat's pane. It changes nothing."""
    return find_seat(check_seat(seat), Snapshot.take(load()))


def find_seat(seat: str, snapshot: Snapshot) -> Answer:
    try:
        answer = decide_where(seat, _record(seat, snapshot), partial(_search, seat, snapshot.widened()))
    except Unseen as unseen:
        answer = unseen.answer._replace(seat=seat)
    if answer.status == "unknown" and is_sandboxed(snapshot):
        return answer._replace(hint=f"{seat} cannot be reached from this sandbox; {allow_send_cure()}")
    return answer


def _record(seat: str, snapshot: Snapshot) -> Record | None:
    own = snapshot.store.of_seat(seat)
    if own is None:
        return None
    now = liveness(own, snapshot)
    session = Session(own.agent, own.session, "foreground") if own.agent else None
    return Record(now.state, now.why, pane=now.pane.ref if now.pane else None, session=session)


def _search(seat: str, snapshot: Snapshot) -> Search:
    status = next((each for each in statuses(survey(snapshot, asked=seat), snapshot) if each.seat == seat), None)
    inherited = snapshot.panes.listings(snapshot.servers.inherited)
    gap = next((listing for listing in inherited if listing.is_unreachable), None)
    if status is None or status.verdict == "gone":
        return Search(gap=gap)
    if status.actual:
        return Search(pane=status.actual, by_label=status.label == seat)
    return Search(candidates=status.candidates, obstacle=status.detail)
