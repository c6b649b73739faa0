"""The settings, with their defaults."""

from collections.abc import Mapping
from typing import NamedTuple

from selfid.model import Server


class Host(NamedTuple):
    name: str
    ssh: str
    label: str
    command: str
    deadline: float


class Config(NamedTuple):
    servers: tuple[Server, ...] = ()
    daemons: tuple[
        tuple[str, ...], ...
    ] = ()  # the key `shared_hosts`: each a program, then arguments that it must have
    sender: tuple[str, ...] = ()
    report: bool = True
    deadline: float = 2.0
    hosts: Mapping[str, Host] = {}
