"""Every write to a terminal or to the store: planned first, then made under one lock and read back."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from selfid.errors import SelfidError, TerminalError
from selfid.model import Change, PaneRef, Report, Server, Session
from selfid.observe.snapshot import Snapshot
from selfid.observed import Pane
from selfid.store.database import writer_lock
from selfid.store.placement import Ending, Placement
from selfid.store.records import Store
from selfid.terminals import TERMINALS

T = TypeVar("T")


class Plan:
    """The writes that would put things right. What is right already is left out."""

    def __init__(self, snapshot: Snapshot, writer: str) -> None:
        self.snapshot = snapshot
        self.writer = writer
        self.labels: dict[PaneRef, tuple[Pane, str, Change]] = {}
        self.retirements: dict[str, tuple[Ending, Change]] = {}
        self.edits: dict[Change, Callable[[Store], None]] = {}
        self.records: dict[str, tuple[Placement, Change]] = {}
        self.reports: dict[PaneRef, tuple[Pane, Session | None, Change]] = {}
        self.report_result: Report | None = None  # of the last report that was asked for
        self.failures: dict[Change, str] = {}

    def label(self, pane: Pane, seat: str, why: str) -> None:
        self.labels.pop(pane.ref, None)
        if pane.takes_label and not (self.snapshot.panes.has_label(pane, seat) and pane.label_in_step):
            self.labels[pane.ref] = pane, seat, Change("label", seat, pane.ref, why)

    def unlabel(self, pane: Pane, seat: str, why: str) -> None:
        if pane.takes_label and self.snapshot.panes.has_label(pane, seat):
            self.labels.setdefault(pane.ref, (pane, "", Change("unlabel", seat, pane.ref, why)))

    def retire(self, placement: Placement, cause: Ending, why: str) -> None:
        self.retirements[placement.seat] = cause, Change("retire", placement.seat, placement.pane, why)
        self.clear_shared_label(placement.seat, why)

    def record(self, placement: Placement, why: str) -> None:
        self.retirements.pop(placement.seat, None)
        self.records[placement.seat] = placement, Change("record", placement.seat, placement.pane, why)
        self.clear_shared_label(placement.seat, why)

    def edit(self, write: Callable[[Store], None], change: Change) -> None:
        """Any other write to the store. It is made before the retirements and the records."""
        self.edits[change] = write

    def clear_shared_label(self, seat: str, why: str) -> None:
        """Clear the seat's name from a split tab, where it would become the label of whichever pane is left."""
        own = self.snapshot.store.of_seat(seat)
        terminal = self.snapshot.panes.terminal(own.pane.on) if own and own.pane.terminal in TERMINALS else None
        if own and terminal and terminal.capabilities.label_scope == "tab":
            for pane in self.snapshot.panes.listing(own.pane.on).panes:
                if pane.shared_label == terminal.stored_form(seat):
                    self.labels.setdefault(pane.ref, (pane, "", Change("unlabel", seat, pane.ref, why)))

    def report(self, pane: Pane, session: Session, seat: str | None, why: str) -> None:
        terminal = self.snapshot.panes.terminal(pane.ref.on)
        if not terminal.keeps_sessions_of(session.agent):
            whose = f" of {session.agent}" if terminal.capabilities.reports_session else ""
            self.report_result = Report("ignored", f"{terminal.name} keeps no sessions{whose}")
        elif not self.snapshot.config.report:
            self.report_result = Report("ignored", "reporting is turned off in the config")
        elif pane.session == session.id:
            self.report_result = Report("already right")
        else:
            self.report_result = Report("corrected")
            self.reports[pane.ref] = pane, session, Change("report", seat, pane.ref, why)

    def unreport(self, pane: Pane, seat: str | None, why: str) -> None:
        can_clear = self.snapshot.panes.terminal(pane.ref.on).capabilities.clears_session
        if pane.session and can_clear and self.snapshot.config.report:
            self.reports.setdefault(pane.ref, (pane, None, Change("unreport", seat, pane.ref, why)))

    @property
    def moves_seats(self) -> bool:
        return bool(self.labels or self.edits or self.retirements or self.records)

    @property
    def changes(self) -> tuple[Change, ...]:
        planned = (self.labels, self.retirements, self.records, self.reports)
        changes = (entry[-1] for entries in planned for entry in entries.values())
        return tuple(change._replace(failure=self.failures.get(change)) for change in (*self.edits, *changes))


def carry_out(make_plan: Callable[[Snapshot], Plan], snapshot: Snapshot, *, all_or_nothing: bool = True) -> Plan:
    """Write labels, then placements, then reports. Where all is right already, no lock is taken."""
    plan = make_plan(snapshot)
    if not plan.changes:
        return plan
    # Only facts read under the lock can guard against another writer, so the plan is made again.
    with writer_lock():
        if not plan.moves_seats:
            plan = make_plan(snapshot.later())
        if plan.moves_seats:
            with Store.writing() as store:
                plan = make_plan(snapshot.later(store))
                _write_labels(plan)
                unwritten = [why for change, why in plan.failures.items() if change.action == "label"]
                if unwritten and all_or_nothing:
                    raise TerminalError("label_not_written", unwritten[0])
                _write_placements(plan, store)
        _write_reports(plan)
    return plan


def _write_labels(plan: Plan) -> None:
    for server, entries in _by_server(plan.labels).items():
        try:
            plan.snapshot.panes.terminal(server).write_labels([(pane, label) for pane, label, _ in entries])
        except SelfidError as error:
            plan.failures.update((change, str(error)) for _, _, change in entries)
            continue
        after = plan.snapshot.later()
        for pane, label, change in entries:
            now = _same_pane(pane, after)
            if now is None and not label:
                continue
            if now is None or after.panes.has_label(now, change.seat or "") != bool(label):
                cause = after.panes.listing(server).complaint or f"{pane.ref} did not keep the label; try again"
                plan.failures[change] = cause
        _take_back_strays(entries, after)


def _take_back_strays(entries: list[tuple[Pane, str, Change]], after: Snapshot) -> None:
    """If a pane was respawned during the write, the label is now on a stranger, so it is taken off again."""
    for pane, label, _ in entries:
        now = after.panes.get(pane.ref)
        if label and now and not _same_pane(pane, after) and after.panes.has_label(now, label):
            with suppress(SelfidError):
                after.panes.terminal(now.ref.on).write_labels([(now, "")])


def _write_placements(plan: Plan, store: Store) -> None:
    for write in plan.edits.values():
        write(store)
    # Only its dead placement shows that a label is a leftover, so the placement stays if the label could not go.
    stuck = {change.seat: why for change, why in plan.failures.items() if change.action == "unlabel"}
    taken = {placement.pane for placement, _ in plan.records.values()}
    for seat, (cause, change) in plan.retirements.items():
        if seat in stuck and change.pane not in taken:
            plan.failures[change] = stuck[seat]
        else:
            store.retire(seat, plan.writer, cause)
    for seat in plan.records:
        store.retire(seat, plan.writer, "replaced")
    for placement, _ in plan.records.values():
        store.record(placement)


def _write_reports(plan: Plan) -> None:
    for server, entries in _by_server(plan.reports).items():
        try:
            refusals = plan.snapshot.panes.terminal(server).report_sessions(
                [(pane, session) for pane, session, _ in entries]
            )
        except SelfidError as error:
            refusals = {pane.ref: str(error) for pane, _, _ in entries}
        after = plan.snapshot.later()
        for pane, session, change in entries:
            refusal = refusals.get(pane.ref)
            if refusal is None:
                now = _same_pane(pane, after)
                if now and now.session == (session.id if session else ""):
                    continue
                refusal = after.panes.listing(server).complaint or f"{server.terminal} did not keep it"
            plan.failures[change] = refusal
            if session:
                plan.report_result = Report("ignored", refusal)


def _same_pane(pane: Pane, after: Snapshot) -> Pane | None:
    now = after.panes.get(pane.ref)
    return now if now and (pane.root is None or after.panes.root_pid(now) == pane.root) else None


def _by_server(entries: dict[PaneRef, T]) -> dict[Server, list[T]]:
    grouped: dict[Server, list[T]] = {}
    for pane, entry in entries.items():
        grouped.setdefault(pane.on, []).append(entry)
    return grouped
