"""What a `whoami` costs, counted in imports, processes and connections."""

import json
import sys

import pytest

from selfid.terminals import TERMINALS
from tests.stages.herdr import HerdrStage

# The command ends without tearing the interpreter down, so each event is written as it happens.
AUDITED = """\
import json, os, sys

def note(event, args):
    if event == "subprocess.Popen":
        os.write(2, json.dumps(["process", os.fsdecode(args[0])]).encode() + b"\\n")
    elif event == "socket.connect":
        os.write(2, json.dumps(["connection", args[1]]).encode() + b"\\n")
    elif event == "exec":
        os.write(2, json.dumps(["import", args[0].co_filename]).encode() + b"\\n")

sys.addaudithook(note)
from selfid.cli import main
main()
"""


def events_of_whoami(stage):
    (stage.home.path / "audited.py").write_text(AUDITED)
    outcome = stage.ask(stage.panes[0], f"{sys.executable} ~/audited.py whoami")
    assert outcome.out == stage.ref(stage.panes[0])
    return [json.loads(line) for line in outcome.err.splitlines()]


def calls_in(events):
    return [event for event in events if event[0] != "import"]


def test_under_tmux_no_other_running_terminal_is_imported_or_called(tmux, orca, wezterm, later_zellij):
    events = events_of_whoami(tmux)
    imported = [name for name in TERMINALS if any(f"/selfid/terminals/{name}" in what for _, what in events)]
    assert imported == ["tmux"]
    assert calls_in(events) == [["process", "tmux"]]


@pytest.mark.herdr
def test_under_herdr_no_process_is_started_and_more_panes_cost_no_more_calls(home):
    with HerdrStage(home) as herdr:
        for _ in range(5):
            herdr.add_pane()
        calls = calls_in(events_of_whoami(herdr))
    assert calls == [["connection", herdr.server]] * len(calls)
    assert len(calls) <= 4  # two questions, each of which may be repeated
