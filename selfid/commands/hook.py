"""What happens when an agent announces a session or a tool call. It never gets in the agent's way."""

import os
import sys
import threading
import time
from contextlib import suppress

from selfid import agents
from selfid.agents.payloads import EVENTS, parse_payload, told_by
from selfid.config import load_leniently
from selfid.errors import Conflict, SelfidError
from selfid.model import Env, Session
from selfid.names import printable
from selfid.observe import liveness as placements
from selfid.observe import tickets
from selfid.observe.caller import Identity
from selfid.observe.gather import locate
from selfid.observe.snapshot import World
from selfid.seats import rules as seating
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import Site
from selfid.system.files import make_state_folder

DEADLINE_SECONDS = 3.0
MAX_PAYLOAD_BYTES = 64_000_000
LOG, MAX_LOG_BYTES = "hook.log", 32_000  # the one before it is kept too


def run(agent: str) -> None:
    """Handle the payload on stdin. Nothing is raised or printed, and the process ends at the deadline."""
    watchdog = threading.Timer(DEADLINE_SECONDS, _give_up, [agent])
    watchdog.daemon = True
    watchdog.start()
    try:
        _handle(agent, parse_payload(sys.stdin.buffer.read(MAX_PAYLOAD_BYTES)))
    except SelfidError as error:
        _log(agent, str(error))
    except Exception as error:
        _log(agent, f"{type(error).__name__}: {getattr(error, 'strerror', '')}")  # its text could quote the payload


def _give_up(agent: str) -> None:
    _log(agent, f"gave up after {DEADLINE_SECONDS:g} s")
    os._exit(0)


def _handle(agent: str, payload: dict[str, object]) -> None:
    if agent not in agents.AGENTS:
        raise SelfidError(f"unknown agent; use one of {', '.join(agents.AGENTS)}")
    told = told_by(payload, agent)
    if told is None:
        raise SelfidError("the payload is not JSON with a session_id")
    if payload.get("hook_event_name") not in EVENTS:
        return
    config, problem = load_leniently()
    if problem:
        _log(agent, problem)
    world = World(config)
    identity = locate(world, told=told)
    variables = agents.driver(agent).hook_variables(payload)
    env = {**os.environ, **{name: value for name, value in variables.items() if isinstance(value, str)}}
    # The ticket comes first, since keeping the records may have to wait for a lock.
    seat = _leave_ticket(agent, env, identity, world)
    if identity.answer.pane and identity.answer.owner and identity.answer.session:
        kept = _keep_records(identity, identity.answer.session, world)
        if any(change.seat != seat for change in kept.changes):
            _leave_ticket(agent, env, identity, world.anew())
        for change in kept.changes:
            _log(agent, f"{change.action} {change.seat or ''} {change.pane}: {change.failure or change.why}")
    elif identity.answer.hint and identity.answer.status != "none":
        _log(agent, identity.answer.hint)
    tickets.sweep()


def _leave_ticket(agent: str, env: Env, identity: Identity, world: World) -> str | None:
    pane = world.pane(identity.answer.pane) if identity.answer.pane else None
    seat = None
    if pane:
        store = world.store.leniently
        if holder := placements.holder(pane, world, store):
            seat = holder.seat
        elif placements.seat_on_label(pane, world) and store.of_seat(pane.label) is None:
            seat = pane.label
    try:
        tickets.leave(agent, env, identity.answer._replace(seat=seat), identity.variables)
    except (OSError, SelfidError) as error:
        _log(agent, f"no ticket was left: {error}")
    return seat


def _keep_records(identity: Identity, session: Session, world: World) -> Plan:
    site = Site.of_caller(world, identity.answer, identity.client)

    def make_plan(world: World) -> Plan:
        plan, here = Plan(world, "hook"), site.in_(world)
        if seat := _seat_of(here, session, world):
            with suppress(Conflict):
                seating.guard(plan, seat, here, force=False)
                seating.settle(plan, seat, here, session, "the pane's agent announced this session")
                if plan.records:
                    seating.clear_old_labels(plan, seat, here)
        else:
            seating.sweep_leftovers(plan, here)
        plan.report(here.pane, session, seat, "the pane's agent announced this session")
        return plan

    return carry_out(make_plan, world)


def _seat_of(site: Site, session: Session, world: World) -> str | None:
    """The seat that this agent holds, or that its session had when its last pane went away."""
    if holder := placements.holder(site.pane, world, world.store):
        return holder.seat if seating.passes_to(holder, site) else None
    return placements.seat_to_resume(session.id or "", world)


def _log(agent: str, line: str) -> None:
    with suppress(OSError, SelfidError):
        path = os.path.join(make_state_folder(), LOG)
        with open(path, "a", encoding="utf-8") as log:
            log.write(printable(f"{time.strftime('%F %T')} {agent[:20]}: {line[:400]}") + "\n")
            if log.tell() > MAX_LOG_BYTES:
                os.replace(path, f"{path}.1")
