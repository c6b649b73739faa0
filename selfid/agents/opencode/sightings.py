"""Which client an OpenCode session belongs to. A pure decision.

All clients in a folder share one row of tabs, so a session is one key away in every pane. That a pane shows a session
is therefore weaker evidence than that its client began it, which only the plugin can tell.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from selfid.agents.notes import Note
from selfid.model import PaneRef
from selfid.observed import Witness

PREFIX = "OC | "
UNTITLED = "OpenCode"  # the title on the home screen, and of a session that has no name yet
MAX_NAME, CUT_NAME = 40, 37
CUT = "…"
CURE = "`selfid install opencode` makes each client tell its session"


class View(NamedTuple):
    """A live client in a pane."""

    pane: PaneRef
    title: str | None
    note: Note | None  # None without the plugin
    is_server: bool = False


def title_for(name: str | None) -> str:
    """The title of a pane that shows a session with this name."""
    if name is None:
        return UNTITLED
    return PREFIX + (name if len(name) <= MAX_NAME else name[:CUT_NAME] + CUT)


def sight_by_notes(session: str, views: Sequence[View]) -> Witness | None:
    """A proof, where the one client that began the session still shows it."""
    creators = [view for view in views if view.note and session in view.note.created]
    if len(creators) == 1 and creators[0].note and creators[0].note.session == session:
        return Witness("the client there began the session, and shows it", (creators[0].pane,), "proof")
    return None


def sight(session: str, name: str | None, views: Sequence[View], titled: Callable[[str], list[str]]) -> Witness:
    """`titled` gives the sessions that would give a pane some title."""
    title = title_for(name)

    def began(view: View) -> bool:
        return view.note is not None and session in view.note.created

    def shows(view: View) -> bool:
        if view.note:
            return view.note.session == session
        return view.title == title and (name is not None or (view.is_server and len(views) == 1))

    def shows_another(view: View) -> bool:
        return view.note.session is not None if view.note else (view.title or "").startswith(PREFIX)

    found = [view for view in views if began(view) or shows(view)]
    others = frozenset(view.pane for view in views if view not in found and shows_another(view))
    panes = tuple(view.pane for view in found)
    if name and any(view.note is None for view in found) and len(titled(title)) > 1:
        return Witness(f"another session has the same title ({CURE})", others=others)
    if not found:
        cure = "" if views and all(view.note for view in views) else f" ({CURE})"
        return Witness(f"no client is seen to show the session{cure}", others=others, may_change=True)
    if len(found) > 1:
        return Witness(f"{len(found)} clients show the session or began it", panes, others=others, may_change=True)
    (view,) = found
    if began(view):
        return Witness("the client there began the session, and no other shows it", panes, "proof", others)
    if view.note and view.note.created:
        return Witness("the one client that shows the session has others of its own", panes, "unchecked", others)
    return Witness("one client shows the session", panes, others=others, may_be_glance=True)
