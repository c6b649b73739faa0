"""The names that a shell can complete. They are read from the store alone, since a person is waiting."""

from selfid.store.placement import RESUMABLE
from selfid.store.records import Store


def seat_names(with_retired: bool) -> list[str]:
    store = Store().leniently
    retired = (past.placement for past in store.last_endings() if past.cause in RESUMABLE) if with_retired else ()
    return sorted({placement.seat for placement in (*store.all(), *retired)})
