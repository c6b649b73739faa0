"""Reads config.yaml, and names the key and the file of whatever is wrong in it."""

import os
import re
import shlex
from collections.abc import Collection
from typing import Any

import yaml

from selfid.config import Config, Host
from selfid.errors import ConfigError
from selfid.model import Server
from selfid.terminals import TERMINALS

MAX_BYTES = 1_000_000
MAX_DEADLINE = 600
HOST_COMMAND = "selfid"
HOST_DEADLINE = 10.0
KEYS = ("servers", "shared_hosts", "sender", "report", "deadline", "hosts", "host_command", "host_deadline")


class _Invalid(Exception):
    pass


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key, of which YAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise _Invalid(f"{key.value} is set twice (line {key.start_mark.line + 1}); keep one")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read(path: str) -> Config:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise _Invalid(f"larger than {MAX_BYTES} bytes; shorten it")
        return _config(yaml.load(data, _Loader))
    except OSError as error:
        problem = f"{error.strerror}; make it a readable file"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"line {line}: {error.problem}; mend the YAML"
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        problem = f"{str(error).splitlines()[0]}; save it as plain UTF-8 YAML"
    except _Invalid as error:
        problem = str(error)
    raise ConfigError(f"{path}: {problem}")


def _config(document: object) -> Config:
    given = _mapping(document, "the file", KEYS)
    default = Config()
    report = given.get("report", default.report)
    if not isinstance(report, bool):
        raise _Invalid("report must be true or false")
    command = _text(given.get("host_command", HOST_COMMAND), "host_command")
    deadline = _seconds(given.get("host_deadline", HOST_DEADLINE), "host_deadline")
    hosts = _mapping(given.get("hosts"), "hosts")
    return Config(
        servers=tuple(map(_server, _list(given, "servers"))),
        shared_hosts=tuple(_words(entry, "each of shared_hosts") for entry in _list(given, "shared_hosts")),
        sender=_words(given["sender"], "sender") if "sender" in given else (),
        report=report,
        deadline=_seconds(given.get("deadline", default.deadline), "deadline"),
        hosts={name: _host(name, entry, command, deadline) for name, entry in hosts.items()},
    )


def _host(name: str, entry: object, command: str, deadline: float) -> Host:
    if name == "local" or not re.fullmatch(r"\w[\w.-]*", name):
        raise _Invalid(f"hosts: {name!r} cannot name a host; use letters, digits, '.', '_' and '-'")
    where = f"hosts.{name}"
    given = _mapping(entry, where, ("ssh", "label", "command", "deadline"))
    destination = _text(given.get("ssh"), f"{where}.ssh")
    if destination.startswith("-") or not destination.isprintable() or " " in destination:
        raise _Invalid(f"{where}.ssh must be one destination, such as me@host; options go in ~/.ssh/config")
    return Host(
        name,
        destination,
        _text(given.get("label", name), f"{where}.label"),
        _text(given.get("command", command), f"{where}.command"),
        _seconds(given.get("deadline", deadline), f"{where}.deadline"),
    )


def _server(entry: object) -> Server:
    terminal, _, address = _text(entry, "each of servers").partition(":")
    if terminal not in TERMINALS or not address:
        raise _Invalid(f"servers: write {entry!r} as TERMINAL:ADDRESS, with one of {', '.join(TERMINALS)}")
    return Server(terminal, os.path.expanduser(address))


def _mapping(value: object, where: str, keys: Collection[str] | None = None) -> dict[str, object]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise _Invalid(f"{where} must hold lines of `key: value`")
    for key in value:
        if keys is not None and key not in keys:
            raise _Invalid(f"unknown key {key!r} in {where}; the keys are {', '.join(keys)}")
    return {str(key): item for key, item in value.items() if item is not None or keys is None}


def _list(given: dict[str, object], key: str) -> list[object]:
    value = given.get(key, [])
    if not isinstance(value, list):
        raise _Invalid(f"{key} must be a list")
    return value


def _text(value: object, where: str) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _Invalid(f"{where} must be text")
    return value


def _seconds(value: object, where: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= MAX_DEADLINE:
        raise _Invalid(f"{where} must be a number of seconds, above 0 and at most {MAX_DEADLINE}")
    return float(value)


def _words(value: object, where: str) -> tuple[str, ...]:
    """A command, given as a list or as one line that is split as a shell would."""
    if isinstance(value, list) and value:
        program, *arguments = (_text(word, f"each word of {where}") for word in value)
    else:
        try:
            program, *arguments = shlex.split(_text(value, where))
        except ValueError:
            raise _Invalid(f"{where} has an unclosed quote; close it") from None
    return (os.path.expanduser(program), *arguments)
