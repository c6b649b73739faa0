"""Which client shows a thread, where no title has its id. A pure decision.

The daemon knows only which client *loaded* a thread, and goes on naming it after that client has moved on
and another shows the thread. So the loader is believed only while no other title could be the thread's.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from selfid.agents.codex.titles import is_busy, shows_name
from selfid.model import PaneRef
from selfid.observed import Witness


class NoAnswer(Exception):
    """The daemon could not be asked."""


class Thread(NamedTuple):
    id: str
    name: str | None
    active: bool
    port: int | None  # on which the client that loaded it listens
    waits: bool = False  # for an approval or an answer


class View(NamedTuple):
    """A live client in a pane."""

    pane: PaneRef
    title: str | None
    ports: frozenset[int]


def sight(thread: Thread, views: Sequence[View], other_threads: Callable[[], Sequence[Thread]]) -> Witness:
    loader = next((view for view in views if thread.port in view.ports), None)
    named = [view for view in views if view.title and thread.name and shows_name(view.title, thread.name)]
    if loader and named == [loader]:
        return Witness("the client that loaded the thread is the only one with its name", (loader.pane,), "proof")

    others = other_threads()
    spinners_show = any(view.title and is_busy(view.title) for view in views)

    def has_anothers_name(view: View) -> bool:
        return any(view.title and other.name and shows_name(view.title, other.name) for other in others)

    def may_show(view: View, candidate: Thread) -> bool:
        if view.title is None:
            return True
        moved_on = any(other.port in view.ports and other.id > candidate.id for other in others)
        if candidate.active and not is_busy(view.title) and (spinners_show or moved_on):
            return False
        if candidate.name:
            return shows_name(view.title, candidate.name)
        return not has_anothers_name(view)

    def shows_its_own(view: View) -> bool:
        own = (other for other in others if other.port in view.ports and may_show(view, other))
        return any(view.title is None or other.active == is_busy(view.title) for other in own)

    if loader and may_show(loader, thread):
        rivals = [v.pane for v in views if v != loader and may_show(v, thread) and not shows_its_own(v)]
        if rivals:
            return Witness("several clients may be showing the thread", (loader.pane, *rivals))
        if loader.title is None:
            detail = "the client there loaded the thread, but its title cannot be read to check that"
            return Witness(detail, (loader.pane,), "unchecked")
        return Witness("the client there loaded the thread, and no other title can be the thread's", (loader.pane,))

    showing = tuple(view.pane for view in named if may_show(view, thread))
    if not showing or any(other.name == thread.name for other in others):
        taken = frozenset(view.pane for view in views if view not in named and has_anothers_name(view))
        return Witness("no title singles the thread out (`selfid install codex` puts its id there)", others=taken)
    where = "the title of one live client" if len(showing) == 1 else f"the titles of {len(showing)} live clients"
    return Witness(f"the thread's name is its alone, and is in {where}", showing)
