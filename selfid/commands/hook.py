"""What happens when an agent announces a session, a prompt or a tool call. It never gets in the agent's way."""

import json
import os
import sys
import threading
import time
from contextlib import suppress

from selfid import agents
from selfid.agents.notes import sweep_notes
from selfid.agents.payloads import parse_payload, read_payload, told_by
from selfid.commands.confined import confined_input
from selfid.config import load_leniently
from selfid.delivery import briefing
from selfid.errors import Conflict, SelfidError
from selfid.model import Env, Session
from selfid.names import printable
from selfid.observe import tickets
from selfid.observe.gather import Located, locate
from selfid.observe.liveness import holder, other_seat_with, seat_for_next_agent, seat_on_label, seat_to_resume
from selfid.observe.snapshot import Snapshot
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import place, sweep_leftovers
from selfid.seats.site import Site
from selfid.system.files import make_state_folder

DEADLINE_SECONDS = 3.0
LOG, MAX_LOG_BYTES = "hook.log", 32_000  # the one before it is kept too
ANNOUNCED = "the pane's agent announced this session"


class _Reply:
    """What the agent is to be told. It grows as the work is done, and is printed even at the deadline."""

    def __init__(self, agent: str) -> None:
        self.agent = agent
        self.event = ""
        self.context: str | None = None
        self.tool_input: dict[str, object] | None = None
        self._once = threading.Lock()

    def print(self) -> None:
        if (self.context or self.tool_input) and self._once.acquire(blocking=False):
            reply = agents.driver(self.agent).hook_reply(self.event, self.context, self.tool_input)
            if reply is not None:
                print(json.dumps(reply), flush=True)


def hook(agent: str) -> None:
    """Handle the payload on stdin, and print the reply. Nothing is raised, and the process ends at the deadline."""
    reply = _Reply(agent)
    watchdog = threading.Timer(DEADLINE_SECONDS, _give_up, [reply])
    watchdog.daemon = True
    watchdog.start()
    try:
        _handle(agent, parse_payload(read_payload(sys.stdin.buffer)), reply)
    except SelfidError as error:
        _log(agent, str(error))
    except Exception as error:
        _log(agent, f"{type(error).__name__}: {getattr(error, 'strerror', '')}")  # its text could quote the payload
    reply.print()


def _give_up(reply: _Reply) -> None:
    _log(reply.agent, f"gave up after {DEADLINE_SECONDS:g} s")
    try:
        reply.print()
    finally:
        os._exit(0)


def _handle(agent: str, payload: dict[str, object], reply: _Reply) -> None:
    driver = agents.driver(agent)
    told = told_by(payload, agent)
    if told is None:
        raise SelfidError("the payload is not JSON with a session's id")
    reply.event = str(payload.get(driver.event_field))
    if reply.event not in (*driver.hook_events, driver.prompt_event):
        return
    _keep_the_workspace_off_path(str(payload.get("cwd")))
    config, problem = load_leniently()
    if problem:
        _log(agent, problem)
    reply.tool_input = confined_input(driver, payload.get("tool_input"), config)
    caller = locate(Snapshot.take(config), told=told)
    answer, is_start = caller.answer, reply.event == driver.hook_events.session_start
    variables = driver.hook_variables(payload)
    env = {**os.environ, **{name: value for name, value in variables.items() if isinstance(value, str)}}
    # The ticket comes first, since keeping the records may have to wait for a lock.
    seat = _leave_ticket(agent, env, caller, caller.snapshot)
    if answer.pane and answer.owner and answer.session:
        if caller.client and caller.client.agent == agent:
            driver.remember(caller.client.process, told.id, payload)
        changes = _keep_records(caller, answer.session).changes
        if any(change.seat != seat for change in changes):
            seat = _leave_ticket(agent, env, caller, caller.snapshot.later())
        for change in changes:
            _log(agent, f"{change.action} {change.seat or ''} {change.pane}: {change.failure or change.why}")
        if not (seat and other_seat_with(answer.session, seat, caller.snapshot)):
            reply.context = briefing.news_for(told.id, seat, caller.snapshot, is_start=is_start)
    elif answer.hint and answer.status != "none":
        _log(agent, answer.hint)
    tickets.sweep_after(agent, env)
    if is_start:
        for folder in (tickets.FOLDER, briefing.FOLDER):
            tickets.remove_old(folder)
        sweep_notes(caller.snapshot.processes)


def _keep_the_workspace_off_path(workspace: str) -> None:
    """The hook runs outside the sandbox, so it must not start a `tmux` that was put there from inside."""
    if os.path.isabs(workspace) and not f"{os.path.expanduser('~')}/".startswith(os.path.join(workspace, "")):
        inside = os.path.join(os.path.realpath(workspace), "")
        folders = (folder for folder in os.get_exec_path() if os.path.isabs(folder))
        os.environ["PATH"] = os.pathsep.join(f for f in folders if not f"{os.path.realpath(f)}/".startswith(inside))


def _leave_ticket(agent: str, env: Env, caller: Located, snapshot: Snapshot) -> str | None:
    """Returns the seat that the ticket names."""
    seat = None
    if pane := caller.pane and snapshot.panes.get(caller.pane.ref):
        if placement := holder(pane, snapshot, leniently=True):
            seat = placement.seat
        elif seat_on_label(pane, snapshot) and snapshot.store.leniently.of_seat(pane.label) is None:
            seat = pane.label
    try:
        tickets.leave(agent, env, caller.answer, caller.pane.variables if caller.pane else {}, holder=seat)
    except (OSError, SelfidError) as error:
        _log(agent, f"no ticket was left: {error}")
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


def _log(agent: str, line: str) -> None:
    with suppress(OSError, SelfidError):
        path = os.path.join(make_state_folder(), LOG)
        with open(path, "a", encoding="utf-8") as log:
            log.write(printable(f"{time.strftime('%F %T')} {agent[:20]}: {line[:400]}") + "\n")
            if log.tell() > MAX_LOG_BYTES:
                os.replace(path, f"{path}.1")
