"""Which pane the caller is in."""

from selfid.model import Answer
from selfid.observe.caller import identify, told_session


def whoami(seat: str | None = None, session: str | None = None) -> Answer:
    """Which pane this process is in. It changes nothing.

    `seat` lets the label route run, and `session` stands in for the agent's session variable.
    """
    return identify(seat, told_session(session), with_holder=True).answer


def own_pane(seat: str | None = None, session: str | None = None) -> Answer:
    """As `whoami`, but without opening the store to learn which seat holds the pane."""
    return identify(seat, told_session(session)).answer
