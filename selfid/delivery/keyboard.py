"""Pastes into an agent's input box, which it shares with a person. Every step is checked on the screen."""

import time
from collections.abc import Callable

from selfid.agents.base import Agent
from selfid.delivery.recipient import Recipient
from selfid.errors import Undelivered
from selfid.observed import HIDDEN
from selfid.system.processes import Process
from selfid.terminals.base import bracketed

TELLING_LENGTH = 20  # characters; a tall paste scrolls, so only its end stays in view
POLL_SECONDS = 0.02
REDRAW_SECONDS = 0.06  # a screen that is half drawn shows no box, and must not pass for an emptied one


class NoBox(Undelivered):
    """Nothing was sent. It may pass: an agent shows no box between two views, as after OpenCode's first prompt."""


def enter(to: Recipient, agent: Agent, text: str, seconds: float, *, submit: bool) -> str | None:
    """Returns why the text, which is in the box, was not submitted. Enter is pressed at most once."""
    text = agent.as_pasted(text)

    def draft() -> str | None:
        screen = to.terminal.screen(to.pane)
        return None if agent.shows_dialog(screen) else agent.draft(screen)

    def holds_the_text() -> bool:
        return is_paste_of(text, draft() or "", agent.paste_placeholder)

    if obstacle := _obstacle(to, agent):
        raise Undelivered("not_ready", f"nothing was sent: {to.seat} {obstacle}, then send again")
    # The space keeps a last word such as $HOME from opening a pop-up that would take the Enter.
    to.terminal.write(to.pane, bracketed(text.expandtabs(4) + " "))
    if not _happens(holds_the_text, seconds):
        cause = f"the message was pasted, but was not seen alone in {to.seat}'s input box"
        raise Undelivered("unconfirmed", f"{cause}; look at {to.pane.ref} before sending it again")
    if not submit:
        return None
    time.sleep(agent.pause_before_enter)
    if not _happens(holds_the_text, REDRAW_SECONDS):
        return f"its input box changed meanwhile; look at {to.pane.ref}"
    to.terminal.write(to.pane, "\r")
    # The turn that begins may put a dialog in the box's place.
    if not _happens(lambda: not draft() and not _happens(holds_the_text, REDRAW_SECONDS), seconds):
        return f"Enter did not empty the input box; look at {to.pane.ref}"
    return None


def _obstacle(to: Recipient, agent: Agent) -> str | None:
    """What stands in the way of a paste, and its cure."""
    if to.client and (to.client.stopped or not _is_in_front(to, to.client)):
        return "has its agent suspended or in the background; type `fg` there"
    if to.shows_anothers or (to.client and agent.is_viewer(to.client)):
        return "shows another conversation than its own; return to that one"
    screen = to.terminal.screen(to.pane)
    if agent.shows_dialog(screen):
        return "has a dialog open; answer it"
    draft = agent.draft(screen)
    if draft is None:
        cause = f"nothing was sent: {to.seat} does not show its ordinary input box"
        raise NoBox("not_ready", f"{cause}; return to that, then send again")
    return "has a draft in its input box; submit or clear it" if draft else None


def _is_in_front(to: Recipient, client: Process) -> bool:
    return to.has_a_program_in_front if client.in_foreground is HIDDEN else client.in_foreground


def is_paste_of(text: str, draft: str, placeholder: str) -> bool:
    """Whether a box holds this text and nothing else."""
    if placeholder and draft.startswith(placeholder):
        return draft.find("]") == len(draft) - 1
    whole, shown = _bare(text), _bare(draft)
    return shown == whole or (len(shown) >= TELLING_LENGTH and whole.endswith(shown))


def _bare(text: str) -> str:
    """Without what wrapping adds, and without the symbols that terminals draw in different ways."""
    return "".join(char for char in text if char.isalnum() or "!" <= char <= "~")


def _happens(probe: Callable[[], bool], seconds: float) -> bool:
    give_up = time.monotonic() + seconds
    while not probe():
        if time.monotonic() > give_up:
            return False
        time.sleep(POLL_SECONDS)
    return True
