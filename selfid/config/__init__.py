"""The user's settings."""

import os

from selfid.config.values import Config, Host
from selfid.errors import ConfigError
from selfid.system.files import config_file

__all__ = ["Config", "Host", "load", "load_leniently"]


def load() -> Config:
    try:
        os.stat(path := config_file())

        from selfid.config.file import read  # it may import the YAML library

        return read(path)
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}; make it a readable file") from None


def load_leniently() -> tuple[Config, str | None]:
    """The settings, or the defaults and what is wrong: for callers that a broken file must not stop."""
    try:
        return load(), None
    except ConfigError as error:
        return Config(), str(error)
