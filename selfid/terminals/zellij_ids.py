"""Which root process is which zellij pane. zellij lists no pids, and macOS hides the variables of Apple's shells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from selfid.observed import HIDDEN, SHELLS
from selfid.system.processes import Process, ProcessTable


class ListedPane(NamedTuple):
    title: str
    runs: bool  # a command's pane stays after its process has ended
    is_command: bool  # it may be run again, under the same number


def numbers_of(
    roots: Sequence[Process], listed: Mapping[int, ListedPane], listed_at: float, processes: ProcessTable
) -> dict[int, int]:
    """The pane's number for each root's pid, where it can be told. `listed_at` is in Unix seconds."""
    numbers = {root.pid: _own_number(root) for root in roots}
    if hidden := [root for root in roots if root.env is HIDDEN]:
        left = {number: pane for number, pane in listed.items() if pane.runs and number not in numbers.values()}
        is_current = len(left) == len(hidden) and all(root.created < listed_at for root in roots)
        numbers |= _hidden_numbers(hidden, left if is_current else {}, processes)
    counts = Counter(numbers.values())  # a number that is seen twice was rewritten in one of the panes
    return {pid: number for pid, number in numbers.items() if number is not None and counts[number] == 1}


def _hidden_numbers(
    roots: Sequence[Process], panes: Mapping[int, ListedPane], processes: ProcessTable
) -> Mapping[int, int | None]:
    """`panes` are those of these roots, or none if they are not known."""
    # zellij gives a new pane a higher number than that of any pane which is still open.
    by_age = dict(zip((root.pid for root in sorted(roots, key=_age)), sorted(panes), strict=False))
    if len(panes) == 1 or (panes and not any(pane.is_command for pane in panes.values())):
        return by_age
    inherited = {root.pid: _inherited_number(root, processes) for root in roots}
    if panes and all(map(_is_a_prompt, roots)):
        # `new-pane` lists its shell as a command, but only one that `zellij run` started can be run again.
        return by_age if all(number in (None, by_age[pid]) for pid, number in inherited.items()) else {}
    return inherited


def _is_a_prompt(root: Process) -> bool:
    arguments = root.arguments
    return root.program in SHELLS and arguments is not HIDDEN and all(word.startswith("-") for word in arguments)


def _own_number(process: Process) -> int | None:
    text = process.env_hints.get("ZELLIJ_PANE_ID", "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 11 else None


def _inherited_number(root: Process, processes: ProcessTable) -> int | None:
    """The number that the programs in a pane agree on."""
    numbers = {_own_number(process) for process in processes.led_by(root.pid)} - {None}
    return numbers.pop() if len(numbers) == 1 else None


def _age(process: Process) -> tuple[float, int]:
    return process.created, process.pid
