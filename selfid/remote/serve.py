"""The far end of a call: runs it on this host."""

import json
from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from selfid.commands.history import history
from selfid.commands.label import label
from selfid.commands.repair import repair
from selfid.commands.send import deliver, deliver_to_team
from selfid.commands.sessions import sessions
from selfid.commands.spawn import spawn_from_afar
from selfid.commands.status import status
from selfid.commands.where import where
from selfid.errors import Refusal, SelfidError, UsageError, unforeseen
from selfid.remote.protocol import MARK, SPOKEN, Failure, Greeting, Range
from selfid.serialize import plain, typed
from selfid.version import __version__

CALLS: Mapping[str, Callable[..., object]] = {
    "status": status,
    "history": history,
    "repair": repair,
    "sessions": sessions,
    "where": where,
    "label": label,
    "spawn": spawn_from_afar,
    "deliver": deliver,
    "deliver_to_team": deliver_to_team,
    "send": deliver,  # as 0.1.0 calls it
}


def reply_to(request: bytes) -> bytes:
    greeting, result = Greeting(SPOKEN, __version__, tuple(CALLS)), None
    try:
        if call := _understood(request):
            result = call()
    except SelfidError as error:
        greeting = greeting._replace(failure=_failure(error))
    except OSError as error:
        greeting = greeting._replace(failure=_failure(unforeseen(error)))
    return b"\n" + MARK + json.dumps({**plain(greeting), "result": plain(result)}).encode() + b"\n"


def _failure(error: SelfidError) -> Failure:
    answer = error.answer if isinstance(error, Refusal) else None
    return Failure(error.reason, str(error), exit_code=error.exit_code, answer=answer)


def _understood(request: bytes) -> Callable[[], object] | None:
    """None where the greeting alone is the answer: it shows the caller what this host lacks."""
    try:
        asked: Any = json.loads(request)
        if not SPOKEN.meets(typed(Range, asked.get("protocol", {}))) or asked.get("call") not in CALLS:
            return None
        function = CALLS[asked["call"]]
        parameters = signature(function).parameters
        arguments = {name: typed(parameters[name].annotation, value) for name, value in asked["arguments"].items()}
        signature(function).bind(**arguments)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise UsageError("the request makes no sense to this selfid; update it on both hosts") from None
    return lambda: function(**arguments)
