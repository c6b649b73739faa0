"""Seats that act at random, and know what every answer must be. Each has a thread here and a worker there."""

import json
import random
import select
import shlex
import socket
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from tests.stages.base import SHELL

PATIENCE_SECONDS = 180
# What a call may end in when its pane is being killed under it.
UPSETS = {"pane_changed", "pane_unseen", "label_not_written", "label_not_cleared", "unreachable", "not_in_a_pane"}


class Ledger:
    """Who was told that a seat is theirs, and has neither begun to release it nor lost their pane."""

    def __init__(self):
        self.lock = threading.Lock()
        self.holders = {}
        self.counts = Counter()
        self.seconds = defaultdict(list)

    def count(self, what):
        with self.lock:
            self.counts[what] += 1

    def grant(self, seat, member):
        with self.lock:
            assert self.holders.setdefault(seat, member) is member, f"{seat} is in two panes"
            assert [*self.holders.values()].count(member) == 1, f"{member.pane} has two seats"

    def revoke(self, member):
        with self.lock:
            self.holders = {seat: holder for seat, holder in self.holders.items() if holder is not member}

    def seat_of(self, member):
        with self.lock:
            return next((seat for seat, holder in self.holders.items() if holder is member), None)


class Member:
    def __init__(self, tmux, ledger, seat, seed):
        self.tmux, self.ledger, self.seat = tmux, ledger, seat
        self.random = random.Random(f"{seed} {seat}")
        address = str(tmux.home.path / f"{seat}.door")
        self.worker = [sys.executable, str(Path(__file__).with_name("worker.py")), address]
        self.door = socket.socket(socket.AF_UNIX)
        self.door.bind(address)
        self.door.listen()
        self.door.settimeout(PATIENCE_SECONDS)
        self.line = None

    def close(self):
        for each in filter(None, (self.line, self.door)):
            each.close()

    def greet_worker(self):
        if self.line:
            self.line.close()
        self.line, _ = self.door.accept()
        self.line.settimeout(PATIENCE_SECONDS)

    def open_pane(self, argv):
        self.pane = self.tmux.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", *argv)

    def send(self, *call):
        self.ledger.count("operations")
        self.line.sendall(json.dumps(call).encode() + b"\n")

    def receive(self):
        """None where the worker has died."""
        with suppress(ConnectionResetError), self.line.makefile() as replies:
            reply = replies.readline()
            return json.loads(reply) if reply.endswith("\n") else None
        return None

    def call(self, name, *arguments, may_end_in=()):
        started = time.monotonic()
        self.send(name, *arguments)
        reply = self.receive()
        self.ledger.seconds[name].append(time.monotonic() - started)
        assert reply, f"the worker of {self.seat} died in {name}"
        if "value" not in reply:
            assert reply["reason"] in may_end_in, f"{name}{arguments} in {self.pane}: {reply['message']}"
            self.ledger.count(reply["reason"])
        return reply.get("value")

    def assert_is_here(self, answer):
        assert answer["pane"] and answer["pane"]["ref"] == self.tmux.ref(self.pane), (self.seat, self.pane, answer)

    def act(self):
        actions = {self.claim: 40, self.release: 22, self.look: 20, self.repair: 10, self.move: 4, self.lose_pane: 4}
        self.random.choices([*actions], [*actions.values()])[0]()

    def repair(self):
        self.call("repair")

    def move(self):
        self.ledger.count("panes moved")
        other = self.random.choice(self.tmux.live_panes())
        moves = (["swap-pane", "-t", other], ["join-pane", "-t", other], ["break-pane"])
        self.tmux.tmux(*self.random.choice(moves), "-d", "-s", self.pane, check=False)  # the other may have closed

    def lose_pane(self):
        """Kill or respawn the pane in the middle of a call."""
        old_pane = self.pane
        self.ledger.revoke(self)
        self.send(*self.random.choice([("claim", self.seat), ("claim", self.seat), self.releasing(), ("repair",)]))
        select.select([self.line], [], [], self.random.expovariate(50))  # so that the blow falls at any step
        if self.random.random() < 0.5:
            self.ledger.count("panes respawned")
            self.tmux.tmux("respawn-pane", "-k", "-t", self.pane)
        else:
            self.ledger.count("panes killed")
            self.tmux.close(self.pane)
            self.open_pane(self.root)
        reply = self.receive() or {"value": None}
        assert "value" in reply or reply["reason"] in {"conflict", *UPSETS}, reply["message"]
        if isinstance(answer := reply.get("value"), dict) and answer.get("pane"):
            assert answer["pane"]["id"] == old_pane, (self.seat, old_pane, answer)
        self.recover()


class Resident(Member):
    """Its worker is its pane's root process. It often wants a seat that others want too."""

    def start(self, coveted):
        self.root, self.coveted = self.worker, coveted
        self.open_pane(self.root)
        self.greet_worker()

    def recover(self):
        self.greet_worker()

    def releasing(self):
        return ("release",)

    def claim(self):
        seat = self.random.choice([self.seat, self.random.choice(self.coveted)])
        may_end_in = [] if seat == self.ledger.seat_of(self) else ["conflict"]
        answer = self.call("claim", seat, may_end_in=may_end_in)
        if answer and may_end_in and answer["reason"] == "seat_elsewhere":  # a killed claim has left its label
            self.ledger.count("refused for a stray label")
        elif answer:
            self.assert_is_here(answer)
            self.ledger.grant(seat, self)

    def release(self):
        self.ledger.revoke(self)
        self.call("release")

    def look(self):
        seat = self.ledger.seat_of(self)
        answer = self.call("where", seat) if seat and self.random.random() < 0.5 else self.call("whoami")
        self.assert_is_here(answer)
        assert seat in (None, answer["seat"])


class Commuter(Member):
    """Its worker runs under a shared daemon that leaks another pane, so a label is all that it has."""

    root = SHELL

    def start(self, daemon):
        self.open_pane(self.root)
        self.client = subprocess.Popen(shlex.split(daemon.format(shlex.join(self.worker))), env=self.tmux.home.env)
        self.greet_worker()

    def close(self):
        super().close()
        self.client.wait(PATIENCE_SECONDS)

    def recover(self):
        self.look()

    def releasing(self):
        return ("release", self.seat)

    def claim(self):
        if self.ledger.seat_of(self):
            self.assert_is_here(self.call("claim", self.seat))
        elif self.random.random() < 0.3:
            self.assert_is_refused(self.call("claim", self.seat))
        else:
            self.assert_is_here(self.call("label", self.seat, self.tmux.ref(self.pane)))
            self.ledger.grant(self.seat, self)

    def release(self):
        self.ledger.revoke(self)
        self.call("release", self.seat)

    def look(self):
        check = self.assert_is_here if self.ledger.seat_of(self) else self.assert_is_refused
        check(self.call(self.random.choice(["whoami", "where"]), self.seat))

    def assert_is_refused(self, answer):
        assert answer["pane"] is None, (self.seat, self.pane, answer)
        self.ledger.count("refused under the daemon")
