"""Facts about processes. One that the system does not tell is HIDDEN.

No answer can do without a process's tty or the list of processes, so where those are hidden Unseen is raised.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

import psutil

from selfid.errors import Unseen
from selfid.model import Env
from selfid.observed import HIDDEN, Hidden, ProcessId
from selfid.system import sockets, ttys
from selfid.system.handles import NOT_TOLD, Handle, start_time_offset, told
from selfid.system.machine import boot
from selfid.system.programs import program_name, split_command


class Process:
    """One live process. What every caller needs is read at once, the rest on first use."""

    def __init__(self, pid: int, offset: float, jobs: ttys.Jobs) -> None:
        self.pid = pid
        self._jobs = jobs
        self.handle = Handle(pid)
        with self.handle.oneshot():
            self.name = self.handle.name()
            self.parent = self.handle.ppid()
            self.created = self.handle.create_time()
            status = self.handle.status()
        if status == psutil.STATUS_ZOMBIE:
            raise psutil.ZombieProcess(pid)
        self.stopped = status == psutil.STATUS_STOPPED
        self.id = ProcessId(pid, round((self.created - offset) * 100), boot())
        leader = told(lambda: os.getsid(pid))
        self.leader = 0 if leader is HIDDEN else leader  # of its Unix session

    def __repr__(self) -> str:
        return f"{self.name}[{self.pid}]"

    @cached_property
    def argv(self) -> list[str] | Hidden:
        return told(self.handle.cmdline) or HIDDEN

    @cached_property
    def _command(self) -> tuple[str, list[str] | Hidden]:
        return (program_name(self.name), HIDDEN) if self.argv is HIDDEN else split_command(self.argv)

    @property
    def program(self) -> str:
        """The program's name; for an interpreter, the script's."""
        return self._command[0]

    @property
    def arguments(self) -> list[str] | Hidden:
        """The words after `program`."""
        return self._command[1]

    @cached_property
    def env(self) -> Env | Hidden:
        # macOS gives an empty environment, and no error, for the programs that Apple ships.
        return os.environ if self.pid == os.getpid() else told(self.handle.environ) or HIDDEN

    @property
    def env_hints(self) -> Env:
        """Its variables, or none if they are hidden: for suggesting where to look, never for proving an absence."""
        return {} if self.env is HIDDEN else self.env

    @cached_property
    def tty(self) -> str | None:
        tty = self._jobs.tty_of(self.handle)
        if tty is HIDDEN:
            raise Unseen(f"the tty of {self.name} (pid {self.pid}) is hidden; run this outside any sandbox")
        return tty

    @property
    def cwd(self) -> str | Hidden:
        return told(self.handle.cwd) or HIDDEN

    @property
    def executable(self) -> str | Hidden:
        return told(self.handle.exe) or HIDDEN

    @property
    def image(self) -> str | Hidden:
        """A path that runs the very file that it runs; on Linux, even once an upgrade has replaced that file."""
        link = f"/proc/{self.pid}/exe"
        return link if os.path.exists(link) else self.executable

    @cached_property
    def open_files(self) -> list[str] | Hidden:
        return told(lambda: [file.path for file in self.handle.open_files()])

    @property
    def is_mine(self) -> bool:
        return told(lambda: self.handle.uids().real) == os.getuid()

    @property
    def may_share_my_home(self) -> bool:
        if self.env is HIDDEN:
            return self._is_still_running_its_program
        return self.env.get("HOME") == os.environ.get("HOME")

    @property
    def _is_still_running_its_program(self) -> bool:
        """A process shows no variables during an exec or its exit, though it hides none."""
        try:
            return self.handle.cmdline() == self.argv
        except psutil.NoSuchProcess:
            return False
        except NOT_TOLD:
            return True

    def absolute(self, path: str) -> str | Hidden:
        """A path that this process gave, which may be relative to its working directory."""
        folder = "/" if os.path.isabs(path) else self.cwd
        return HIDDEN if folder is HIDDEN else os.path.join(folder, path)

    @cached_property
    def socket_paths(self) -> list[str] | Hidden:
        """The Unix sockets that it has bound."""
        return told(lambda: sockets.bound_paths(self.handle))

    @cached_property
    def ports(self) -> set[int] | Hidden:
        """The TCP ports that it listens on."""
        return told(lambda: sockets.listening_ports(self.handle))

    @property
    def listens(self) -> bool | Hidden:
        if self.socket_paths is HIDDEN or self.ports is HIDDEN:
            return HIDDEN
        return bool(self.socket_paths or self.ports)

    @property
    def client_pids(self) -> set[int] | Hidden:
        """Who is connected to its sockets."""
        if self.socket_paths is HIDDEN or self.ports is HIDDEN:
            return HIDDEN
        return sockets.client_pids(self.handle, self.socket_paths, self.ports)

    @cached_property
    def in_foreground(self) -> bool | Hidden:
        """Whether it belongs to its tty's foreground job."""
        return self._jobs.in_foreground(self.pid) if self.tty else False

    def relays(self, inner_tty: str) -> bool | Hidden:
        """Whether its own tty is set up to pass the inner one through."""
        from selfid.system.display import mirrors  # it imports termios

        return mirrors(self.tty, inner_tty) if self.tty else False


class ProcessTable:
    """The processes of one moment, each read at most once."""

    def __init__(self, sandbox_cure: str = "run it outside") -> None:
        self._sandbox_cure = sandbox_cure
        self._offset = start_time_offset()
        self._jobs = ttys.Jobs()
        self._known: dict[int, Process | None] = {}
        self._hidden: set[int] = set()

    def get(self, pid: int | None) -> Process | None:
        if pid is None or not 0 < pid < 2**31:
            return None
        return self._known[pid] if pid in self._known else self._known.setdefault(pid, self._read(pid))

    def _read(self, pid: int) -> Process | None:
        try:
            return Process(pid, self._offset, self._jobs)
        except psutil.NoSuchProcess:
            return None
        except NOT_TOLD:
            self._hidden.add(pid)
            return None

    @property
    def this(self) -> Process | None:
        """None where /proc is another namespace's, in which our pid names a stranger."""
        is_ours = not psutil.LINUX or os.path.realpath("/proc/self") == f"/proc/{os.getpid()}"
        return self.get(os.getpid()) if is_ours else None

    def has_ended(self, identity: ProcessId) -> bool:
        """Whether it is proven to have ended. A process that is only hidden is not."""
        if identity.boot != boot():
            return True
        process = self.get(identity.pid)
        return process.id != identity if process else identity.pid not in self._hidden

    def parent_of(self, child: Process) -> Process | None:
        parent = self.get(child.parent)
        return parent if parent and parent.id.started <= child.id.started else None

    def ancestors(self, process: Process) -> Iterator[Process]:
        while parent := self.parent_of(process):
            yield (process := parent)

    def variables_under(self, root: Process) -> Env | Hidden:
        """A pane's variables: its root's or, where those are hidden, a descendant's, which could have been changed."""
        if root.env is not HIDDEN:
            return root.env
        line = [self.this, *self.ancestors(self.this)] if self.this else []
        below = line[: line.index(root)][::-1] if root in line else self.led_by(root.pid)
        return next((process.env for process in below if process.env is not HIDDEN), HIDDEN)

    def pane_hint(self, root: Process, variable: str) -> str:
        """A guess at the id of a root's pane, or nothing. It saves asking about every pane."""
        with suppress(Unseen):
            if (variables := self.variables_under(root)) is not HIDDEN:
                return variables.get(variable, "")
        return ""

    @cached_property
    def _pids_by_leader(self) -> dict[int, list[int]]:
        if (everyone := told(psutil.pids)) is HIDDEN:
            raise Unseen(f"this command runs in a sandbox that hides other processes; {self._sandbox_cure}")
        # getsid is a hundred times cheaper than reading each process.
        pids: dict[int, list[int]] = {}
        for pid in everyone:
            try:
                pids.setdefault(os.getsid(pid), []).append(pid)
            except OSError:
                continue
        return pids

    @cached_property
    def _leaders_by_parent(self) -> dict[int, list[Process]]:
        leaders: dict[int, list[Process]] = {}
        for leader in self.leaders():
            leaders.setdefault(leader.parent, []).append(leader)
        return leaders

    def leaders(self) -> list[Process]:
        """The leader of every Unix session. Each pane's root process is one."""
        return [process for pid in self._pids_by_leader if (process := self.get(pid))]

    def leaders_under(self, parent: int) -> list[Process]:
        return self._leaders_by_parent.get(parent, [])

    def led_by(self, leader: int) -> list[Process]:
        """The members of a Unix session."""
        return [process for pid in self._pids_by_leader.get(leader, ()) if (process := self.get(pid))]

    def find(self, wanted: Callable[[Process], object]) -> list[Process]:
        """This user's processes that `wanted` accepts. It reads every process, so it is slow."""
        everyone = (process for leader in self._pids_by_leader for process in self.led_by(leader))
        return [process for process in everyone if wanted(process) and process.is_mine]
