"""From a request's line to its reply."""

import inspect
import json

from . import ApiError

# Every other param is a string.
TYPES = {
    **dict.fromkeys(["lines", "seq", "ttl_ms"], int),
    **dict.fromkeys(["destination", "env", "state_labels", "tokens"], dict),
    **dict.fromkeys(["clear_display_agent", "clear_state_labels", "clear_title", "focus"], bool),
    "keys": list,
}


def answer(api, line):
    request_id = ""  # herdr loses the id of a request that it cannot parse
    try:
        request_id, method, params = parse(api, line)
        return {"id": request_id, "result": method(**params)}
    except ApiError as error:
        return error.envelope("" if error.code == "invalid_request" else request_id)


def parse(api, line):
    try:
        request = json.loads(line)
    except ValueError as error:
        raise ApiError("invalid_request", f"invalid request: {error}") from None
    match request:
        case {"id": str(request_id), "method": str(name), "params": dict(params)}:
            method = getattr(api, name.replace(".", "_"), None)
            if name.startswith(("_", ".")) or not inspect.ismethod(method):
                raise ApiError("invalid_request", f"invalid request: unknown variant `{name}`")
            return request_id, method, arguments(method, params)
    raise ApiError("invalid_request", "invalid request: id, method and params are required")


def arguments(method, params):
    signature = inspect.signature(method)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    known = {
        name: value
        for name, value in params.items()
        if value is not None and (takes_any or name in signature.parameters)
    }
    for name, value in known.items():
        expected = TYPES.get(name, str if name in signature.parameters else type(value))
        if type(value) is not expected or (expected is int and not 0 <= value < 2**64):
            raise ApiError("invalid_request", f"invalid request: invalid type for `{name}`")
    try:
        signature.bind(**known)
    except TypeError as error:
        raise ApiError("invalid_request", f"invalid request: {error}") from None
    return known
