"""The worlds that are timed, and the commands that are timed in them."""

import json
import os
import subprocess
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.stages.base import TOOLS, Home
from tests.stages.tmux import TmuxStage

HERE = Path(__file__).parent
INSTALLED = TOOLS / "bench/bin"  # selfid from its wheel, and libtmux

PEER = {"peer": {"argv": [f"{INSTALLED}/python", "-c", "import libtmux; print(libtmux.Pane.from_env().pane_id)"]}}
FLOOR_PROGRAM = "import psutil, subprocess; subprocess.run(['tmux', 'list-panes', '-a'], capture_output=True)"
FLOOR = {"floor": {"argv": [f"{INSTALLED}/python", "-c", FLOOR_PROGRAM]}}

CONFIG = "deadline: 5\nshared_hosts: [task-runner serve]\n"


class Timing(NamedTuple):
    milliseconds: float
    megabytes: float
    share: float | None  # of the peer's time


def selfid(line, **options):
    return {"argv": [f"{INSTALLED}/selfid", *line.split()], **options}


@contextmanager
def scratch_home(parent="/tmp"):
    with Home(parent) as home:
        home.env["PATH"] = f"{INSTALLED}:{home.env['PATH']}"
        home.env["BENCH_ROUNDS"] = os.environ.get("BENCH_ROUNDS", "41")
        home.configure(CONFIG)
        yield home


@contextmanager
def world(panes=3, servers=1, processes=0):
    """A tmux server, with further ones in the socket folder and processes that have nothing to do with it."""
    with ExitStack() as stack:
        home = stack.enter_context(scratch_home())
        (home.path / f"tmux-{os.getuid()}").mkdir(mode=0o700)
        tmux, *_ = [stack.enter_context(TmuxStage(home, f"tmux-{os.getuid()}/s{n}")) for n in range(servers)]
        for _ in range(panes - len(tmux.panes)):
            tmux.add_pane()
        if processes:
            crowd = f"for n in $(seq {processes}); do sleep 3600 & done"
            subprocess.run(["sh", "-c", crowd], env=home.env, stdout=subprocess.DEVNULL, start_new_session=True)
        yield tmux


def in_pane(stage, pane):
    def run(line):
        command, outcome = stage.home.job(line)
        stage.type(pane, command)
        return outcome(seconds=900)

    return run


def timed(run, home, commands):
    """{name: Timing}, from where `run` runs a line."""
    path = home.path / f"{uuid.uuid4()}.json"
    path.write_text(json.dumps(commands))
    return figures(run(f"{INSTALLED}/python -S {HERE}/stopwatch.py {path}"))


def figures(outcome):
    assert outcome.code == 0, outcome.err
    runs = json.loads(outcome.out.splitlines()[-1])

    def timing(own):
        # The share is taken within each round, since the machine's speed drifts between them.
        shares = [mine[0] / peers[0] for mine, peers in zip(own, runs.get("peer", ()), strict=False)]
        return Timing(*map(median, zip(*own, strict=True)), median(shares) if shares else None)

    return {name: timing(own) for name, own in runs.items()}


def hook(home, agent, session, **options):
    payload = home.path / f"{uuid.uuid4()}.json"
    payload.write_text(json.dumps({"session_id": session, "hook_event_name": "PreToolUse", "tool_use_id": "bench"}))
    as_installed = [f"{INSTALLED}/python", "-E", f"{INSTALLED}/selfid", "hook", agent]
    return {"argv": as_installed, "stdin": str(payload), **options}


def show(title, timings, commands=None):
    print(f"\n{title}")
    for name, (milliseconds, megabytes, share) in timings.items():
        target = (commands or {}).get(name, {}).get("target")
        cells = [
            f"{name:30}{milliseconds:7.1f} ms",
            f"{megabytes:3.0f} MB" if megabytes else "",
            f"{share:5.2f} of the peer" if share else "",
            f"{'MISSES' if round(share, 2) > target else 'meets'} {target}" if target else "",
        ]
        print("  " + "  ".join(filter(None, cells)), flush=True)
