"""Processes from a table such as `ps` prints, in place of the system's."""

import shlex

from selfid.config import Config
from selfid.observe.recognition import KnownProcesses
from selfid.observed import HIDDEN, ProcessId
from selfid.system.machine import boot
from selfid.system.processes import Process


class ListedProcess(Process):
    """A line is `PID PARENT LEADER TTY TRAITS COMMAND`, where the command may begin with variables.

    The traits are `-`, or some of these, joined by commas: front (in the foreground job), listens, client=PID,
    relays (its tty passes an inner one through), name=NAME (where that is not the program's), and hides=FACT.
    """

    cwd, executable, is_mine, stopped, created = "/", HIDDEN, True, False, 0.0
    listens = client_pids = None
    open_files = ()

    def __init__(self, line):
        pid, parent, leader, tty, traits, *words = shlex.split(line)
        traits = [trait.partition("=")[::2] for trait in traits.split(",")]
        self.pid, self.parent, self.leader = int(pid), int(parent), int(leader)
        self.id = ProcessId(self.pid, self.pid, boot())
        self.tty = None if tty == "?" else f"/dev/{tty}"
        self.env = {"HOME": "/nonexistent"}
        while "=" in words[0]:
            self.env.update([words.pop(0).split("=", 1)])
        self.argv = words
        self.name = dict(traits).get("name") or words[0].rpartition("/")[2].lstrip("-")[:15]
        self.in_foreground, self.listens, self._relays = (
            each in dict(traits) for each in ("front", "listens", "relays")
        )
        self.ports = {4096} if self.listens else set()
        self.client_pids = {int(value) for trait, value in traits if trait == "client"}
        for fact in (value for trait, value in traits if trait == "hides"):
            setattr(self, "_relays" if fact == "relays" else fact, HIDDEN)

    def relays(self, inner_tty):
        return self._relays


class ListedProcesses(KnownProcesses):
    def __init__(self, table, **settings):
        super().__init__(Config(**settings))
        self.listed = {each.pid: each for each in map(ListedProcess, filter(str.strip, table.splitlines()))}

    def get(self, pid):
        return self.listed.get(pid)

    def led_by(self, leader):
        return [process for process in self.listed.values() if process.leader == leader]

    def ancestry_of_last(self):
        return self.ancestry(self.listed[max(self.listed)])
