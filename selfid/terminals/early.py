"""Asks the caller's server for its panes before the slow imports, so that the reply is there after them."""

import os
import time
from contextlib import suppress

from selfid.model import Server
from selfid.system.children import Child
from selfid.system.files import is_foreign
from selfid.terminals import tmux_listing


class EarlyListing:
    """The variables are only a guess at the server, so a reply that nobody takes is thrown away."""

    def __init__(self) -> None:
        self.began = time.time()
        self._calls: dict[Server, Child] = {}
        address, _ = tmux_listing.instance(os.environ)
        if os.path.isabs(address) and not is_foreign(address):
            with suppress(OSError):  # the driver will try again, and say what is wrong
                argv = tmux_listing.command_line(address, *tmux_listing.list_panes(["-a"]))
                self._calls[Server("tmux", address)] = Child(argv)

    def __enter__(self) -> "EarlyListing":
        return self

    def __exit__(self, *_: object) -> None:
        while self._calls:
            self._calls.popitem()[1].end()

    def take(self, server: Server) -> Child | None:
        return self._calls.pop(server, None)
