"""Random process tables and records, through the walk and the routes: never the wrong pane."""

import random
from collections import Counter

from selfid.decision.facts import Facts, Nominee, Trace
from selfid.decision.routes import decide
from selfid.model import PaneRef
from selfid.observed import ProcessId
from selfid.system.machine import boot
from tests.unit.process_tables import ListedProcesses

SEAT = "dev:alice"
PANES = {root: PaneRef("tmux", "/run/example.sock", f"%{root}") for root in (11, 12, 13)}
SERVERS = ["tmux", ".tmux-wrapped", "tmux-3.5a"]
SHELLS = ["sh job", "bash -c job", "timeout 5 job", "sudo job"]
WORKERS = ["python3 /venv/bin/rq worker", "node worker.js", "bundle exec sidekiq", "xargs -a fifo sh", "make"]
SHIMS = ["volta-shim", "mise x", "npm exec"]
CODEX = ["codex", "codex-raw", ".codex-wrapped", "codex-0.177.4", "node /lib/codex.js", "sh /pnpm/codex"]
CLAUDE = ["claude", ".claude-unwrapped", "/u/claude/versions/2.1.358", "sh /pnpm/claude"]


class World:
    """The caller works for the seat, whose pane is `truth`. Its command may be run from any pane."""

    def __init__(self, chance):
        self.chance = chance
        self.lines = ["1 0 1 ? - init", f"10 1 10 ? - {chance.choice(SERVERS)}"]
        self.lines += [f"{root} 10 {root} pts/{root} - bash" for root in PANES]
        self.kind = chance.choice(["shell", "agent", "worker", "worker", "daemon"])
        own_root = chance.choice([*PANES])
        self.truth = PANES[own_root]
        self.root = chance.choice([*PANES]) if self.kind in ("worker", "daemon") else own_root
        self.last, self.leader = self.root, self.root
        self._start(*chance.sample(SHELLS, chance.randrange(2)))
        if self.kind != "shell" and (self.kind != "worker" or chance.random() < 0.3):
            self._start_agent()
        if self.kind == "worker":
            self._start(chance.choice(WORKERS))
        elif self.kind == "daemon":
            self._start(f"{chance.choice(CODEX)} app-server")
        self._start(*chance.sample(SHELLS, chance.randrange(3)), "selfid")

    def _start_agent(self):
        names = self.chance.choice([CODEX, CLAUDE])
        for _ in range(self.chance.randrange(3)):
            self._start(self.chance.choice(names), *self.chance.sample(SHIMS, self.chance.randrange(2)))
        self._start(self.chance.choice(names))
        self.leader = None  # its commands start a session with no tty

    def _start(self, *commands):
        for command in commands:
            pid = len(self.lines) + 20
            self.leader = self.leader or pid
            place = f"pts/{self.root} front" if self.leader == self.root else "? -"
            self.lines.append(f"{pid} {self.last} {self.leader} {place} {command}")
            self.last = pid

    def recorded_root(self):
        """The seat's own record, or one from before a restart, whose pid may be any pane's by now."""
        own = next(root for root, pane in PANES.items() if pane == self.truth)
        stale = self.chance.choice([*PANES])
        earlier = [ProcessId(stale, stale, "an earlier boot"), ProcessId(stale, stale - 5, boot())]
        return self.chance.choice([ProcessId(own, own, boot()), *earlier])


def test_no_worker_wrapper_or_restart_gives_the_wrong_pane():
    chance, outcomes = random.Random(7), Counter()
    for _ in range(4000):
        world = World(chance)
        tree = ListedProcesses("\n".join(world.lines))
        ancestry, recorded = tree.ancestry_of_last(), world.recorded_root()
        if ancestry.end == "terminal":
            through = ancestry.through and ancestry.through.program
            trace = Trace("pane", "ancestry", "", PANES[ancestry.chain[-2].pid], through=through)
        else:
            trace = Trace(ancestry.end, ancestry.reason, ancestry.detail, daemon_agent=ancestry.by)
        placed = None if tree.has_ended(recorded) else Nominee(PANES[recorded.pid], "codex", SEAT)
        labelled = (Nominee(world.truth, "codex"),) if placed is None or chance.random() < 0.5 else ()

        answer = decide(Facts(trace, SEAT, guest=ancestry.is_guest, labelled=labelled, placed=placed))

        assert answer.pane in (None, world.truth), world.lines
        if world.kind != "worker" or PANES[world.root] == world.truth:
            assert (answer.pane, answer.owner) == (world.truth, True), world.lines
        outcomes[world.kind, answer.status] += 1
    assert min(outcomes.values()) > 300 and len(outcomes) == 5
