"""Who listens on a socket, and who is connected to it."""

import errno
import os
import re
import socket
import subprocess
import sys
from functools import partial

import psutil

from selfid.observed import HIDDEN, Hidden
from selfid.system.handles import Handle, told

_SOL_LOCAL, _LOCAL_PEERPID = 0, 2  # macOS; Python does not name them
CLIENTS_PROGRAM = "ss" if psutil.LINUX else None  # without it, the clients of a Unix socket are hidden


def connect(connection: socket.socket, path: str, program: str) -> None:
    """Connect to a server, and fail as Linux does. `program` is part of the server's name."""
    try:
        connection.connect("\0" + path[1:] if path.startswith("@") else path)
    except ConnectionRefusedError:
        # macOS also refuses for a server that lives, once 128 connections wait for it.
        if not psutil.LINUX and _is_bound(path, program):
            raise BlockingIOError from None
        raise
    except OSError as error:
        raise (ConnectionRefusedError() if error.errno == errno.ENOTSOCK else error) from None


def _is_bound(path: str, program: str) -> bool:
    pids = told(psutil.pids)
    return pids is not HIDDEN and any(told(partial(_binds, pid, path, program)) is True for pid in pids)


def _binds(pid: int, path: str, program: str) -> bool:
    process = Handle(pid)
    return program in process.name() and os.path.realpath(path) in map(os.path.realpath, bound_paths(process))


def peer_pid(connection: socket.socket) -> int | None:
    """The pid at the other end; None where that lies outside this process's namespace.

    Ask before sending: macOS no longer tells once the peer has closed.
    """
    if sys.platform == "darwin":
        return connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID) or None
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return int.from_bytes(credentials[:4], sys.byteorder) or None


def listening_ports(process: psutil.Process) -> set[int]:
    return {each.laddr.port for each in process.net_connections("tcp") if each.status == psutil.CONN_LISTEN}


def bound_paths(process: psutil.Process) -> list[str]:
    sockets = process.net_connections("unix")
    paths = [str(each.laddr) for each in sockets if each.laddr]
    if psutil.LINUX and (unnamed := [each.fd for each in sockets if not each.laddr]):
        paths += _paths_with_spaces(process.pid, unnamed)
    return list(dict.fromkeys(paths))


def _paths_with_spaces(pid: int, descriptors: list[int]) -> list[str]:
    """psutil gives these as unnamed, which would hide a listener."""
    with open(f"/proc/{pid}/net/unix", errors="surrogateescape") as table:
        rows = (line.removesuffix("\n").split(maxsplit=7) for line in table)
        paths = {f"socket:[{row[6]}]": row[7] for row in rows if len(row) == 8 and len(row[7].split()) > 1}
    links = (os.readlink(f"/proc/{pid}/fd/{descriptor}") for descriptor in descriptors) if paths else ()
    return [paths[link] for link in links if link in paths]


def client_pids(server: psutil.Process, paths: list[str], ports: set[int]) -> set[int] | Hidden:
    """Who is connected to a server's paths and ports. HIDDEN unless every connection is accounted for."""
    return told(
        lambda: _clients_from_table(paths, ports) if psutil.LINUX else _clients_by_process(server, paths, ports)
    )


def _clients_by_process(server: psutil.Process, paths: list[str], ports: set[int]) -> set[int] | Hidden:
    """On macOS only root may list all sockets. But a process's own are told, each with its peer's address."""
    own = server.net_connections("all")
    # An accepted connection has its listener's path or port.
    accepted = sum(str(each.laddr) in paths for each in own) - len(paths)
    accepted += sum(each.status == psutil.CONN_ESTABLISHED and _port(each.laddr) in ports for each in own)
    peers = {(each.raddr, each.laddr) for each in own if each.raddr and _port(each.laddr) in ports}

    def connections_of(pid: int) -> list[int]:
        sockets = Handle(pid).net_connections("all")
        return [pid for each in sockets if str(each.raddr) in paths or (each.laddr, each.raddr) in peers]

    found = (told(partial(connections_of, pid)) for pid in (psutil.pids() if accepted else ()))
    clients = [pid for pids in found if pids is not HIDDEN for pid in pids]
    return set(clients) if len(clients) >= accepted else HIDDEN


def _port(address: object) -> int | None:
    return getattr(address, "port", None)


def _clients_from_table(paths: list[str], ports: set[int]) -> set[int] | Hidden:
    sockets = psutil.net_connections("all")
    connected = [s for s in sockets if s.status == psutil.CONN_ESTABLISHED and s.laddr and s.raddr]
    owners = {s.laddr: s.pid for s in connected}
    clients = {owners.get(s.raddr) for s in connected if s.laddr and s.laddr.port in ports}
    # An accepted Unix connection carries its listener's path, so a second socket there means a client.
    if busy := [path for path in paths if sum(str(s.laddr) == path for s in sockets) != 1]:
        clients |= _unix_clients(busy)
    return HIDDEN if None in clients else {pid for pid in clients if pid}


def _unix_clients(paths: list[str]) -> set[int | None]:
    """psutil has no peers for Unix sockets; Linux's ss does."""
    try:
        listed = subprocess.run(
            ["ss", "-xpH"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=5,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return {None}
    rows = re.findall(r"^\S+ +\S+ +\d+ +\d+ +(.+?) +(\d+) +(?:\S+) +(\d+) *(.*)$", listed.stdout, re.MULTILINE)
    holders: dict[str, list[int | None]] = {
        inode: [int(pid) for pid in re.findall(r"pid=(\d+)", users)] for _, inode, _, users in rows
    }
    peers = [peer for path, _, peer, _ in rows if path in paths]
    return {pid for peer in peers for pid in holders.get(peer) or [None]}
