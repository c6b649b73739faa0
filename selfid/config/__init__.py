"""The user's settings. The YAML reader is imported only where there is a file to read."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from selfid.errors import ConfigError
from selfid.model import Server
from selfid.system.files import config_file


class Host(NamedTuple):
    name: str
    ssh: str
    label: str
    command: str
    deadline: float


class Config(NamedTuple):
    servers: tuple[Server, ...] = ()
    shared_hosts: tuple[tuple[str, ...], ...] = ()  # each a program, then arguments that it must have
    sender: tuple[str, ...] = ()
    report: bool = True
    deadline: float = 2.0
    hosts: Mapping[str, Host] = {}


def load() -> Config:
    path = config_file()
    if not os.path.exists(path):
        return Config()
    from selfid.config.reader import read

    return read(path)


def load_leniently() -> tuple[Config, str | None]:
    """The settings, or the defaults and what is wrong: for callers that a broken file must not stop."""
    try:
        return load(), None
    except ConfigError as error:
        return Config(), str(error)
