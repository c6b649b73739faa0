"""Parses config.yaml, and names the key and the file of whatever is wrong in it."""

import os
import re
import shlex
from collections.abc import Collection
from typing import Any

import yaml

from selfid.config.values import Config, Host
from selfid.errors import ConfigError
from selfid.model import Server
from selfid.terminals import TERMINALS

MAX_DEADLINE = 600
HOST_COMMAND = "selfid"
HOST_DEADLINE = 10.0
KEYS = ("servers", "shared_hosts", "agents", "sender", "report", "deadline", "hosts", "host_command", "host_deadline")


class _Invalid(Exception):
    pass


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Take each key as it is written, so that a host may be called `no`; and refuse one that is repeated."""
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _Invalid(f"line {key.start_mark.line + 1}: a key must be a word; mend the YAML")
            if key.value in seen:
                raise _Invalid(f"line {key.start_mark.line + 1}: {key.value!r} is set twice; keep one")
            seen.add(key.value)
            key.tag = key.tag if key.value == "<<" else self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def parse(source: bytes, path: str) -> Config:
    try:
        return _config(_document(source))
    except _Invalid as error:
        raise ConfigError(f"{path}: {error}") from None


def _document(data: bytes) -> object:
    try:
        return yaml.load(data, _Loader)
    except _Invalid:
        raise
    except yaml.MarkedYAMLError as error:
        lines = dict.fromkeys(str(mark.line + 1) for mark in (error.context_mark, error.problem_mark) if mark)
        raise _Invalid(f"line {' to '.join(lines)}: {error.problem}; mend the YAML, using plain spaces") from None
    except yaml.YAMLError:
        raise _Invalid("it is not plain UTF-8 text; save it as that") from None
    except Exception:  # PyYAML passes on whatever converting a value raises
        raise _Invalid(
            "it has a date, number, tag or nesting that YAML cannot take; put odd values in quotes"
        ) from None


def _config(document: object) -> Config:
    given = _mapping(document, "the file", KEYS)
    default = Config()
    report = given.get("report", default.report)
    if not isinstance(report, bool):
        raise _Invalid("report is not true or false; write one of those, without quotes")
    command = _text(given.get("host_command", HOST_COMMAND), "host_command")
    deadline = _seconds(given.get("host_deadline", HOST_DEADLINE), "host_deadline")
    hosts = _mapping(given.get("hosts"), "hosts")
    return Config(
        servers=tuple(map(_server, _list(given, "servers"))),
        daemons=tuple(_words(entry, "an entry of shared_hosts") for entry in _list(given, "shared_hosts")),
        agents=tuple(_words(entry, "an entry of agents") for entry in _list(given, "agents")),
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
    if "ssh" not in given:
        raise _Invalid(f"{where} has no `ssh`; give its destination, such as me@host")
    destination = _text(given["ssh"], f"{where}.ssh")
    if destination.startswith("-") or not destination.isprintable() or " " in destination:
        raise _Invalid(f"{where}.ssh is not one destination, such as me@host; options go in ~/.ssh/config")
    return Host(
        name=name,
        ssh=destination,
        label=_text(given.get("label", name), f"{where}.label"),
        command=_text(given.get("command", command), f"{where}.command"),
        deadline=_seconds(given.get("deadline", deadline), f"{where}.deadline"),
    )


def _server(entry: object) -> Server:
    terminal, _, address = _text(entry, "an entry of servers").partition(":")
    if terminal not in TERMINALS or not address or address != address.strip():
        raise _Invalid(f"servers: {entry!r} is no server; write TERMINAL:ADDRESS, with one of {', '.join(TERMINALS)}")
    return Server(terminal, os.path.expanduser(address))


def _mapping(value: object, where: str, keys: Collection[str] | None = None) -> dict[str, object]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise _Invalid(f"{where} is not a mapping; write it as lines of `key: value`")
    for key in value:
        if keys is not None and key not in keys:
            raise _Invalid(f"unknown key {key!r} in {where}; the keys are {', '.join(keys)}")
    return {key: item for key, item in value.items() if item is not None or keys is None}


def _list(given: dict[str, object], key: str) -> list[object]:
    value = given.get(key, [])
    if not isinstance(value, list):
        raise _Invalid(f"{key} is not a list; write each entry on a line that starts with `- `")
    return value


def _text(value: object, where: str) -> str:
    if not isinstance(value, str):
        raise _Invalid(f"{where} is not text; put it in quotes")
    if not value.strip() or re.search("[\0\ud800-\udfff]", value):
        raise _Invalid(f"{where} is empty or has an impossible character; mend it or leave it out")
    return value


def _seconds(value: object, where: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= MAX_DEADLINE:
        raise _Invalid(
            f"{where} is not a number of seconds; write one above 0 and at most {MAX_DEADLINE}, with no unit or quotes"
        )
    return float(value)


def _words(value: object, where: str) -> tuple[str, ...]:
    """A command, given as a list or as one line that is split as a shell would."""
    if isinstance(value, list):
        program, *arguments = (_text(word, f"a word of {where}") for word in value or [""])
    else:
        try:
            program, *arguments = shlex.split(_text(value, where))
        except ValueError:
            raise _Invalid(f"{where} has an unclosed quote; close it") from None
    return (os.path.expanduser(program), *arguments)
