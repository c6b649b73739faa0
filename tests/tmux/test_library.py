import ast
import shlex
import typing

import selfid
from selfid.cli.verbs import VERBS
from tests.stages.base import PROJECT

NEITHER_REPORTS_NOR_ACTS_FOR_A_PROGRAM = {"exec", "hook", "init", "demo", "rpc", "complete"}


def in_python(tmux, program):
    outcome = tmux.ask("%1", f"python -c {shlex.quote(f'import selfid; {program}')}")
    assert outcome.code == 0, outcome.err
    return outcome


def types_within(kind):
    if hasattr(kind, "_fields"):
        yield kind
    for part in kind.__annotations__.values() if hasattr(kind, "_fields") else typing.get_args(kind):
        yield from types_within(part)


def test_every_command_is_a_function_whose_result_types_are_exported():
    exported = {name: getattr(selfid, name) for name in dir(selfid)}
    functions = [exported[verb] for verb in set(VERBS) - NEITHER_REPORTS_NOR_ACTS_FOR_A_PROGRAM]
    results = {kind for function in functions for kind in types_within(function.__annotations__["return"])}
    assert [kind for kind in results if exported.get(kind.__name__) is not kind] == []


def test_type_checkers_see_the_same_names():
    (block,) = (node for node in ast.parse((PROJECT / "selfid/__init__.py").read_text()).body if type(node) is ast.If)
    assert sorted(alias.asname for line in block.body for alias in line.names) == dir(selfid)


def test_a_pane_from_one_answer_is_accepted_by_the_next_call(tmux):
    program = (
        "pane = selfid.whoami().pane; print(selfid.label('dev:alice', pane).pane.id);"
        "print(selfid.spawn('dev:bob', 'cat -u', server=pane).pane.id)"
    )
    assert in_python(tmux, program).out.split() == ["%1", "%3"]


def test_a_refusal_is_an_answer(tmux, home):
    calls = ["label('t:a', '%99')", "label('t:a', 'tmux:/gone:%1')", "spawn('t:a', ['cat'], '/gone')"]
    program = "".join(f"print(*selfid.{call}[:2]);" for call in calls)
    assert in_python(tmux, program).out.splitlines() == ["none no_such_pane", *["unknown no_socket"] * 2]
    refused = home.selfid("label", "t:a", "--pane", "tmux:/gone:%1", "--json")
    assert (refused.code, refused.json["status"], refused.json["reason"]) == (4, "unknown", "no_socket")


def test_a_long_lived_program_sees_a_tty_that_was_opened_after_its_first_call(tmux):
    program = (
        "from selfid.system.processes import ProcessTable; import os, sys; ProcessTable().this.tty;"
        "pid, pty = os.forkpty(); pid or (print(os.ttyname(0), flush=True), input());"
        "tty = os.read(pty, 99).decode().strip(); print(ProcessTable().get(pid).tty == tty)"
    )
    assert in_python(tmux, program).out == "True"


def test_debug_messages_go_to_logging_which_is_not_imported_for_them(tmux):
    assert in_python(tmux, "import sys; selfid.whoami(); print('logging' in sys.modules)").out == "False"
    logged = in_python(tmux, "import logging; logging.basicConfig(level='DEBUG'); selfid.whoami()").err
    assert f"DEBUG:selfid:found: {tmux.ref('%1')}" in logged
    assert "ancestry" in tmux.ask("%1", "SELFID_DEBUG=1 selfid whoami").err
