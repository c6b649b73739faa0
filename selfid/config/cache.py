"""A parsed copy of the config, since importing the YAML reader takes a quarter of a whole `whoami`.

The copy counts only for the very bytes that it was made from. It is in the state folder, which no sandbox may write to.
"""

import marshal
import os
from contextlib import suppress

from selfid.config.values import Config, Host
from selfid.errors import StoreError
from selfid.model import Server
from selfid.system.files import is_foreign, make_state_folder, trusted_state_path, write_atomically
from selfid.version import __version__

COPY = "config.parsed"


def parsed(source: bytes, path: str) -> Config:
    if config := _recall(source):
        return config

    from selfid.config.reader import parse

    config = parse(source, path)
    if not is_foreign(path):  # under sudo, the copy would leave the user's state folder to root
        _keep(source, config)
    return config


def _recall(source: bytes) -> Config | None:
    with suppress(OSError, StoreError, EOFError, ValueError, TypeError), open(trusted_state_path(COPY), "rb") as file:
        key, values, servers, hosts = marshal.loads(file.read())
        if key == _key(source):
            return Config(
                **values,
                servers=tuple(map(Server._make, servers)),
                hosts={host.name: host for host in map(Host._make, hosts)},
            )
    return None


def _keep(source: bytes, config: Config) -> None:
    values = config._asdict()
    servers, hosts = [*map(tuple, values.pop("servers"))], [*map(tuple, values.pop("hosts").values())]
    data = marshal.dumps((_key(source), values, servers, hosts))
    with suppress(OSError, StoreError):  # it only saves time
        write_atomically(os.path.join(make_state_folder(), COPY), data, durable=False)


def _key(source: bytes) -> tuple[bytes, str, tuple[str, ...], str | None]:
    """All that the parsed values depend on."""
    return source, __version__, Config._fields, os.environ.get("HOME")
