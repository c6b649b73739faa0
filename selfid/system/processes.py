"""Facts about processes. This package is the only user of psutil.

A fact that the system hides (macOS does, for other users' processes) comes back empty; nothing raises.
"""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

import psutil

from selfid.decision.facts import ProcessId
from selfid.model import Env

T = TypeVar("T")

SHELLS = frozenset({"sh", "ash", "bash", "dash", "fish", "ksh", "zsh"})
_INTERPRETERS = ("node", "bun", "python", "Python")


def _or_else(default: T, read: Callable[[], T]) -> T:
    try:
        return read()
    except (psutil.Error, OSError, RuntimeError):  # the last, for a line of /proc that psutil cannot parse
        return default


def _program_name(path: str) -> str:
    # A login shell has a leading dash, and a rewritten argv has further words in its first element.
    word = os.path.basename(path).partition(" ")[0]
    return word.lstrip("-").rstrip(":").removesuffix(".exe").removesuffix(".js")


class Process:
    """One live process. What every caller needs is read at once, the rest on first use."""

    def __init__(self, pid: int, epoch: float) -> None:
        self.pid = pid
        self.handle = psutil.Process(pid)
        with self.handle.oneshot():
            self.name = self.handle.name()
            self.parent = self.handle.ppid()
            self.created = self.handle.create_time()
            status = self.handle.status()
        if status == psutil.STATUS_ZOMBIE:
            raise psutil.ZombieProcess(pid)
        self.stopped = status == psutil.STATUS_STOPPED
        self.id = ProcessId(pid, round((self.created - epoch) * 100))
        self.leader = _or_else(0, lambda: os.getsid(pid))

    @cached_property
    def argv(self) -> list[str]:
        return _or_else([], self.handle.cmdline)

    @cached_property
    def command(self) -> tuple[str, list[str]]:
        """The program and its arguments; for an interpreter, the script and its arguments."""
        program, arguments = _program_name(self.argv[0] if self.argv else self.name), self.argv[1:]
        if program in SHELLS or program.startswith(_INTERPRETERS):
            for at, word in enumerate(arguments):
                if not word.startswith("-"):
                    return _program_name(word), arguments[at + 1 :]
                if word[1:2] != "-" and word[-1] in "cem":  # inline code or a module follows, not a script
                    break
        return program, arguments

    @property
    def program(self) -> str:
        return self.command[0]

    @cached_property
    def env(self) -> Env:
        return os.environ if self.pid == os.getpid() else _or_else({}, self.handle.environ)

    @cached_property
    def tty(self) -> str | None:
        return _or_else(None, self.handle.terminal)

    @property
    def cwd(self) -> str:
        return _or_else("", self.handle.cwd)

    @property
    def executable(self) -> str:
        return _or_else("", self.handle.exe)

    @property
    def is_mine(self) -> bool:
        return _or_else(False, lambda: self.handle.uids().real == os.getuid())

    @cached_property
    def _bound(self) -> list[str] | None:
        return _or_else(None, self._read_bound)

    def _read_bound(self) -> list[str]:
        sockets = self.handle.net_connections("unix")
        paths = [str(socket.laddr) for socket in sockets if socket.laddr]
        if psutil.LINUX and (unnamed := [socket.fd for socket in sockets if not socket.laddr]):
            from selfid.system.sockets import paths_with_spaces

            paths += paths_with_spaces(self.pid, unnamed)
        return list(dict.fromkeys(paths))

    @property
    def socket_paths(self) -> list[str]:
        """The Unix sockets that it has bound."""
        return self._bound or []

    @cached_property
    def ports(self) -> set[int]:
        """The TCP ports that it listens on."""
        connections = _or_else(None, lambda: self.handle.net_connections("tcp")) or ()
        return {c.laddr.port for c in connections if c.status == psutil.CONN_LISTEN}

    @property
    def listens(self) -> bool | None:
        """None where its sockets are hidden."""
        return None if self._bound is None else bool(self.socket_paths or self.ports)

    @property
    def client_pids(self) -> set[int] | None:
        """Who is connected to its sockets; None where somebody is, but the system does not say who."""
        from selfid.system.sockets import client_pids

        return client_pids(self.socket_paths, self.ports)

    @cached_property
    def in_foreground(self) -> bool | None:
        """Whether it belongs to its tty's foreground job; None where that cannot be read."""
        from selfid.system.ttys import in_foreground

        return in_foreground(self.pid) if self.tty else False

    def relays(self, inner_tty: str) -> bool | None:
        """Whether its own tty is set up to pass the inner one through; None where that cannot be read."""
        from selfid.system.ttys import mirrors

        return mirrors(self.tty, inner_tty) if self.tty else False


class ProcessTable:
    """The processes of one moment, each read at most once."""

    def __init__(self) -> None:
        # Linux counts start times from boot, so only that difference survives a step of the clock.
        self._epoch = psutil.boot_time() if psutil.LINUX else 0.0
        self._known: dict[int, Process | None] = {}
        self._hidden: set[int] = set()
        # psutil would otherwise never see a PTY that was opened after its first look.
        psutil._psposix.get_terminal_map.cache_clear()  # type: ignore[attr-defined]

    def get(self, pid: int | None) -> Process | None:
        if pid is None or not 0 < pid < 2**31:
            return None
        return self._known[pid] if pid in self._known else self._known.setdefault(pid, self._read(pid))

    def _read(self, pid: int) -> Process | None:
        try:
            return Process(pid, self._epoch)
        except psutil.NoSuchProcess:
            return None
        except (psutil.Error, OSError):
            self._hidden.add(pid)
            return None

    @property
    def this(self) -> Process | None:
        """None where /proc is another namespace's, in which our pid names a stranger."""
        is_ours = not psutil.LINUX or os.path.realpath("/proc/self") == f"/proc/{os.getpid()}"
        return self.get(os.getpid()) if is_ours else None

    def has_ended(self, identity: ProcessId) -> bool:
        """Proven so: a process that is only hidden has not."""
        process = self.get(identity.pid)
        return process.id != identity if process else identity.pid not in self._hidden

    def parent_of(self, child: Process) -> Process | None:
        parent = self.get(child.parent)
        return parent if parent and parent.id.started <= child.id.started else None

    def ancestors(self, process: Process) -> Iterator[Process]:
        while parent := self.parent_of(process):
            yield (process := parent)

    @cached_property
    def _sessions(self) -> dict[int, list[int]]:
        # getsid is a hundred times cheaper than reading each process.
        sessions: dict[int, list[int]] = {}
        for pid in psutil.pids():
            try:
                sessions.setdefault(os.getsid(pid), []).append(pid)
            except OSError:
                continue
        return sessions

    @cached_property
    def _leaders_by_parent(self) -> dict[int, list[Process]]:
        leaders: dict[int, list[Process]] = {}
        for leader in self.leaders():
            leaders.setdefault(leader.parent, []).append(leader)
        return leaders

    def leaders(self) -> list[Process]:
        """Every session leader; each pane's root process is one."""
        return [process for pid in self._sessions if (process := self.get(pid))]

    def leaders_under(self, parent: int) -> list[Process]:
        return self._leaders_by_parent.get(parent, [])

    def session(self, leader: int) -> list[Process]:
        return [process for pid in self._sessions.get(leader, ()) if (process := self.get(pid))]

    def find(self, wanted: Callable[[Process], object]) -> list[Process]:
        """This user's processes that `wanted` accepts. It reads every process, so no seat's command does it."""
        everyone = (process for leader in self._sessions for process in self.session(leader))
        return [process for process in everyone if wanted(process) and process.is_mine]
