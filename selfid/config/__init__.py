"""The user's settings. The YAML reader is imported only where there is a file to read."""

import os

from selfid.config.values import Config, Host
from selfid.errors import ConfigError
from selfid.system.files import config_file

__all__ = ["Config", "Host", "load", "load_leniently"]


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
