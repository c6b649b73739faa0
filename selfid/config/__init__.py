"""The user's settings."""

from selfid.config.values import Config, Host
from selfid.errors import ConfigError
from selfid.system.files import config_file

__all__ = ["Config", "Host", "load", "load_leniently"]

MAX_BYTES = 1_000_000


def load() -> Config:
    path = config_file()
    try:
        with open(path, "rb") as file:
            source = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}; make it a readable file") from None
    if len(source) > MAX_BYTES:
        raise ConfigError(f"{path}: it is larger than {MAX_BYTES} bytes; shorten it")

    from selfid.config.cache import parsed  # it may import the YAML library

    return parsed(source, path)


def load_leniently() -> tuple[Config, str | None]:
    """The settings, or the defaults and what is wrong: for callers that a broken file must not stop."""
    try:
        return load(), None
    except ConfigError as error:
        return Config(), str(error)
