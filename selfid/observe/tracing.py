"""Asks the terminal at the end of an ancestry which pane that is."""

from selfid import terminals
from selfid.decision.ancestry import Ancestry
from selfid.decision.facts import Trace
from selfid.decision.walk import IN_A_SANDBOX
from selfid.model import Server
from selfid.observe.panes import Panes
from selfid.system.processes import Process


def trace(ancestry: Ancestry[Process], panes: Panes, *, alone: bool = False) -> Trace:
    """`alone` says that no other pane of that server will be needed."""
    if ancestry.end == "terminal":
        return _to_the_server(ancestry, panes, alone)
    if ancestry.end == "top":
        return _by_the_variables(ancestry, panes)
    return Trace(ancestry.end, ancestry.reason, ancestry.detail, daemon_agent=ancestry.by)


def _to_the_server(ancestry: Ancestry[Process], panes: Panes, alone: bool) -> Trace:
    assert ancestry.by
    terminal, (*_, root, parent) = ancestry.by, ancestry.chain
    found = Trace("unseen", "no_address", f"this runs under {terminal}, but {terminals.driver(terminal).unaddressable}")
    for address in panes.addresses_of(terminal, parent, root):
        server = Server(terminal, address)
        if pane := panes.rooted_at(server, root, alone=alone):
            return Trace("pane", "ancestry", "", pane.ref)
        listing = panes.listing_with_roots(server)
        if listing.fault:
            found = Trace("unseen", listing.fault, listing.complaint)
            if listing.is_unreachable:
                break
        elif not listing.complete or (root.tty and not all(map(panes.root_pid, listing.panes))):
            return Trace("unseen", "partial_listing", f"{terminal} did not show all its panes; try again")
        elif listing.pid in (parent.pid, parent.parent):
            return Trace("nowhere", "not_in_a_pane", f"this is a job or popup of {terminal}, not a pane")
    return found


def _by_the_variables(ancestry: Ancestry[Process], panes: Panes) -> Trace:
    """A pane's root process can outlive the server that started it, and be handed to another."""
    caller, root = ancestry.chain[0], ancestry.chain[-1]
    found = Trace("nowhere", ancestry.reason, ancestry.detail)
    named = (pane.on for process in (root, caller) for pane in terminals.named_panes(process.env_hints))
    for listing in panes.listings(named):
        if pane := panes.rooted_at(listing.server, root):
            return Trace("pane", "ancestry", "", pane.ref)
        if listing.fault and listing.fault != "server_gone":
            found = Trace("unseen", listing.fault, listing.complaint)
        elif listing.panes and listing.pid is None:
            found = Trace("unseen", "sandboxed", IN_A_SANDBOX)
    return found
