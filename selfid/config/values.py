"""The settings, with their defaults."""

from collections.abc import Mapping
from typing import NamedTuple

from selfid.model import Server

Command = tuple[str, ...]  # a program, then arguments that it must have


class Host(NamedTuple):
    name: str
    ssh: str
    label: str
    command: str
    deadline: float


class Config(NamedTuple):
    servers: tuple[Server, ...] = ()
    daemons: tuple[Command, ...] = ()  # the key `shared_hosts`
    agents: tuple[Command, ...] = ()  # those that have no driver
    sender: tuple[str, ...] = ()
    report: bool = True
    deadline: float = 2.0
    hosts: Mapping[str, Host] = {}
