"""What is timed. A command's `target` is the most that it should take, as a share of the peer's time."""

import os
import sqlite3
from contextlib import closing

from bench import hosts as twenty_hosts
from bench.scenes import FLOOR, HERE, INSTALLED, PEER, figures, hook, in_pane, scratch_home, selfid, show, timed, world
from tests.agents.rigs.claude import ClaudeRig
from tests.agents.rigs.codex import CodexRig
from tests.agents.rigs.isolation import obstacle
from tests.stages.cast import Claude, Codex
from tests.stages.herdr import HerdrStage
from tests.stages.tmux import TmuxStage

LARGER_WORLDS = {
    "50 panes": {"panes": 50},
    "500 panes": {"panes": 500},
    "10 servers": {"servers": 10},
    "2,000 processes": {"processes": 2000},
}


def commands():
    """Every command, from a shell in one of three panes."""
    with world() as tmux:
        home, shell, run = tmux.home, tmux.home.selfid("init", "--dir").out, in_pane(tmux, "%1")
        tmux.ask("%1", "selfid claim dev:alice")
        tmux.ask("%0", "selfid claim dev:bob")
        label, release = "selfid label dev:carol --pane %2", "selfid release dev:carol; selfid release dev:dave"
        spawn, close = "selfid spawn dev:new --window -- cat", "selfid close dev:new"
        timings = {
            "whoami": selfid("whoami", target=0.45),
            "whoami SEAT": selfid("whoami dev:alice", target=0.45),
            "whoami --explain": selfid("whoami --explain", target=0.45),
            "whoami --json": selfid("whoami --json", target=0.45),
            "whoami --field": selfid("whoami --field seat", target=0.45),
            "selfid_whoami, with its shell": {"argv": ["sh", "-c", f". {shell}/selfid.sh; selfid_whoami"]},
            "a repeated claim": selfid("claim dev:alice", target=0.5),
            "where": selfid("where dev:bob", target=0.5),
            "env": selfid("env --shell sh"),
            "exec": selfid("exec -- true"),
            "label": selfid(f"label dev:carol --pane {tmux.ref('%2')}", before=release, target=0.55),
            "release": selfid("release dev:carol", before=f"{release}; {label}", target=0.55),
            "rename": selfid("rename dev:carol dev:dave", before=f"{release}; {label}", target=0.55),
            "focus": selfid("focus dev:bob", target=0.55),
            "send to a shell": selfid("send dev:bob hello"),
            "send.sh to a shell": {"argv": [f"{shell}/send.sh", "dev", "alice", "bob", "hello"]},
            "spawn": selfid(spawn.removeprefix("selfid "), before=close),
            "close": selfid(close.removeprefix("selfid "), before=spawn),
            "resume --dry-run": selfid("resume --dry-run"),
            "repair": selfid("repair"),
            "sessions": selfid("sessions"),
            "doctor": selfid("doctor", before="selfid uninstall codex"),
            "hosts": selfid("hosts"),
            "install": selfid("install codex", before="selfid uninstall codex"),
            "uninstall": selfid("uninstall codex", before="selfid install codex"),
            "init bash": selfid("init bash", target=0.25),
            "--version": selfid("--version", target=0.25),
            "completing a seat": {"argv": ["selfid", "complete", "zsh", "--", "selfid focus de"], "target": 0.25},
            "--help": selfid("--help"),
        }
        show("3 panes, from a shell", timed(run, home, PEER | FLOOR | timings), timings)
        show("3 panes, the library when warm", figures(run(f"{INSTALLED}/python {HERE}/warm.py")))


def worlds():
    """The everyday calls where there is more to look through. The agents are lookalikes."""
    for title, shape in {"3 panes": {}, **LARGER_WORLDS}.items():
        with world(**shape) as tmux:
            home, crowded = tmux.home, 0.6 if {"servers", "processes"} & set(shape) else None
            timings = {"whoami": selfid("whoami"), "a repeated claim": selfid("claim dev:alice")}
            show(f"{title}, from a shell", timed(in_pane(tmux, "%1"), home, PEER | FLOOR | timings), timings)
            claude = Claude(tmux, "%1")
            timings = {"whoami": selfid("whoami"), "the hook": hook(home, "claude", claude.session)}
            show(f"{title}, under Claude Code", timed(claude.run, home, PEER | timings), timings)
            codex = Codex(tmux, "%2")
            codex.run("selfid claim dev:carol")
            codex.hook(tool_use_id="bench")
            sandboxed = {"CODEX_SANDBOX": "1", "CODEX_TOOL_CALL_ID": "bench"}
            timings = {
                "whoami": selfid("whoami", target=crowded),
                "a repeated claim": selfid("claim dev:carol", target=crowded),
                "the hook": hook(home, "codex", codex.session, target=crowded),
                "whoami by a ticket": selfid("whoami", env=sandboxed, target=0.25),
            }
            show(f"{title}, under Codex", timed(codex.run, home, PEER | timings), timings)


def agents():
    """Real Codex and Claude Code, on a mock model."""
    if reason := obstacle():
        return print(f"\nthe real agents were not run: {reason}")
    for make_rig, installed in (CodexRig, False), (CodexRig, True), (ClaudeRig, True):
        with scratch_home("/var/tmp") as home, TmuxStage(home) as tmux, make_rig(tmux) as rig:
            if installed:
                home.selfid("install", rig.program)
            rig.start("%0")
            rig.start("%1")
            rig.run_each({"%0": "selfid claim dev:bob", "%1": "selfid claim dev:alice"})
            timings = {
                "whoami": selfid("whoami", target=0.45 if installed else None),
                "a repeated claim": selfid("claim dev:alice", target=0.5 if installed else None),
                "the hook": hook(home, rig.program, rig.session("%1"), target=0.5 if installed else None),
            }
            title = f"real {rig.program}, {'after' if installed else 'without'} selfid install"
            show(title, timed(lambda line, rig=rig: rig.run("%1", line), home, PEER | timings), timings)
            # The pause lets the turn end that the last message began, so that it takes no core from the next.
            target = {"claude": 0.7, "codex": 1.1}[rig.program]
            timings = {"send, until confirmed": selfid("send dev:bob hello", before="sleep 0.4", target=target)}
            peer = {"peer": PEER["peer"] | {"before": "sleep 0.4"}}
            show(f"to {title}", timed(in_pane(tmux, "%2"), home, peer | timings), timings)
    return None


def herdr():
    if not os.environ.get("SELFID_TEST_HERDR"):
        return print("\nherdr was not run: SELFID_TEST_HERDR names no binary")
    for panes in 3, 50:
        with world(panes) as tmux, HerdrStage(tmux.home) as stage:
            for _ in range(panes - len(stage.panes)):
                stage.add_pane()
            peer = {"peer": PEER["peer"] | {"env": {"TMUX": f"{tmux.server},{tmux.server_pid()},0", "TMUX_PANE": "%1"}}}
            timings = {"whoami": selfid("whoami", target=0.45), "a repeated claim": selfid("claim t:a", target=0.5)}
            show(
                f"real herdr, {panes} panes", timed(in_pane(stage, stage.panes[1]), tmux.home, peer | timings), timings
            )
    return None


def teams():
    """Twenty seats, and ten times as many. Half of them are Codex lookalikes, and the rest shells."""
    for seats in 20, 200:
        with world(seats + 1) as tmux:
            for number in range(seats):
                tmux.label(f"%{number}", f"{'codex' if number % 2 else 'shell'}:{number}")
                if number % 2:
                    Codex(tmux, f"%{number}").run(f"selfid claim codex:{number}")
            tmux.home.selfid("repair")
            spoil = "tmux " + " \\; ".join(f"set -p -t %{number} @selfid_label x" for number in range(seats))
            timings = {
                "status --json": selfid("status --json", target=0.7 if seats == 20 else None),
                "status": selfid("status", target=1.0 if seats == 20 else None),
                "where": selfid("where shell:0"),
                "repair of every label": selfid("repair", before=spoil),
            }
            show(f"{seats} seats", timed(in_pane(tmux, f"%{seats}"), tmux.home, PEER | timings), timings)
    with world(21) as tmux:
        for number in range(20):
            tmux.home.selfid("label", f"dev:{number}", "--pane", f"%{number}")
        timings = {"send to one": selfid("send dev:0 hello"), "send to all": selfid("send --team dev hello")}
        show("20 seats that are shells", timed(in_pane(tmux, "%20"), tmux.home, PEER | timings), timings)


def store():
    for rows in 1_000, 10_000:
        with world() as tmux:
            tmux.ask("%1", "selfid claim dev:alice")
            with closing(sqlite3.connect(tmux.home.path / ".local/state/selfid/store.db")) as database, database:
                database.row_factory = sqlite3.Row
                (row,) = map(dict, database.execute("SELECT * FROM placements"))
                others = [row | {"seat": f"t:{n}", "pane": f"%{n + 9}", "root_pid": 10**6 + n} for n in range(rows)]
                marks = ", ".join(f":{name}" for name in row)
                database.executemany(f"INSERT INTO placements VALUES ({marks})", others)
                database.executemany(f"INSERT INTO history VALUES ({marks}, 0, 'repair', 'gone')", others)
            timings = {"a repeated claim": selfid("claim dev:alice"), "where": selfid("where dev:alice")}
            show(f"{rows} placements and past ones", timed(in_pane(tmux, "%1"), tmux.home, PEER | timings), timings)


def hosts():
    print(f"\n20 hosts over ssh\n  {twenty_hosts.measure()}")


PARTS = {part.__name__: part for part in (commands, worlds, agents, herdr, teams, store, hosts)}
