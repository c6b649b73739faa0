"""The record that a seat is in a pane. It is apart from the store, so that it can be named without SQLite."""

from typing import Literal, NamedTuple

from selfid.model import PaneRef
from selfid.observed import ProcessId

# Why a placement ended. One that was released or forced does not come back when its session is resumed.
Ending = Literal["gone", "released", "forced", "replaced", "closed", "closed with its team", "failed"]
GONE = ("gone", "replaced")  # a replaced placement is a seat's last where the command of the next one failed
RESUMABLE = (*GONE, "closed", "closed with its team")


class Placement(NamedTuple):
    seat: str
    pane: PaneRef
    server: ProcessId
    root: ProcessId  # the pane's first process
    occupant: ProcessId  # the pane's agent, else its root
    pid_space: str  # the namespace in which those pids mean something
    program: str  # the occupant's
    agent: str | None
    session: str | None
    claimed: bool  # by the seat itself, not for it
    writer: str
    evidence: str
    written_at: float
    machine: str = ""  # empty in what format 1 recorded
    from_shell: bool = False  # the pane's shell held the seat first, so its next agent gets it too
    launch: str | None = None  # how its agent was started, as JSON


class Past(NamedTuple):
    placement: Placement
    ended_at: float
    ended_by: str
    cause: str
