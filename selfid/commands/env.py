"""The terminal variables as they should be, for tools that believe them."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from selfid.model import AnswerStatus, Env, PaneRef
from selfid.observe.caller import Caller, identify
from selfid.terminals import TERMINALS


class Corrections(NamedTuple):
    status: AnswerStatus
    pane: PaneRef | None
    variables: Mapping[str, str | None]  # each one's right value, or None where it should be removed
    hint: str | None = None  # why there is no pane


def env(seat: str | None = None) -> Corrections:
    """What to change in this process's terminal variables. It changes nothing."""
    caller = identify(seat)
    return Corrections(caller.answer.status, caller.answer.pane, _changes(caller), hint=caller.answer.hint)


def corrected_env(caller: Caller) -> Env:
    return {name: value for name, value in (os.environ | _changes(caller)).items() if value is not None}


def _changes(caller: Caller) -> dict[str, str | None]:
    changes: dict[str, str | None] = {}
    for row in TERMINALS.values():
        right = caller.variables.get(row.pane_variable)
        # If the pane's variable was right, the others that came with it, such as a launch token, are right too.
        if right is None or right != os.environ.get(row.pane_variable) or caller.answer.route == "process":
            changes |= dict.fromkeys(name for name in row.variables if name in os.environ)
    return changes | dict(caller.variables)
