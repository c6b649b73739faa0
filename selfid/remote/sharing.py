"""Keeps a request's ssh from becoming a master connection that would end with the request.

Under `ControlMaster auto` with no `ControlPersist`, the first ssh to a host is the master, and all that join it end
with it. That holds for the ssh to a jump host too, which inherits no option from the command line.
"""

import shlex
from collections.abc import Callable, Mapping
from typing import NamedTuple

MAX_JUMPS = 8  # a config can send ssh in a circle

Settings = Callable[[list[str]], Mapping[str, str]]  # what `ssh -G` prints for these arguments


class Route(NamedTuple):
    options: list[str]
    proxied_masters: list[str]  # the sockets of masters that would outlive the request, and need its proxies


def route_to(destination: str, settings_for: Settings, earlier_hops: str = "", depth: int = 0) -> Route:
    """The options are empty where the user's settings do no harm as they are."""
    through = ["-J", earlier_hops] if earlier_hops else []
    settings = settings_for([*through, "--", destination])
    socket, jumps = settings.get("controlpath"), settings.get("proxyjump")
    is_master = settings.get("controlmaster") != "false"
    persists = settings.get("controlpersist", "no") != "no"
    options = ["-oControlMaster=no"] if is_master and not persists else []
    masters = [socket] if socket and is_master and persists and (jumps or "proxycommand" in settings) else []
    if jumps and depth < MAX_JUMPS:
        before, _, last = jumps.rpartition(",")
        hop = last if last.startswith("ssh://") else f"ssh://{last}"
        inner = route_to(hop, settings_for, before, depth + 1)
        masters += inner.proxied_masters
        if inner.options:
            proxy = f"ssh {_unexpanded(shlex.join(inner.options))} -W '[%h]:%p' -- {_unexpanded(shlex.quote(hop))}"
            # The socket's name can depend on ProxyJump, which this replaces.
            same_socket = ["-S", _unexpanded(socket)] if socket else []
            return Route([*options, f"-oProxyCommand={proxy}", *same_socket], masters)
    return Route([*options, *through] if options else [], masters)


def _unexpanded(text: str) -> str:
    return text.replace("%", "%%")
