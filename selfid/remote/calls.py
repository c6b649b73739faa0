"""Makes a library call on one host or on all of them."""

import time
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

from selfid.commands.status import Status
from selfid.config import Host, load
from selfid.errors import SelfidError, UsageError
from selfid.model import LOCAL
from selfid.remote import fleet, merge
from selfid.remote.client import HostState, Reply, ask, host_named
from selfid.remote.serve import CALLS
from selfid.version import __version__

Progress = Callable[[int, int], None]  # told how many hosts have answered, and how many were asked

THIS_HOST = HostState(LOCAL, "this host", "ok", version=__version__, capabilities=tuple(CALLS))
MERGES: Mapping[str, Callable[[Sequence[Reply[Any]]], object]] = {
    "status": merge.status,
    "repair": merge.repair,
    "sessions": merge.sessions,
    "where": merge.where,
}


class Reach(NamedTuple):
    """Which hosts a command is for."""

    host: str | None = None
    all_hosts: bool = False

    @property
    def includes_this_host(self) -> bool:
        return self.host in (None, LOCAL)

    def other_hosts(self) -> dict[str, Host]:
        if self.host is not None and self.all_hosts:
            raise UsageError("--host and --all-hosts exclude each other; give one")
        if self.host is None or self.host == LOCAL:
            return dict(load().hosts) if self.all_hosts else {}
        return {self.host: host_named(self.host, load())}


class Hosts(NamedTuple):
    hosts: list[HostState]


def hosts(progress: Progress | None = None) -> Hosts:
    """This host and each of the config, with its health."""
    replies = fleet.ask_all(load().hosts.values(), partial(ask, kind=object, call=None, arguments={}), progress)
    return Hosts([THIS_HOST, *(reply.state for reply in replies)])


def call(reach: Reach, name: str, arguments: Mapping[str, object], progress: Progress | None = None) -> object:
    """One host's result, whose failure is raised; or all hosts' results, merged."""
    others = reach.other_hosts()
    replies = [_call_here(name, arguments)] if reach.includes_this_host else []
    if others:
        replies += fleet.ask_all(others.values(), _asker(name, arguments), progress)
    return MERGES[name](replies) if reach.all_hosts else replies[0].unwrap()


def watch_status(reach: Reach, arguments: Mapping[str, object], interval: float) -> Generator[Status, None, None]:
    """The merged status, once an interval and without end. A slow host's part is its latest reply."""
    with fleet.askers() as pool:
        others = fleet.Watch(reach.other_hosts(), _asker("status", arguments), pool, interval)
        while True:
            here = [_call_here("status", arguments)] if reach.includes_this_host else []
            yield merge.status([*here, *others.replies(time.monotonic())])
            time.sleep(interval)


def _asker(name: str, arguments: Mapping[str, object]) -> Callable[[Host], Reply[Any]]:
    return partial(ask, kind=signature(CALLS[name]).return_annotation, call=name, arguments=arguments)


def _call_here(name: str, arguments: Mapping[str, object]) -> Reply[Any]:
    try:
        return Reply(THIS_HOST, CALLS[name](**arguments))
    except UsageError:
        raise
    except SelfidError as error:
        return Reply(THIS_HOST, error=error)
