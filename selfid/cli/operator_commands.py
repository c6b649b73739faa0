"""What the operators' and spawn scripts' commands do once parsed, on this host or on others."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, TypeVar

from selfid.cli import tables
from selfid.cli.output import conclude, describe, name_the_missing, say, say_json
from selfid.commands import spawn as spawning
from selfid.commands.repair import History, Repair, Status
from selfid.commands.sessions import Sessions
from selfid.config import Host, load
from selfid.errors import NEEDS_REPAIR, SelfidError, UsageError
from selfid.model import LOCAL, Answer
from selfid.names import check_seat
from selfid.remote import fleet, merge, serve
from selfid.remote.client import HostState, Reply, ask, host_named
from selfid.remote.protocol import MAX_REQUEST_BYTES
from selfid.version import __version__

T = TypeVar("T")

WATCH_SECONDS = 1.0
HERE = HostState(LOCAL, "this host", "ok", version=__version__, capabilities=tuple(serve.CALLS))


class Scope(NamedTuple):
    host: str | None = None
    everywhere: bool = False

    @property
    def includes_this_host(self) -> bool:
        return self.host in (None, LOCAL)

    def other_hosts(self) -> dict[str, Host]:
        if self.host is not None and self.everywhere:
            raise UsageError("--host and --all-hosts exclude each other; give one")
        if self.host is None or self.host == LOCAL:
            return dict(load().hosts) if self.everywhere else {}
        return {self.host: host_named(self.host, load())}


def _here(kind: type[T], call: str, arguments: dict[str, object]) -> Reply[T]:
    try:
        result = serve.CALLS[call](**arguments)
    except UsageError:
        raise
    except SelfidError as error:
        return Reply(HERE, error=error)
    assert isinstance(result, kind)
    return Reply(HERE, result)


def _call(
    scope: Scope, kind: type[T], call: str, merged: Callable[[Sequence[Reply[T]]], T] | None, **arguments: object
) -> T:
    """One host's result, whose failure is the command's; or all hosts' results, merged."""
    others = scope.other_hosts()
    replies = [_here(kind, call, arguments)] if scope.includes_this_host else []
    if others:
        with _progress() as progress:
            replies += fleet.ask_all(others.values(), partial(ask, kind=kind, call=call, arguments=arguments), progress)
    return merged(replies) if merged and scope.everywhere else replies[0].unwrap()


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    with tables.console(stderr=True).status("") as spinner:
        yield lambda done, total: spinner.update(f"{done} of {total} hosts have answered")


def where(seat: str, scope: Scope, as_json: bool) -> int:
    return conclude(_call(scope, Answer, "where", merge.where, seat=check_seat(seat)), as_json)


def label(seat: str, pane: str, force: bool, scope: Scope, as_json: bool) -> int:
    if pane.startswith("ssh:") and pane.count(":") > 2:  # as `where --host` prints it
        _, name, pane = pane.split(":", 2)
        if (scope.host or name).removeprefix("ssh:") != name:
            raise UsageError(f"that pane is on {name}, not on {scope.host}; leave --host out")
        scope = Scope(name)
    return conclude(_call(scope, Answer, "label", None, seat=check_seat(seat), pane=pane, force=force), as_json)


def spawn(seat: str, command: list[str], server: str | None, scope: Scope, as_json: bool) -> int:
    if scope.includes_this_host:
        return conclude(spawning.spawn(seat, command, server), as_json)
    return conclude(_call(scope, Answer, "spawn", None, seat=check_seat(seat), command=command, server=server), as_json)


def status(seat: str | None, team: str | None, check: bool, scope: Scope, as_json: bool) -> int:
    found = _call(scope, Status, "status", merge.status, team=team, seat=seat)
    say_json(found) if as_json else tables.show(tables.status(found))
    is_well = not found.missing_hosts and all(row.verdict == "ok" for row in found.seats)
    return NEEDS_REPAIR if check and not is_well else 0


def watch(seat: str | None, team: str | None, scope: Scope, as_json: bool) -> int:
    arguments: dict[str, object] = {"team": team, "seat": None if seat is None else check_seat(seat)}
    ask_status = partial(ask, kind=Status, call="status", arguments=arguments)
    last = None
    with fleet.askers() as pool, tables.redrawn(live=not as_json) as draw:
        others = fleet.Watch(scope.other_hosts(), ask_status, pool, WATCH_SECONDS)
        while True:
            here = [_here(Status, "status", arguments)] if scope.includes_this_host else []
            found = merge.status([*here, *others.replies(time.monotonic())])
            if found != last:
                say_json(found) if as_json else draw(tables.status(found))
                sys.stdout.flush()
            last = found
            time.sleep(WATCH_SECONDS)


def history(seat: str | None, scope: Scope, as_json: bool) -> int:
    if seat is None or scope.everywhere:
        raise UsageError("--history is of one seat on one host; write `selfid status SEAT --history [--host NAME]`")
    found = _call(scope, History, "history", None, seat=seat)
    say_json(found) if as_json else tables.show(tables.history(found))
    return 0


def repair(seat: str | None, dry_run: bool, scope: Scope, as_json: bool) -> int:
    done = _call(scope, Repair, "repair", merge.repair, seat=seat, dry_run=dry_run)
    if as_json:
        say_json(done)
    else:
        for path in done.kept_aside:
            say(f"the damaged store is kept as {path}")
        for change in done.changes:
            say(f"would {describe(change)}" if dry_run else describe(change))
        for left in done.unsettled:
            host = "" if left.host == LOCAL else f" --host {left.host.removeprefix('ssh:')}"
            say(f"left {left.seat} alone: {left.why}; to settle it: {left.command}{host}")
        if not done.changes and not done.unsettled:
            say("nothing to repair")
    name_the_missing(done.missing_hosts)
    is_unfinished = done.unsettled or done.missing_hosts or any(change.failure for change in done.changes)
    return NEEDS_REPAIR if is_unfinished else 0


def sessions(scope: Scope, as_json: bool) -> int:
    found = _call(scope, Sessions, "sessions", merge.sessions)
    say_json(found) if as_json else tables.show(tables.sessions(found))
    name_the_missing(found.missing_hosts)
    return 0


def hosts(as_json: bool) -> int:
    with _progress() as progress:
        replies = fleet.ask_all(load().hosts.values(), partial(ask, kind=object, call=None, arguments={}), progress)
    states = [HERE, *(reply.state for reply in replies)]
    say_json({"hosts": states}) if as_json else tables.show(tables.hosts(states))
    return 0


def serve_one_call() -> int:
    sys.stdout.buffer.write(serve.reply_to(sys.stdin.buffer.read(MAX_REQUEST_BYTES)))
    return 0
