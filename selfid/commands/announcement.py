"""What is done when an agent announces a session, a prompt or a tool call to its hook."""

import os
from collections.abc import Callable
from contextlib import suppress

from selfid import agents
from selfid.agents.notes import sweep_notes
from selfid.agents.payloads import Reply, told_by
from selfid.commands.confined import confined_input
from selfid.config import load_leniently
from selfid.delivery import briefing
from selfid.errors import Conflict, SelfidError
from selfid.model import Env, Session
from selfid.observe import tickets
from selfid.observe.gather import Located, locate
from selfid.observe.liveness import (
    holder,
    left_its_label,
    other_seat_with,
    seat_for_next_agent,
    seat_on_label,
    seat_to_resume,
)
from selfid.observe.snapshot import Snapshot
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import place, sweep_leftovers
from selfid.seats.site import Site
from selfid.terminals.early import EarlyListing

ANNOUNCED = "the pane's agent announced this session"

Log = Callable[[str], None]


def take_note(agent: str, payload: dict[str, object], reply: Reply, early: EarlyListing, log: Log) -> None:
    """Leave a ticket, keep the records, and fill in the reply."""
    driver = agents.driver(agent)
    told = told_by(payload, agent)
    if told is None:
        raise SelfidError("the payload is not JSON with a session's id")
    reply.event = str(payload.get(driver.event_field))
    if reply.event not in (*driver.hook_events, driver.prompt_event):
        return
    config, problem = load_leniently()
    if problem:
        log(problem)
    reply.tool_input = confined_input(driver, payload.get("tool_input"), config)
    caller = locate(Snapshot.take(config, early=early), told=told)
    answer, is_start = caller.answer, reply.event == driver.hook_events.session_start
    variables = driver.hook_variables(payload)
    env = {**os.environ, **{name: value for name, value in variables.items() if isinstance(value, str)}}
    # The ticket comes first, since keeping the records may have to wait for a lock.
    seat = _leave_ticket(agent, env, caller, caller.snapshot, log)
    if answer.pane and answer.owner and answer.session:
        if caller.client and caller.client.agent == agent:
            driver.remember(caller.client.process, told.id, payload)
        changes = _keep_records(caller, answer.session).changes
        if any(change.seat != seat for change in changes):
            seat = _leave_ticket(agent, env, caller, caller.snapshot.later(), log)
        for change in changes:
            log(f"{change.action} {change.seat or ''} {change.pane}: {change.failure or change.why}")
        if not (seat and other_seat_with(answer.session, seat, caller.snapshot)):
            reply.context = briefing.news_for(told.id, seat, caller.snapshot, is_start=is_start)
    elif answer.hint and answer.status != "none":
        log(answer.hint)
    tickets.sweep_after(agent, env)
    if is_start:
        for folder in (tickets.FOLDER, briefing.FOLDER):
            tickets.remove_old(folder)
        sweep_notes(caller.snapshot.processes)


def _leave_ticket(agent: str, env: Env, caller: Located, snapshot: Snapshot, log: Log) -> str | None:
    """Returns the seat that the ticket names."""
    seat = None
    if pane := caller.pane and snapshot.panes.get(caller.pane.ref):
        if placement := holder(pane, snapshot, leniently=True):
            seat = placement.seat
        elif seat_on_label(pane, snapshot) and snapshot.store.leniently.of_seat(pane.label) is None:
            seat = None if left_its_label(pane.label, None, pane, snapshot) else pane.label
    try:
        tickets.leave(agent, env, caller.answer, caller.pane.variables if caller.pane else {}, holder=seat)
    except (OSError, SelfidError) as error:
        log(f"no ticket was left: {error}")
    return seat


def _keep_records(caller: Located, session: Session) -> Plan:
    site = Site.of_caller(caller)

    def make_plan(snapshot: Snapshot) -> Plan:
        plan, here = Plan(snapshot, "hook"), site.as_of(snapshot)
        if seat := _seat_of(here, session, snapshot):
            own = None if other_seat_with(session, seat, snapshot) else session
            with suppress(Conflict):
                place(plan, seat, here, ANNOUNCED, session=own, old_labels="if moved")
        else:
            sweep_leftovers(plan, here)
        plan.report(here.pane, session, seat, ANNOUNCED)
        return plan

    return carry_out(make_plan, caller.snapshot)


def _seat_of(site: Site, session: Session, snapshot: Snapshot) -> str | None:
    """The seat that this agent holds, or that its session had before, or that the pane's shell passes on."""
    if placement := holder(site.pane, snapshot):
        return placement.seat if site.inherits(placement) else None
    return seat_to_resume(session.id or "", snapshot) or seat_for_next_agent(site.pane, snapshot)
