"""Tries each fact that selfid assumes of the system. It looks only at processes and servers that it starts itself."""

import os
import platform
import shutil
from collections.abc import Iterator

from selfid import agents
from selfid.commands.demo import demo
from selfid.commands.doctor import Check, Diagnosis
from selfid.commands.self_test.facts import Fact, facts
from selfid.commands.self_test.scene import WAIT_SECONDS, staged
from selfid.errors import SelfidError, Unseen
from selfid.observed import HIDDEN
from selfid.system.handles import PSUTIL_VERSION
from selfid.version import __version__

REPORT_IT = "please report this output"


def self_test() -> Diagnosis:
    """The report holds no name, path or variable of the user's."""
    if agents.marks_a_sandbox(os.environ):
        raise Unseen("the self-test needs sockets and processes of its own; run it outside the agent's sandbox")
    system = os.uname()
    versions = f"{__version__} on Python {platform.python_version()} with psutil {PSUTIL_VERSION}"
    heading = Check("selfid", "ok", f"{versions}, {system.sysname} {system.release} {system.machine}")
    return Diagnosis([heading, *_system(), _tmux()], capabilities={})


def _system() -> Iterator[Check]:
    try:
        with staged() as scene:
            yield from map(_check, facts(scene))
    except OSError as error:
        yield Check("a private PTY and socket", "problem", f"they fail with {_kind_of(error)}; {REPORT_IT}")


def _check(fact: Fact) -> Check:
    if fact.needs and shutil.which(fact.needs) is None:
        return _not_tried(fact.topic, fact.needs)
    try:
        seen = fact.read()
    except Exception as error:  # what nobody foresaw is what this is meant to find
        return Check(fact.topic, "problem", f"reading it fails with {_kind_of(error)}; {REPORT_IT}")
    if seen is not HIDDEN and seen == fact.expected:
        return Check(fact.topic, "ok", "as assumed")
    if seen is HIDDEN and fact.may_be_hidden:
        return Check(fact.topic, "ok", "hidden, which selfid allows for")
    found = "hidden" if seen is HIDDEN else f"{seen!r}, not {fact.expected!r}"
    return Check(fact.topic, "problem", f"it is {found}; {REPORT_IT}")


def _tmux() -> Check:
    topic = "three tmux panes under one daemon"
    if shutil.which("tmux") is None:
        return _not_tried(topic, "tmux")
    try:
        wrong = [f"{each.selfid} for {each.truth}" for each in demo(WAIT_SECONDS) if each.selfid != each.truth]
    except (SelfidError, OSError) as error:
        return Check(topic, "problem", f"they fail with {_kind_of(error)}; run `selfid demo` to see why")
    if wrong:
        return Check(topic, "problem", f"selfid says {', '.join(wrong)}; {REPORT_IT}")
    return Check(topic, "ok", "each is found")


def _not_tried(topic: str, program: str) -> Check:
    return Check(topic, "advice", f"not tried; install `{program}`, and run this again")


def _kind_of(error: Exception) -> str:
    """Not its message, which can hold a path."""
    number = error.errno if isinstance(error, OSError) else None
    return type(error).__name__ + (f" ({os.strerror(number)})" if number else "")
