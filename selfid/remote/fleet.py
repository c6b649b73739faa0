"""Asks many hosts at once, or again and again, so that no bad one holds up the rest."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Generic, TypeVar

from selfid.config import Host
from selfid.errors import SelfidError
from selfid.remote.client import HostState, Reply
from selfid.remote.ssh import hang_up, hang_up_when_ended

T = TypeVar("T")

AT_ONCE = 32
MAX_BACKOFF_SECONDS = 60.0


@contextmanager
def askers() -> Iterator[Executor]:
    """Threads for asking. Leaving, or a signal to end, drops the requests that are waiting or still out."""
    hang_up_when_ended()
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        hang_up()


def ask_all(
    hosts: Iterable[Host], ask: Callable[[Host], Reply[T]], progress: Callable[[int, int], None] | None = None
) -> list[Reply[T]]:
    with askers() as pool:
        asked = [pool.submit(ask, host) for host in hosts]
        if progress:
            progress(0, len(asked))
            for done, _ in enumerate(as_completed(asked), 1):
                progress(done, len(asked))
        return [future.result() for future in asked]


class Watch(Generic[T]):
    """Each host's latest reply. A host has one request out at a time, and one that fails is asked less often."""

    def __init__(self, hosts: Mapping[str, Host], ask: Callable[[Host], Reply[T]], pool: Executor, interval: float):
        self._hosts, self._ask, self._pool, self._interval = hosts, ask, pool, interval
        self._out: dict[str, Future[Reply[T]]] = {}
        self._pause = dict.fromkeys(hosts, interval)
        self._due = dict.fromkeys(hosts, 0.0)
        self._latest: dict[str, Reply[T]] = {name: _not_yet(host) for name, host in hosts.items()}

    def replies(self, now: float) -> list[Reply[T]]:
        """To be called once an interval."""
        for name, host in self._hosts.items():
            if name in self._out and self._out[name].done():
                reply = self._latest[name] = self._out.pop(name).result()
                longer = min(self._pause[name] * 2, MAX_BACKOFF_SECONDS)
                self._pause[name] = longer if reply.error else self._interval
                self._due[name] = now + self._pause[name] - self._interval
            if name not in self._out and now >= self._due[name]:
                self._out[name] = self._pool.submit(self._ask, host)
        return list(self._latest.values())


def _not_yet(host: Host) -> Reply[T]:
    state = HostState(f"ssh:{host.name}", host.label, "unreachable")
    return Reply(state, error=SelfidError(f"{state.host}: it has not answered yet"))
