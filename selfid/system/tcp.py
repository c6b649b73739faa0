"""The two ends of a process's TCP sockets."""

from functools import lru_cache
from typing import Any

import psutil

from selfid.observed import HIDDEN, Hidden
from selfid.system.handles import told
from selfid.system.processes import Process


def listening_addresses(process: Process) -> list[tuple[str, int]] | Hidden:
    if (sockets := _sockets(process)) is HIDDEN:
        return HIDDEN
    return [(each.laddr.ip, each.laddr.port) for each in sockets if each.status == psutil.CONN_LISTEN]


def is_connected(client: Process, server: Process) -> bool | Hidden:
    sockets, addresses = _sockets(client), listening_addresses(server)
    if sockets is HIDDEN or addresses is HIDDEN:
        return HIDDEN
    return not {each.raddr.port for each in sockets if each.raddr}.isdisjoint(port for _, port in addresses)


@lru_cache(maxsize=256)  # a Process is of one moment, and Linux takes milliseconds to list its sockets
def _sockets(process: Process) -> list[Any] | Hidden:
    return told(lambda: process.handle.net_connections("tcp"))
