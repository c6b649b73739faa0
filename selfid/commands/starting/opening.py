"""Chooses the place of a seat's new pane on a server, and opens it there."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from selfid.commands.starting.destination import Destination
from selfid.commands.starting.variables import for_a_new_server
from selfid.decision.layout import MIN_COLUMNS, MIN_ROWS, choose_split, is_usable
from selfid.errors import TerminalError, Unsupported
from selfid.names import team_of
from selfid.observe.liveness import liveness
from selfid.observe.snapshot import Snapshot
from selfid.observed import Direction, Pane, Tile

Wish = Direction | Literal["window"] | None

NO_ROOM = f"it has a window of its own, since no pane could be split into two of {MIN_COLUMNS}x{MIN_ROWS}"


class Opening:
    """One new pane. `notes` tells the user what did not go as asked, and how to reach it."""

    def __init__(self, seat: str, destination: Destination, wish: Wish, snapshot: Snapshot) -> None:
        self.notes: list[str] = []
        self._seat = seat
        self._destination = destination
        self._wish = wish
        self._has_split = False
        self._terminal = snapshot.panes.terminal(destination.server)
        self._panes = {pane.ref.id: pane for pane in snapshot.panes.listing(destination.server).panes}
        self._team = _panes_of_team(team_of(seat), destination, snapshot)
        anchors = [*([destination.caller.id] if destination.caller else []), *reversed(self._team), *self._panes]
        self._beside = next((self._panes[each] for each in anchors if each in self._panes), None)
        self._tiles = self._terminal.tiles(self._beside) if self._beside else []

    def open(self, argv: Sequence[str]) -> str | None:
        """Returns the pane's id, where the terminal tells."""
        if self._beside is None:
            return self._terminal.open_first_pane(argv, team_of(self._seat), self._seat, for_a_new_server())
        if self._wish == "window":
            return self._terminal.open_window(self._beside, argv, self._seat)
        if not self._tiles:
            return self._open_unmeasured(self._beside, argv, self._wish)
        caller = self._destination.caller
        if split := choose_split(
            self._tiles, caller=caller.id if caller else None, team=self._team, direction=self._wish
        ):
            self._has_split = True
            return self._terminal.open_pane(self._panes[split.pane], argv, split.direction)
        if self._wish:
            self.notes.append(NO_ROOM)
        return self._terminal.open_window(self._beside, argv, self._seat)

    def finish(self, pane: Pane) -> None:
        """The user's own hooks may have laid the window out anew, and made its panes too small."""
        with suppress(TerminalError, Unsupported):
            if self._has_split and _has_shrunk(self._tiles, self._terminal.tiles(pane), pane.ref.id):
                self._terminal.move_to_window(pane, self._seat)
        is_in_sight = self._destination.caller or (self._destination.is_named and self._beside)
        if not is_in_sight and (hint := self._terminal.attach_hint(pane)):
            self.notes.append(hint)

    def _open_unmeasured(self, beside: Pane, argv: Sequence[str], direction: Direction | None) -> str | None:
        """Where sizes cannot be read, only a window is sure to be large enough."""
        if direction is None:
            with suppress(Unsupported):
                return self._terminal.open_window(beside, argv, self._seat)
        else:
            self.notes.append(
                f"{self._terminal.name} does not tell how much room a split leaves; check the panes' sizes"
            )
        return self._terminal.open_pane(beside, argv, direction)


def _panes_of_team(team: str, destination: Destination, snapshot: Snapshot) -> list[str]:
    """Their ids, the oldest first."""
    members = sorted(
        (each for each in snapshot.store.all() if team_of(each.seat) == team), key=lambda p: p.root.started
    )
    live = (liveness(each, snapshot).pane for each in members if each.pane.on == destination.server)
    return [pane.ref.id for pane in live if pane]


def _has_shrunk(before: Sequence[Tile], after: Sequence[Tile], new: str) -> bool:
    should_be_usable = {new, *(tile.pane for tile in before if is_usable(tile))}
    return any(tile.pane in should_be_usable and not is_usable(tile) for tile in after)
