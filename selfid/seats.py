"""What a seat or a spawn script does with a pane: claim it, label it, release it."""

from selfid import placements, seating
from selfid.ancestry import Client
from selfid.config import load
from selfid.errors import Conflict, Refusal, SelfidError, TerminalError
from selfid.identify import identify
from selfid.model import Answer, Change, Session
from selfid.names import check_seat
from selfid.plan import Plan, carry_out
from selfid.resolve import LABEL_ONLY
from selfid.seating import Site
from selfid.store import RELEASED
from selfid.world import World


def take_pane(seat: str, answer: Answer, world: World, client: Client | None, force: bool) -> Answer:
    """Guard, then write the label, the placement and the report for the pane that an answer found."""
    assert answer.pane
    site = Site.of(world, answer.pane, client)
    if not answer.owner:
        return _claim_as_guest(answer, seat, site, world)
    if answer.reason != "ancestry":
        site = site._replace(client=world.client_in(site.pane))
    label_only = answer.reason == LABEL_ONLY

    def make_plan(world: World) -> Plan:
        plan, here = Plan(world, "claim"), site.in_(world)
        seating.guard(plan, seat, here, force)
        seating.clear_old_labels(plan, seat, here)
        session = _vouched_session(answer, seat, world) if label_only else answer.session
        seating.settle(plan, seat, here, session, _won(answer), claimed=not label_only)
        return plan

    plan = carry_out(make_plan, world)
    return answer._replace(changes=plan.changes, report=plan.report_result)


def _won(answer: Answer) -> str:
    return next(f"{item.route}: {item.detail}" for item in answer.evidence if item.outcome == "won")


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
    from selfid.references import find_pane

    check_seat(seat)
    world = World(load())
    found = find_pane(pane, world)
    return place(world, seat, Site.of(world, found.ref, world.client_in(found)), "label", force)


def place(world: World, seat: str, site: Site, writer: str, force: bool = False) -> Answer:
    def make_plan(world: World) -> Plan:
        plan, here = Plan(world, writer), site.in_(world)
        seating.guard(plan, seat, here, force)
        seating.clear_old_labels(plan, seat, here, from_agents=True)
        seating.settle(plan, seat, here, None, f"placed from outside by `selfid {writer}`")
        return plan

    changes = carry_out(make_plan, world).changes
    return Answer("found", "placed", site.pane.ref, "placement", seat=seat, changes=changes)


def release(seat: str | None = None) -> tuple[Change, ...]:
    """Give up a seat's pane; without a name, the pane that this process owns."""
    world = World(load())
    name = _own_seat() if seat is None else check_seat(seat)
    if name is None:
        return ()

    def make_plan(world: World) -> Plan:
        plan, own = Plan(world, "release"), world.store.of_seat(name)
        state, why, pane = placements.standing(own, world) if own else ("dead", "", None)
        if state == "unreachable":
            raise TerminalError("unreachable", f"{name} was not released: {why}")
        if own:
            plan.retire(own, RELEASED, "released")
        if pane:
            plan.unreport(pane, name, "released")
        for labelled in world.listing(pane.ref.on).panes if pane else world.panes():
            if world.is_labelled(labelled, name) and placements.holder(labelled, world, world.store) in (
                None,
                own,
            ):
                plan.unlabel(labelled, name, "released")
        return plan

    changes = carry_out(make_plan, world).changes
    if failure := next((change.failure for change in changes if change.action == "retire"), None):
        raise TerminalError("label_not_cleared", failure)
    return changes


def _own_seat() -> str | None:
    answer, _, world, _ = identify()
    if answer.pane is None:
        raise Refusal(answer)
    if world is None:
        raise SelfidError("a seat cannot be released from a sandbox; type `!selfid release` into the agent")
    if not answer.owner:
        raise Conflict(f"this runs inside {answer.pane} but does not own it; name the seat to release")
    pane = Site.of(world, answer.pane).pane
    holder = placements.holder(pane, world, world.store)
    return holder.seat if holder else placements.seat_on_label(pane, world)
