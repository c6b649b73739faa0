"""Real agents reach for the network and leave daemons behind, so they run only under scripts/isolated."""

import itertools
import os
import socket

from tests.stages.base import TOOLS

AGENTS = TOOLS / "agents/node_modules/.bin"
# Workers share the namespace, so each has its own hundred ports, below those that the system hands out.
PORTS = itertools.cycle(range(20_000 + os.getpid() % 100 * 100, 30_000)[:100])

# With their modules loaded, the kernel puts these in every new namespace, down and unconnected.
TUNNEL_STUBS = {"erspan0", "gre0", "gretap0", "ip6_vti0", "ip6gre0", "ip6tnl0", "ip_vti0", "sit0", "tunl0"}


def obstacle():
    """Why no real agent may start here, or None."""
    if {name for _, name in socket.if_nameindex()} - TUNNEL_STUBS != {"lo"}:
        return "real agents need a loopback-only namespace: run pytest under scripts/isolated"
    if not all(os.access(AGENTS / agent, os.X_OK) for agent in ("codex", "claude")):
        return "the real agents are not installed: run scripts/install-agents"
    return None
