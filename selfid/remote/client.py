"""The near end of a call: asks one host, and tells its kinds of trouble apart."""

import json
from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from selfid.config import Config, Host
from selfid.errors import EXIT_CODES, Refusal, SelfidError, UsageError
from selfid.model import Health, MissingHost
from selfid.reasons import Reason
from selfid.remote.protocol import MARK, MAX_REPLY_BYTES, SPOKEN, Failure, Greeting
from selfid.remote.ssh import SSH_FAILED, Exchange, exchange
from selfid.serialize import plain, typed

T = TypeVar("T")

MAX_TEXT_LENGTH, MAX_NUMBER = 2000, 2**63
NOT_FOUND = (126, 127)  # a shell's exit codes
UNKNOWN_KEY = ("Host key verification failed", "REMOTE HOST IDENTIFICATION HAS CHANGED")
NOT_ACCEPTED = ("Permission denied (", "Too many authentication failures")
REASONS: Mapping[Health, Reason] = {
    "unreachable": "unreachable",
    "authentication needed": "authentication_needed",
    "host key unknown": "host_key_unknown",
    "selfid missing": "selfid_missing",
    "update needed": "update_needed",
}


class HostState(NamedTuple):
    host: str
    label: str
    health: Health
    detail: str = ""
    version: str = ""
    capabilities: tuple[str, ...] = ()


class Reply(NamedTuple, Generic[T]):
    state: HostState
    result: T | None = None
    error: SelfidError | None = None

    @property
    def missing(self) -> MissingHost:
        host = self.state.host
        return MissingHost(host, self.state.health, f"{host}: {str(self.error).removeprefix(f'{host}: ')}")

    def unwrap(self) -> T:
        if self.result is None:
            raise self.error or SelfidError("no result")
        return self.result


def host_named(name: str, config: Config) -> Host:
    if host := config.hosts.get(name.removeprefix("ssh:")):
        return host
    raise UsageError(f"there is no host {name!r}; `selfid hosts` lists those under `hosts` in the config")


def ask(host: Host, kind: type[T], call: str | None, arguments: Mapping[str, object]) -> Reply[T]:
    """With no call, only the host's state is learnt."""
    request = json.dumps({"protocol": plain(SPOKEN), "call": call, "arguments": arguments}).encode()
    state = HostState(f"ssh:{host.name}", host.label, "ok")
    talk = exchange(host, request)
    _, marked, rest = talk.out.rpartition(b"\n" + MARK)
    if not marked or b"\n" not in rest:
        return _troubled(state, *_why_no_reply(host, talk))
    greeting = Greeting()
    try:
        data = _bounded(json.loads(rest.partition(b"\n")[0]))
        greeting = typed(Greeting, data, state.host)
        state = state._replace(version=greeting.version, capabilities=greeting.capabilities)
        if lack := _what_is_lacking(greeting, call):
            return _troubled(state, "update needed", lack)
        if greeting.failure:
            return Reply(state, error=_error(state, greeting.failure))
        return Reply(state, typed(kind, data.get("result"), state.host) if call else None)
    except (ValueError, RecursionError):
        older_side = "here" if greeting.protocol.newest > SPOKEN.newest else "on that host"
        return _troubled(state, "update needed", f"its reply makes no sense; update selfid {older_side}")


def _bounded(data: Any) -> Any:
    """With no text that would swamp the other hosts' rows, and no number that cannot be shown."""
    if isinstance(data, dict):
        return {name: _bounded(item) for name, item in data.items()}
    if isinstance(data, list):
        return [_bounded(item) for item in data]
    if isinstance(data, int | float) and not abs(data) < MAX_NUMBER:
        raise ValueError("out of range")
    return data[:MAX_TEXT_LENGTH] if isinstance(data, str) else data


def _what_is_lacking(greeting: Greeting, call: str | None) -> str | None:
    theirs = greeting.protocol
    if theirs.oldest > SPOKEN.newest:
        return f"it needs protocol {theirs.oldest}, and this selfid speaks up to {SPOKEN.newest}; update selfid here"
    if not SPOKEN.meets(theirs):
        return f"it speaks protocol {theirs.newest}, and this selfid needs {SPOKEN.oldest}; update selfid on that host"
    if call and call not in greeting.capabilities:
        return f"its selfid cannot do `{call}`; update selfid on that host"
    return None


def _why_no_reply(host: Host, talk: Exchange) -> tuple[Health, str]:
    last_line = talk.err.strip().rpartition("\n")[2][:200].rstrip(".")
    if talk.cut_off == "size":
        return "unreachable", f"it sent more than {MAX_REPLY_BYTES} bytes; check its `command` in the config"
    if talk.cut_off == "deadline":
        return "unreachable", f"no answer in {host.deadline:g} s, though it may yet act; raise its `deadline`"
    if talk.code in NOT_FOUND:
        return "selfid missing", f"`{host.command}` does not run there; install it, or set the host's `command`"
    if talk.code != SSH_FAILED:
        sign = last_line or f"exit {talk.code}"
        return "update needed", f"`{host.command}` gave no reply ({sign}); update selfid on that host"
    if any(sign in talk.err for sign in UNKNOWN_KEY):
        return "host key unknown", f"its key is new or has changed; check it by running `ssh {host.ssh}`"
    if any(sign in talk.err for sign in NOT_ACCEPTED):
        return "authentication needed", "it accepts no key on offer; add yours with `ssh-add` or `ssh-copy-id`"
    return "unreachable", f"{last_line or 'the connection ended'}; try `ssh {host.ssh}`"


def _troubled(state: HostState, health: Health, detail: str) -> Reply[T]:
    state = state._replace(health=health, detail=detail)
    failure = Failure(REASONS[health], f"{health}: {detail}", EXIT_CODES["unknown"])
    return Reply(state, error=_error(state, failure))


def _error(state: HostState, failure: Failure) -> SelfidError:
    message = f"{state.host}: {failure.message}"
    if failure.answer and failure.answer.status != "found":
        return Refusal(failure.answer._replace(hint=message))
    error = SelfidError(message)
    error.reason, error.exit_code = failure.reason, failure.exit_code if 0 < failure.exit_code < 128 else 1
    return error
