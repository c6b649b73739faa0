"""Times selfid beside libtmux. Run it as `make bench`, or `make bench ONLY="seats codex"` for some parts."""

import os
import sqlite3
import sys
from contextlib import closing

from bench.scenes import FLOOR, HERE, INSTALLED, PEER, figures, hook, in_pane, scratch_home, selfid, timed, world
from tests.agents.rigs.codex import CodexRig
from tests.agents.rigs.isolation import obstacle
from tests.stages.cast import Claude, Codex
from tests.stages.herdr import HerdrStage
from tests.stages.tmux import TmuxStage

WORLDS = {
    "3 panes": {},
    "50 panes": {"panes": 50},
    "500 panes": {"panes": 500},
    "10 servers": {"servers": 10},
    "2,000 processes": {"processes": 2000},
}


def show(title, timings):
    print(f"\n{title}")
    for name, (milliseconds, megabytes, share) in timings.items():
        beside_peer = f"{share:5.2f} of the peer" if share else ""
        memory = f"{megabytes:4.0f} MB" if megabytes else ""
        print(f"  {name:28}{milliseconds:7.1f} ms  {beside_peer}  {memory}", flush=True)


def seats():
    for title, shape in WORLDS.items():
        with world(**shape) as tmux:
            home, shell = tmux.home, tmux.home.selfid("init", "--dir").out
            Claude(tmux, "%0").run("selfid claim dev:bob")
            commands = {
                "whoami": selfid("whoami"),
                "whoami SEAT --json": selfid("whoami", "dev:alice", "--json"),
                "shell function": {"argv": ["sh", "-c", f". {shell}/selfid.sh; selfid_whoami"]},
                "repeated claim": selfid("claim", "dev:alice"),
                "send.sh": {"argv": [f"{shell}/send.sh", "dev", "alice", "bob", "hello"]},
            }
            show(f"{title}: from a shell", timed(in_pane(tmux, "%1"), home, PEER | FLOOR | commands))
            show(f"{title}: the library, warm", figures(in_pane(tmux, "%1")(f"{INSTALLED}/python {HERE}/warm.py")))
            claude = Claude(tmux, "%1")
            commands = {"whoami": selfid("whoami"), "hook": hook(home, "claude", claude.session)}
            show(f"{title}: under Claude Code (lookalike)", timed(claude.run, home, PEER | commands))
            codex = Codex(tmux, "%2")
            codex.run("selfid claim dev:carol")
            codex.hook(tool_use_id="bench")
            commands = {
                "whoami by title": selfid("whoami"),
                "repeated claim": selfid("claim", "dev:carol"),
                "hook": hook(home, "codex", codex.session),
                "whoami by ticket": selfid("whoami", env={"CODEX_SANDBOX": "1", "CODEX_TOOL_CALL_ID": "bench"}),
            }
            show(f"{title}: under Codex (lookalike)", timed(codex.run, home, PEER | commands))


def config():
    with world() as tmux:
        tmux.home.configure("sender: [/bin/true]")
        commands = {"whoami": selfid("whoami"), "send": selfid("send", "dev", "alice", "bob", "hello")}
        show("3 panes, with a config file", timed(in_pane(tmux, "%1"), tmux.home, PEER | commands))


def codex():
    if reason := obstacle():
        return print(f"\nreal Codex was not run: {reason}")
    for title, installed in {"asking its daemon": False, "after selfid install": True}.items():
        with scratch_home("/var/tmp") as home, TmuxStage(home) as tmux, CodexRig(tmux) as rig:
            if installed:
                home.selfid("install", "codex")
            rig.start_all()
            session = {pane: rig.session(pane) for pane in tmux.panes}["%1"]
            commands = {"whoami": selfid("whoami"), "hook": hook(home, "codex", session)}
            commands["peer"] = {"argv": [f"{INSTALLED}/python", *PEER["peer"]["argv"][1:]]}
            show(f"real Codex, {title}", timed(lambda line: rig.run("%1", line), home, commands))
    return None


def herdr():
    if not os.environ.get("SELFID_TEST_HERDR"):
        return print("\nherdr was not run: SELFID_TEST_HERDR names no binary")
    for panes in 3, 50:
        with world(panes) as tmux, HerdrStage(tmux.home) as stage:
            for _ in range(panes - len(stage.panes)):
                stage.add_pane()
            peer = {"peer": PEER["peer"] | {"env": {"TMUX": f"{tmux.server},{tmux.server_pid()},0", "TMUX_PANE": "%1"}}}
            commands = {"whoami": selfid("whoami"), "repeated claim": selfid("claim", "dev:alice")}
            show(f"herdr, {panes} panes", timed(in_pane(stage, stage.panes[1]), tmux.home, peer | commands))
    return None


def operators():
    for panes, seat_count in (20, 10), (200, 100):
        with world(panes) as tmux:
            for number in range(seat_count):
                tmux.label(f"%{number}", f"team:{number}")
                agent = Codex(tmux, f"%{number}")
                tmux.tmux("set", "-p", "-t", agent.pane, "@selfid_session", agent.session)
            tmux.home.selfid("repair")
            spoil = " \\; ".join(f"set -p -t %{number} @selfid_label x" for number in range(seat_count))
            commands = {
                "status": selfid("status"),
                "spoil each label, repair": {"argv": ["sh", "-c", f"tmux {spoil} && selfid repair"]},
            }
            timings = timed(in_pane(tmux, f"%{panes - 1}"), tmux.home, commands)
            show(f"{panes} panes, {seat_count} Codex seats (lookalikes)", timings)


def store():
    for rows in 1_000, 10_000:
        with world() as tmux:
            tmux.ask("%1", "selfid claim dev:alice")
            with closing(sqlite3.connect(tmux.home.path / ".local/state/selfid/store.db")) as database, database:
                (row,) = database.execute("SELECT * FROM placements")
                others = [(f"t:{n}", *row[1:3], f"%{n + 9}", *row[4:7], 10**6 + n, *row[8:]) for n in range(rows)]
                marks = ", ".join("?" * len(row))
                database.executemany(f"INSERT INTO placements VALUES ({marks})", others)
                database.executemany(f"INSERT INTO history VALUES ({marks}, 0, 'repair', 'gone')", others)
            commands = {"repeated claim": selfid("claim", "dev:alice"), "where": selfid("where", "dev:alice")}
            show(f"{rows} placements and past ones", timed(in_pane(tmux, "%1"), tmux.home, PEER | commands))


def hosts():
    from bench.hosts import measure

    print(f"\n20 hosts over ssh\n  {measure()}")


PARTS = {part.__name__: part for part in (seats, config, codex, herdr, operators, store, hosts)}

for name in sys.argv[1:] or PARTS:
    PARTS[name]()
