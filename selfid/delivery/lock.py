"""One sender at a time for each pane, so that pastes do not mix, and a confirmation can only be of one message."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from selfid.delivery.recipient import Recipient
from selfid.errors import Undelivered
from selfid.system.files import make_state_folder, only_writer, trusted_state_path

QUEUE_SECONDS = 60  # for the senders who came first
LOCKS = 251  # panes share a few, so that none needs clearing away


@contextmanager
def sender_lock(to: Recipient) -> Iterator[bool]:
    """Gives whether it had to wait."""
    with ExitStack() as stack:
        try:
            has_waited = stack.enter_context(only_writer(_lock_folder(to.root_pid), QUEUE_SECONDS))
        except TimeoutError:
            raise Undelivered("busy", f"others have been sending to {to.seat} for a minute; send again") from None
        yield has_waited


def _lock_folder(root_pid: int | None) -> str:
    try:
        return make_state_folder("sending", str((root_pid or 0) % LOCKS))
    except OSError:  # a sandbox can take a lock, but cannot make one; so no sender outside has used this one
        return trusted_state_path()
