"""The two ends of a process's TCP sockets. Each is empty where the system hides them."""

from functools import lru_cache
from typing import Any

import psutil

from selfid.observed import HIDDEN
from selfid.system.handles import told
from selfid.system.processes import Process


def listening_addresses(process: Process) -> list[tuple[str, int]]:
    return [(each.laddr.ip, each.laddr.port) for each in _sockets(process) if each.status == psutil.CONN_LISTEN]


def peer_ports(process: Process) -> set[int]:
    return {each.raddr.port for each in _sockets(process) if each.raddr}


@lru_cache(maxsize=256)  # a Process is of one moment, and Linux takes milliseconds to list its sockets
def _sockets(process: Process) -> list[Any]:
    sockets = told(lambda: process.handle.net_connections("tcp"))
    return [] if sockets is HIDDEN else sockets
