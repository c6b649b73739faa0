"""Gathers what the daemon and the clients say of a thread."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from selfid.agents import AGENTS
from selfid.agents.codex import Codex, has_screen_client
from selfid.agents.codex.daemon import Daemon, NoAnswer, address_of, may_be_client
from selfid.agents.codex.sightings import Thread, View, sight
from selfid.agents.codex.titles import shows_name
from selfid.decision.facts import Pane, Witness
from selfid.model import PaneRef
from selfid.observe.snapshot import World
from selfid.system.processes import Process


def ask_hosts(
    session: str, world: World, hosts: Sequence[Process], without: Collection[PaneRef]
) -> tuple[Witness, bool]:
    """The witness, and whether a second look could give a better one."""
    detail = "no title has the thread's id, and no daemon knows the thread"
    for daemon in _daemons(world, hosts):
        try:
            if thread := daemon.thread(session):
                return _sight(thread, daemon, world, without), bool(thread.port or thread.name)
        except NoAnswer as error:
            detail = str(error)
    return Witness(detail), False


def _sight(thread: Thread, daemon: Daemon, world: World, without: Collection[PaneRef]) -> Witness:
    panes = [
        pane
        for pane in world.panes()
        if pane.ref not in without and not (thread.name and pane.title and not shows_name(pane.title, thread.name))
    ]
    world.read_roots(panes)
    # A name is unique only among one server's threads, so other servers' clients are left out.
    views = [view for pane in panes if has_screen_client(pane, world) and (view := _view(pane, daemon, world))]
    return sight(thread, views, lambda: [other for other in daemon.threads() if other.id != thread.id])


def _view(pane: Pane, daemon: Daemon, world: World) -> View | None:
    client = world.client_in(pane)
    if client is None or not may_be_client(client.process, daemon.address):
        return None
    # The client is npm's launcher, where there is one, and the listener is its child.
    launched = (
        process
        for process in world.processes.session(client.process.leader)
        if process.parent == client.process.pid and AGENTS[Codex.name].runs_as(process)
    )
    return View(pane.ref, pane.title, frozenset(next(launched, client.process).ports))


def loaded_threads(world: World, hosts: Sequence[Process]) -> dict[str, Process]:
    threads: dict[str, Process] = {}
    for daemon, host in _daemons(world, hosts).items():
        with suppress(NoAnswer):
            threads.update((thread.id, host) for thread in daemon.threads())
    return threads


def _daemons(world: World, hosts: Sequence[Process]) -> dict[Daemon, Process]:
    addresses = {address: host for host in hosts if (address := address_of(host))}
    return {world.note(address, Daemon(address, world.config.deadline)): host for address, host in addresses.items()}
