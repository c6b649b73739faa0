"""Brings gone seats back, each with its name, folder, agent, profile and conversation."""

import shlex
import time
from contextlib import suppress
from typing import Literal, NamedTuple

from selfid.agents import AGENTS
from selfid.commands.starting.arrival import Arrival, await_agents
from selfid.commands.starting.destination import Destination, caller_outside_a_sandbox, choose_destination
from selfid.commands.starting.holders import RESTORING_SECONDS, Holder, placeholders, settled_holder
from selfid.commands.starting.recipe import Recipe, recipe_for
from selfid.commands.starting.start import start, withdraw
from selfid.commands.starting.variables import for_a_new_server
from selfid.config import load
from selfid.errors import NotResumable, Refusal, SelfidError, TerminalError
from selfid.model import Answer, Env, PaneRef
from selfid.names import as_argument, check_seat, is_asked
from selfid.observe.liveness import liveness
from selfid.observe.snapshot import Snapshot
from selfid.observed import HIDDEN
from selfid.seats.absent import absent_seats
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import place
from selfid.seats.site import Site
from selfid.store.placement import Placement

ARRIVAL_SECONDS = 30


class ResumedSeat(NamedTuple):
    seat: str
    outcome: Literal["resumed", "started anew", "starting", "would resume", "already live", "not resumed"]
    pane: PaneRef | None = None
    folder: str | None = None
    command: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what differs from before; for one that was not resumed, the cause and the cure


class Resume(NamedTuple):
    seats: list[ResumedSeat]
    hint: str | None = None  # how to reach the new panes

    @property
    def is_complete(self) -> bool:
        return all(seat.outcome != "not resumed" for seat in self.seats)


def resume(
    seat: str | None = None, team: str | None = None, server: str | PaneRef | None = None, dry_run: bool = False
) -> Resume:
    """Resume one seat, a team's or all that are gone. Raises Refusal where no such seat or team is known."""
    seat = None if seat is None else check_seat(seat)
    snapshot = Snapshot.take(load(), "running")
    absent = absent_seats(snapshot, seat, team)
    gone = {each.seat for each in absent}
    placed = [each for each in snapshot.store.all() if is_asked(each.seat, seat, team) and each.seat not in gone]
    if not (absent or placed) and (seat, team) != (None, None):
        hint = f"{seat or f'the team {team}'} has no seat to resume; check the name, or start one with `selfid spawn`"
        raise Refusal(Answer("none", "no_such_seat", hint=hint))
    run = _Run(snapshot)
    run.results.update((each.seat, _as_it_is(each, snapshot)) for each in placed)
    caller = caller_outside_a_sandbox(snapshot)
    for former in absent:
        run.prepare(former, caller, server)
    run.list_only() if dry_run else run.start_all()
    return Resume(sorted(run.results.values()), "; ".join(dict.fromkeys(run.hints)) or None)


def _as_it_is(placement: Placement, snapshot: Snapshot) -> ResumedSeat:
    now = liveness(placement, snapshot)
    if now.pane:
        return ResumedSeat(placement.seat, "already live", now.pane.ref)
    return ResumedSeat(placement.seat, "not resumed", notes=(f"it may still be live: {now.why}",))


class _Run:
    """One seat's failure does not stop the others."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.results: dict[str, ResumedSeat] = {}
        self.hints: list[str] = []
        self._snapshot = snapshot
        self._recipes: dict[str, Recipe] = {}
        self._destinations: dict[str, Destination] = {}

    def prepare(self, former: Placement, caller: Answer, server: str | PaneRef | None) -> None:
        try:
            recipe = recipe_for(former)
            self._destinations[former.seat] = choose_destination(caller, self._snapshot, server, former.pane.on)
        except (NotResumable, Refusal) as error:
            # A cure that starts the session by hand must not be given while that session is live.
            is_known = former.agent in AGENTS and former.session
            holder = settled_holder(str(former.agent), str(former.session), 0, self._snapshot) if is_known else None
            self._fail(former.seat, _live_elsewhere(holder) if holder else error)
        else:
            self._recipes[former.seat] = recipe

    def list_only(self) -> None:
        for seat, recipe in self._recipes.items():
            if holder := settled_holder(recipe.agent, recipe.session, 0, self._snapshot):
                self.results[seat] = _held(seat, holder)
            else:
                self.results[seat] = _result(recipe, "would resume", None, recipe.start.order.variables)

    def start_all(self) -> None:
        self._start_servers()
        sites: dict[str, Site] = {}
        give_up = time.monotonic() + RESTORING_SECONDS
        for seat, recipe in self._recipes.items():
            try:
                if holder := settled_holder(recipe.agent, recipe.session, give_up, self._snapshot):
                    self._adopt(recipe, holder)
                else:
                    sites[seat], _, notes = start(recipe.start, self._destinations[seat], None, self._snapshot.later())
                    self.hints += notes
            except SelfidError as error:
                self._fail(seat, error)
        for seat, arrival in await_agents(sites, "resume", ARRIVAL_SECONDS, self._snapshot).items():
            self._conclude(self._recipes[seat], sites[seat], arrival)

    def _start_servers(self) -> None:
        """A terminal that resumes sessions by itself knows nothing of their options, so its empty panes are closed."""
        for server in {destination.server for destination in self._destinations.values()}:
            if self._snapshot.panes.listing(server).is_absent:
                with suppress(TerminalError):  # opening the first pane will say why
                    self._snapshot.panes.terminal(server).start_server(for_a_new_server())
                    self.hints += filter(None, [self._snapshot.panes.terminal(server).attach_hint(None)])
        snapshot = self._snapshot.later()
        for pane in [pane for recipe in self._recipes.values() for pane in placeholders(recipe.session, snapshot)]:
            with suppress(TerminalError):
                snapshot.panes.terminal(pane.ref.on).close_pane(pane)

    def _adopt(self, recipe: Recipe, holder: Holder) -> None:
        seat, launch = recipe.start.seat, recipe.start.launch
        self.results[seat] = _held(seat, holder)
        if holder.shown is None:
            return
        ref, session = holder.shown

        def make_plan(snapshot: Snapshot) -> Plan:
            plan, site = Plan(snapshot, "resume"), Site.of(snapshot, ref)
            site = site._replace(client=snapshot.occupants.client_in(site.pane))
            place(plan, seat, site, "the client there shows its session", session=session)
            return plan

        carry_out(make_plan, self._snapshot.later())
        if launch.options or launch.profile:
            note = f"it was resumed without selfid; for its former options, close it and run `{recipe.as_spawn}`"
            self.results[seat] = self.results[seat]._replace(notes=(note,))

    def _conclude(self, recipe: Recipe, site: Site, arrival: Arrival) -> None:
        seat, order, snapshot = recipe.start.seat, recipe.start.order, self._snapshot.later()
        if arrival == "ended":
            withdraw(recipe.start, site, snapshot)
            cause = f"{recipe.agent} ended at once; to see why, run `{shlex.join(order.argv)}` in {order.folder}"
            self._fail(seat, NotResumable(cause))
            return
        pane = snapshot.panes.get(site.pane.ref)
        client = snapshot.occupants.client_in(pane) if pane else None
        env = order.variables if client is None or client.process.env is HIDDEN else client.process.env
        result = _result(recipe, "started anew" if recipe.is_new else "resumed", site.pane.ref, env)
        if arrival == "not yet":
            note = f"it shows no session yet, and may be asking something; see `selfid focus {as_argument(seat)}`"
            result = result._replace(outcome="starting", notes=(*result.notes, note))
        self.results[seat] = result

    def _fail(self, seat: str, error: SelfidError) -> None:
        snapshot = self._snapshot.later()
        own = snapshot.store.of_seat(seat)
        if own and liveness(own, snapshot).pane:  # another resume was quicker
            self.results[seat] = _as_it_is(own, snapshot)
        else:
            self.results[seat] = ResumedSeat(seat, "not resumed", notes=(str(error),))


def _held(seat: str, holder: Holder) -> ResumedSeat:
    if holder.shown:
        return ResumedSeat(seat, "already live", holder.shown[0])
    return ResumedSeat(seat, "not resumed", notes=(str(_live_elsewhere(holder)),))


def _live_elsewhere(holder: Holder) -> NotResumable:
    cure = "`selfid repair` records it there" if holder.shown else "end that, and try again"
    return NotResumable(f"its session is live in {holder.where}; {cure}")


def _result(
    recipe: Recipe, outcome: Literal["resumed", "started anew", "would resume"], pane: PaneRef | None, env: Env
) -> ResumedSeat:
    order, notes = recipe.start.order, [*recipe.notes]
    if recipe.is_new:
        notes.append("it had no conversation yet")
    if missing := [name for name in recipe.start.launch.secrets if name not in env]:
        notes.append(f"it had {', '.join(missing)}, whose values are not stored; set those that it needs for `resume`")
    return ResumedSeat(recipe.start.seat, outcome, pane, order.folder, tuple(order.argv), tuple(notes))
