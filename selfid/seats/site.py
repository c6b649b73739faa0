"""A pane, with the processes whose lives a placement there depends on."""

from typing import NamedTuple

from selfid.errors import TerminalError
from selfid.model import PaneRef
from selfid.observe.gather import Located
from selfid.observe.snapshot import Snapshot
from selfid.observed import Client, Pane
from selfid.store.placement import Placement
from selfid.system.processes import Process


class Site(NamedTuple):
    pane: Pane
    root: Process
    client: Client[Process] | None

    @classmethod
    def of(cls, snapshot: Snapshot, ref: PaneRef, client: Client[Process] | None = None) -> "Site":
        pane = snapshot.panes.get(ref)
        root = snapshot.panes.root(pane) if pane else None
        if pane is None or root is None:
            cause = f"{ref} has closed, or its processes cannot be seen; name a live pane, outside any sandbox"
            raise TerminalError("pane_unseen", snapshot.panes.listing_with_roots(ref.on).complaint or cause)
        return cls(pane, root, client)

    @classmethod
    def of_caller(cls, caller: Located) -> "Site":
        """Where the ancestry did not reach the pane, its agent is looked for from outside."""
        assert caller.answer.pane
        site = cls.of(caller.snapshot, caller.answer.pane, caller.client)
        if caller.answer.reason == "ancestry":
            return site
        return site._replace(client=caller.snapshot.occupants.client_in(site.pane))

    def as_of(self, snapshot: Snapshot) -> "Site":
        """The same site at a later moment. It fails if the pane's root or agent has changed since."""
        site = Site.of(snapshot, self.pane.ref, self.client)
        if site.root.id != self.root.id or (self.client and snapshot.processes.has_ended(self.client.process.id)):
            raise TerminalError("pane_changed", f"{self.pane.ref} changed hands meanwhile; try again")
        return site

    def inherits(self, placement: Placement) -> bool:
        """Whether this site's agent is the placement's occupant, or the first under the shell that is."""
        held_by_shell = placement.occupant == placement.root
        return self.client is None or held_by_shell or placement.occupant == self.client.process.id
