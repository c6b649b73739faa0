"""Asks the terminal at the end of an ancestry which pane that is."""

from itertools import chain

from selfid import terminals
from selfid.decision.facts import Trace
from selfid.decision.walk import SANDBOXED, Origin
from selfid.model import Server
from selfid.observe.panes import Listings
from selfid.terminals.base import named_panes


def follow(origin: Origin, listings: Listings, alone: bool = False) -> Trace:
    """`alone` says that no other pane of that server will be needed."""
    if origin.end == "terminal":
        return _to_the_server(origin, listings, alone)
    if origin.end == "top":
        return _by_the_variables(origin, listings)
    return Trace(origin.end, origin.reason, origin.detail, host_agent=origin.by)


def _to_the_server(origin: Origin, listings: Listings, alone: bool) -> Trace:
    assert origin.by
    *_, root, parent = origin.chain
    driver = terminals.driver(origin.by)
    # The caller's own word is taken only on a system that hides other processes' variables.
    named = None if root.env else driver.named_by(origin.chain[0].env)
    trace = Trace("unseen", "no_address", f"this runs under {driver.name}, but {driver.unaddressable}")
    for address in chain(driver.addresses_of(parent, root), [named.server] if named else []):
        server = Server(driver.name, address)
        listings.vouched.add(server)
        if pane := listings.pane_rooted_at(server, root, alone):
            listings.vouched.add(pane.ref.on)
            return Trace("pane", "ancestry", "", pane.ref)
        listing = listings.listing(server)
        if listing.fault:
            trace = Trace("unseen", listing.fault, listing.complaint)
            if listing.is_unreachable:
                break
        elif not listing.complete or (root.tty and not all(map(listings.root_pid, listing.panes))):
            return Trace("unseen", "partial_listing", f"{driver.name} did not show all its panes; try again")
        elif listing.pid in (parent.pid, parent.parent):
            return Trace("nowhere", "not_in_a_pane", f"this is a job or popup of {driver.name}, not a pane")
    return trace


def _by_the_variables(origin: Origin, listings: Listings) -> Trace:
    """A root process can outlive the server that started it, and be handed to another."""
    caller, root = origin.chain[0], origin.chain[-1]
    trace = Trace("nowhere", origin.reason, origin.detail)
    for listing in listings.list_all(pane.on for process in (root, caller) for pane in named_panes(process.env)):
        if pane := listings.pane_rooted_at(listing.server, root):
            return Trace("pane", "ancestry", "", pane.ref)
        if listing.fault and listing.fault != "server_gone":
            trace = Trace("unseen", listing.fault, listing.complaint)
        elif listing.panes and listing.pid is None:
            trace = Trace("unseen", "sandboxed", SANDBOXED)
    return trace
