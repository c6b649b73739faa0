"""Finds the panes that show agents' sessions, looking further and again where a first look finds none."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

from selfid import agents
from selfid.decision.facts import Facts, Trace
from selfid.decision.routes import decide
from selfid.model import PaneRef, Session
from selfid.names import is_session_id
from selfid.observe.liveness import holder, liveness
from selfid.observe.snapshot import Snapshot
from selfid.observed import Pane, Witness
from selfid.system.processes import Process

PAUSES = (0.05, 0.15, 0.3)  # seconds before each further look


def find_witness(snapshot: Snapshot, agent: str, session: str, daemon: Process | None) -> Witness:
    return _find_witnesses(snapshot, agent, [session], daemon)[session]


def _find_witnesses(
    snapshot: Snapshot, agent: str, sessions: Collection[str], daemon: Process | None
) -> dict[str, Witness]:
    def look(moment: Snapshot, wanted: Iterable[str]) -> dict[str, Witness]:
        return {session: moment.surroundings.finder(agent).witness(session, daemon) for session in wanted}

    found = look(snapshot, sessions)
    if snapshot.scope == "known" and not all(witness.panes for witness in found.values()):
        known, snapshot = snapshot, snapshot.widened()
        if len(snapshot.servers.listings) > len(known.servers.listings):
            found = look(snapshot, sessions)
    # A command under the daemon is sure to have a session somewhere. From outside, many that nobody shows are asked.
    for pause in PAUSES if daemon else PAUSES[:1]:
        unsettled = [session for session, witness in found.items() if witness.may_change and len(witness.panes) != 1]
        if not unsettled:
            break
        time.sleep(pause)
        snapshot = snapshot.later()
        found |= look(snapshot, unsettled)
    return found


def with_witness(facts: Facts, session: str, witness: Witness, snapshot: Snapshot) -> Facts:
    """The facts with a witness, and, unless that settles it, the pane for which the session is recorded."""
    if witness.weight == "proof" and len(witness.panes) == 1:
        return facts._replace(witness=witness)
    placements = snapshot.store.leniently.of_session(session)
    placed = next((pane.ref for each in placements if (pane := liveness(each, snapshot).pane)), None)
    if witness.may_be_glance and placements and (placed or _has_a_session(witness.panes[0], snapshot)):
        witness = witness._replace(weight="unchecked")  # the session is a seat's, so only that seat's pane will do
    return facts._replace(witness=witness, session_placed=placed)


def _has_a_session(ref: PaneRef, snapshot: Snapshot) -> bool:
    pane = snapshot.panes.get(ref)
    placement = holder(pane, snapshot, leniently=True) if pane else None
    return placement is not None and placement.session is not None


def sessions_shown(snapshot: Snapshot, recorded: Iterable[str | None]) -> dict[PaneRef, Session]:
    """The session of each pane's client, where exactly one is proven.

    The recorded ids and the terminal's own map only suggest sessions. Each must still be found in a client.
    """
    panes = snapshot.servers.panes
    proven: dict[PaneRef, list[Session]] = defaultdict(list)
    to_search: dict[str, list[Pane]] = defaultdict(list)
    clients = snapshot.surroundings.clients_in(panes)
    for each in (pane for pane in panes if pane.ref in clients):
        agent, process, headless = clients[each.ref]
        if session := agents.driver(agent).session_under(process, {}):
            proven[each.ref].append(Session(agent, session, "headless" if headless else "foreground"))
        else:
            to_search[agent].append(each)
    suggested = {each for each in (*recorded, *(pane.session for pane in panes)) if each}
    suggested -= {each.id for found in proven.values() for each in found}
    for agent, unknown in to_search.items():
        ids = sorted(filter(is_session_id, snapshot.surroundings.finder(agent).candidates(unknown, suggested)))
        under_daemon = Trace("daemon", "shared_host", "the session runs under a shared daemon", daemon_agent=agent)
        for session, witness in _find_witnesses(snapshot, agent, ids, daemon=None).items():
            if pane := decide(with_witness(Facts(under_daemon), session, witness, snapshot)).pane:
                proven[pane].append(Session(agent, session, "daemon-hosted"))
    for each in chain(*to_search.values()):
        agent, process, headless = clients[each.ref]
        if not proven[each.ref] and (held := snapshot.surroundings.finder(agent).session_held_by(process, each.title)):
            proven[each.ref].append(Session(agent, held, "headless" if headless else "foreground"))
    return {ref: found[0] for ref, found in proven.items() if len(found) == 1}
