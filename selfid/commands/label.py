"""What a seat or a spawn script does with a pane: claim it, label it, release it."""

from selfid.config import load
from selfid.decision.facts import Pane
from selfid.decision.routes import LABEL_ONLY
from selfid.decision.walk import Client
from selfid.errors import Conflict, Refusal, SelfidError, TerminalError
from selfid.model import Answer, Change, Session
from selfid.names import check_seat
from selfid.observe import liveness as placements
from selfid.observe.caller import identify
from selfid.observe.snapshot import World
from selfid.seats import rules as seating
from selfid.seats.plan import Plan, carry_out
from selfid.seats.rules import Site
from selfid.store.records import RELEASED


def take_pane(seat: str, answer: Answer, world: World, client: Client | None, force: bool) -> Answer:
    """Guard, then write the label, the placement and the report for the pane that an answer found."""
    site = Site.of_caller(world, answer, client)
    if not answer.owner:
        return _claim_as_guest(answer, seat, site, world)
    label_only = answer.reason == LABEL_ONLY

    def make_plan(world: World) -> Plan:
        plan, here = Plan(world, "claim"), site.in_(world)
        if label_only and not _still_names(seat, here, world):
            raise TerminalError("pane_changed", f"{seat} left {here.pane.ref} meanwhile; try again")
        seating.guard(plan, seat, here, force)
        seating.clear_old_labels(plan, seat, here)
        session = _vouched_session(answer, seat, world) if label_only else answer.session
        seating.settle(plan, seat, here, session, _won(answer), claimed=not label_only)
        return plan

    plan = carry_out(make_plan, world)
    return answer._replace(changes=plan.changes, report=plan.report_result)


def _won(answer: Answer) -> str:
    return next(f"{item.route}: {item.detail}" for item in answer.evidence if item.outcome == "won")


def _still_names(seat: str, site: Site, world: World) -> bool:
    """Whether the label, or the placement that stood in for it, is still there under the lock."""
    holder = placements.holder(site.pane, world, world.store)
    return world.is_labelled(site.pane, seat) or (holder is not None and holder.seat == seat)


def _vouched_session(answer: Answer, seat: str, world: World) -> Session | None:
    """Naming a seat does not make the caller that seat, so a label alone replaces no session."""
    if answer.session is None or answer.session.id is None:
        return None
    own = world.store.of_seat(seat)
    if own and own.session not in (None, answer.session.id) and placements.standing(own, world).pane:
        return None
    others = [other for other in world.store.of_session(answer.session.id) if other.seat != seat]
    return None if others else answer.session


def _claim_as_guest(answer: Answer, seat: str, site: Site, world: World) -> Answer:
    holder = placements.holder(site.pane, world, world.store)
    if holder is None or holder.seat != seat:
        raise Conflict(f"this runs inside {answer.pane} but does not own it; claim from the pane's own agent or shell")
    return answer


def label(seat: str, pane: str, force: bool = False) -> Answer:
    """Place a seat in a pane from outside. Raises Conflict where the pane or the seat is another's."""
    from selfid.observe.references import find_pane

    check_seat(seat)
    world = World(load())
    found = find_pane(pane, world)
    site = Site.of(world, found.ref, world.client_in(found))

    def make_plan(world: World) -> Plan:
        plan, here = Plan(world, "label"), site.in_(world)
        seating.guard(plan, seat, here, force)
        seating.clear_old_labels(plan, seat, here, from_agents=True)
        seating.settle(plan, seat, here, None, "placed from outside")
        return plan

    changes = carry_out(make_plan, world).changes
    return Answer("found", "placed", site.pane.ref, "placement", seat=seat, changes=changes)


def release(seat: str | None = None) -> tuple[Change, ...]:
    """Give up a seat's pane; without a name, the pane that this process owns."""
    if seat is None:
        world, site = _own_site()
        plan = carry_out(lambda now: _vacate(site.in_(now).pane, now), world)
    else:
        check_seat(seat)
        plan = carry_out(lambda now: _unseat(seat, now), World(load()))
    if failure := next((change.failure for change in plan.changes if change.action == "retire"), None):
        raise TerminalError("label_not_cleared", failure)
    return plan.changes


def _own_site() -> tuple[World, Site]:
    answer, _, world, _ = identify()
    if answer.pane is None:
        raise Refusal(answer)
    if world is None:
        raise SelfidError("a seat cannot be released from a sandbox; type `!selfid release` into the agent")
    if not answer.owner:
        raise Conflict(f"this runs inside {answer.pane} but does not own it; name the seat to release")
    return world, Site.of(world, answer.pane)


def _vacate(pane: Pane, world: World) -> Plan:
    if holder := placements.holder(pane, world, world.store):
        return _unseat(holder.seat, world)
    plan = Plan(world, "release")
    if stray := placements.seat_on_label(pane, world):  # only text: that seat may be live elsewhere
        plan.unlabel(pane, stray, "released")
    return plan


def _unseat(seat: str, world: World) -> Plan:
    plan, own = Plan(world, "release"), world.store.of_seat(seat)
    state, why, pane = placements.standing(own, world) if own else ("dead", "", None)
    # Even a dead placement stays, since only it shows the label there to be a leftover.
    if own and (state == "unreachable" or (pane is None and world.listing(own.pane.on).is_unreachable)):
        cause = why if state == "unreachable" else world.listing(own.pane.on).complaint
        raise TerminalError("unreachable", f"{seat} was not released: {cause}")
    if own:
        plan.retire(own, RELEASED, "released")
    if pane:
        plan.unreport(pane, seat, "released")
    else:
        world.add_running_servers()
    for other in world.listing(pane.ref.on).panes if pane else world.panes():
        if world.is_labelled(other, seat) and placements.holder(other, world, world.store) in (None, own):
            plan.unlabel(other, seat, "released")
    return plan
