"""Values as JSON and back: for `--json`, for tickets and for other hosts."""

from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from selfid.model import LOCAL, Answer, PaneRef
from selfid.reasons import Reason

SCHEMA = 1

T = TypeVar("T")


def plain(value: Any) -> Any:
    """The value with every named tuple as an object."""
    if isinstance(value, PaneRef):
        return {"ref": value.ref, **value._asdict()}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def document(value: Any) -> dict[str, Any]:
    return {"schema": SCHEMA, **plain(value)}


def typed(kind: type[T], data: object, host: str = LOCAL) -> T:
    """Untrusted data as a value of this type, or ValueError. Whatever names a host is made to name `host`."""
    return cast(T, _typed(kind, data, host))


def _typed(kind: Any, data: object, host: str) -> object:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):  # JSON holds the first of the types, or null
        return None if data is None else _typed(next(part for part in parts if part is not NoneType), data, host)
    if kind is Reason and isinstance(data, str):  # a newer selfid may know more codes
        return data
    if origin is Literal and data in parts:
        return data
    if origin in (list, tuple) and isinstance(data, list):
        return origin(_typed(parts[0], item, host) for item in data)
    if origin is Mapping and isinstance(data, dict):
        return {name: _typed(parts[1], item, host) for name, item in data.items()}
    if hasattr(kind, "_fields") and isinstance(data, dict):
        given = (name for name in kind._fields if name in data or name not in kind._field_defaults)
        fields = {name: _typed(kind.__annotations__[name], data.get(name), host) for name in given}
        if "host" in kind._fields and host != LOCAL:
            fields["host"] = host
        if kind is Answer and (fields["status"] == "found") != bool(fields.get("pane")):
            raise ValueError("expected a pane with `found`, and only then")
        return kind(**fields)
    if type(data) is kind or (kind is float and type(data) is int):
        return data
    raise ValueError(f"expected {getattr(kind, '__name__', kind)}")
