"""Which root process is which zellij pane. zellij lists no pids, and macOS hides the variables of Apple's shells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from selfid.observed import HIDDEN
from selfid.system.processes import Process, ProcessTable


class ListedPane(NamedTuple):
    title: str
    runs: bool  # a command's pane stays after its process has ended
    is_command: bool  # it can be run again, under the same number


def numbers_of(
    roots: Sequence[Process], listed: Mapping[int, ListedPane], listed_at: float, processes: ProcessTable
) -> dict[int, int]:
    """The pane's number for each root's pid, where it can be told. `listed_at` is in Unix seconds."""
    numbers = {root.pid: _own_number(root) for root in roots}
    if hidden := [root for root in roots if root.env is HIDDEN]:
        left = {number: pane for number, pane in listed.items() if pane.runs and number not in numbers.values()}
        is_current = len(left) == len(hidden) and all(root.created < listed_at for root in roots)
        if is_current and (len(left) == 1 or not any(pane.is_command for pane in left.values())):
            # zellij gives a new pane a higher number than that of any pane which is still open.
            numbers |= zip((root.pid for root in sorted(hidden, key=_age)), sorted(left), strict=True)
        else:
            numbers |= {root.pid: _inherited_number(root, processes) for root in hidden}
    counts = Counter(numbers.values())  # a number that is seen twice was rewritten in one of the panes
    return {pid: number for pid, number in numbers.items() if number is not None and counts[number] == 1}


def _own_number(process: Process) -> int | None:
    text = process.env_hints.get("ZELLIJ_PANE_ID", "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 11 else None


def _inherited_number(root: Process, processes: ProcessTable) -> int | None:
    """The number that the programs in a pane agree on."""
    numbers = {_own_number(process) for process in processes.led_by(root.pid)} - {None}
    return numbers.pop() if len(numbers) == 1 else None


def _age(process: Process) -> tuple[float, int]:
    return process.created, process.pid
