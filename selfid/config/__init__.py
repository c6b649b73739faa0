"""The user's settings. The YAML reader is imported only for a file that has not been parsed before."""

from selfid.config import cache
from selfid.config.values import Config, Host
from selfid.errors import ConfigError
from selfid.system.files import config_file, is_foreign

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
    if config := cache.recall(source):
        return config

    from selfid.config.reader import parse

    config = parse(source, path)
    if not is_foreign(path):  # under sudo, the copy would leave the user's state folder to root
        cache.keep(source, config)
    return config


def load_leniently() -> tuple[Config, str | None]:
    """The settings, or the defaults and what is wrong: for callers that a broken file must not stop."""
    try:
        return load(), None
    except ConfigError as error:
        return Config(), str(error)
