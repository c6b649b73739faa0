"""Runs a library function on the hosts that --host and --all-hosts name."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

from selfid.model import LOCAL

T = TypeVar("T")


def on_hosts(host: str | None, all_hosts: bool, function: Callable[..., T], **arguments: object) -> T:
    """Other hosts know the function by its name."""
    if host in (None, LOCAL) and not all_hosts:
        return function(**arguments)

    from selfid.remote.calls import Reach, call

    with progress_shown() as progress:
        return cast(T, call(Reach(host, all_hosts), function.__name__, arguments, progress))


@contextmanager
def progress_shown() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return

    from selfid.cli.tables import console

    with console(stderr=True).status("") as spinner:
        yield lambda done, total: spinner.update(f"{done} of {total} hosts have answered")
