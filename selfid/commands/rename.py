"""Gives a seat another name. Its pane, its session and its history stay its own."""

from contextlib import suppress
from functools import partial

from selfid.config import load
from selfid.errors import Conflict, Refusal, SelfidError, TerminalError, UsageError
from selfid.model import Answer, Change
from selfid.names import as_argument, check_seat
from selfid.observe.liveness import liveness
from selfid.observe.snapshot import Snapshot
from selfid.seats.absent import retired_seat
from selfid.seats.plan import Plan, carry_out


def rename(old: str, new: str) -> tuple[Change, ...]:
    """Raises Refusal where there is no such seat, and Conflict where the new name is another seat's."""
    if check_seat(old) == check_seat(new):
        raise UsageError(f"{old} has that name already; give another")
    plan = carry_out(partial(_renaming, old, new), Snapshot.take(load()))
    for pane, label, _ in plan.labels.values():
        with suppress(SelfidError):  # the name of a window is only a help to the eye
            if label:
                plan.snapshot.panes.terminal(pane.ref.on).rename_window(pane, old, new)
    return plan.changes


def _renaming(old: str, new: str, snapshot: Snapshot) -> Plan:
    plan, store = Plan(snapshot, "rename"), snapshot.store
    own = store.of_seat(old)
    last = own or retired_seat(store, old)
    if last is None:
        hint = f"no seat is recorded as {old}; check the name with `selfid status`, or run `selfid repair` first"
        raise Refusal(Answer("none", "no_such_seat", hint=hint))
    if store.of_seat(new) or retired_seat(store, new):
        raise Conflict(f"{new} is another seat, live or to be resumed; run `selfid release {as_argument(new)}` first")
    why = f"renamed from {old}"
    if own:
        state, fault, pane = liveness(own, snapshot)
        if state == "unreachable":
            raise TerminalError("unreachable", f"{old} was not renamed: {fault}")
        if pane:
            plan.label(pane, new, why)
            plan.clear_shared_label(old, why)
        elif former := snapshot.panes.get(own.pane):
            plan.unlabel(former, old, why)
        plan.record(own._replace(seat=new, writer="rename", evidence=why), why)
    plan.edit(lambda store: store.rename(old, new), Change("rename", new, last.pane, why))
    return plan
