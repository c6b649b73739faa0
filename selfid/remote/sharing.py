"""Keeps a request's ssh from becoming a master connection that would end with the request.

Under `ControlMaster auto` with no `ControlPersist`, the first ssh to a host is the master, and all that join it end
with it. That holds for the ssh to a jump host too, which inherits no option from the command line.
"""

import os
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
    options = _against_a_brief_master(settings)
    is_lasting_master = settings.get("controlmaster") != "false" and not options
    masters = [socket] if socket and is_lasting_master and (jumps or "proxycommand" in settings) else []
    options += _for_the_users_proxy(settings.get("proxycommand", ""), settings_for)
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


def _against_a_brief_master(settings: Mapping[str, str]) -> list[str]:
    is_brief = settings.get("controlmaster") != "false" and settings.get("controlpersist", "no") == "no"
    return ["-oControlMaster=no"] if is_brief else []


def _for_the_users_proxy(command: str, settings_for: Settings) -> list[str]:
    """A ProxyCommand that is an ssh is given the same option."""
    program, _, arguments = command.partition(" ")
    if os.path.basename(program) != "ssh":
        return []
    try:
        words = shlex.split(arguments.replace("%p", "22"))  # `ssh -G` wants some number as the port of -W
    except ValueError:  # the shell will reject it too, and say why
        return []
    options = _against_a_brief_master(settings_for(words))
    return [f"-oProxyCommand={program} {shlex.join(options)} {arguments}"] if options else []


def _unexpanded(text: str) -> str:
    return text.replace("%", "%%")
