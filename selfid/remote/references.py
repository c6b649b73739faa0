"""Panes of other hosts, as people type them."""

from selfid.errors import UsageError


def split_pane(pane: str, host: str | None) -> tuple[str, str | None]:
    """A pane as `where --host` prints it, split into the pane as its host knows it, and that host."""
    if not pane.startswith("ssh:") or pane.count(":") < 3:
        return pane, host
    _, name, pane = pane.split(":", 2)
    if (host or name).removeprefix("ssh:") != name:
        raise UsageError(f"that pane is on {name}, not on {host}; leave --host out")
    return pane, name
