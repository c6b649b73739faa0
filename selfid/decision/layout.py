"""Chooses where a new pane goes, so that every pane stays large enough for an agent."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from selfid.observed import Direction, Tile

MIN_COLUMNS, MIN_ROWS = 50, 12


class Split(NamedTuple):
    pane: str
    direction: Direction


def choose_split(
    tiles: Sequence[Tile], *, caller: str | None, team: Collection[str], direction: Direction | None = None
) -> Split | None:
    """The pane to halve, or None where a new window is needed.

    Only the caller's pane and the team's are halved, so the user's others keep their size and place. The caller's
    window is filled first, then each window that the team has to itself. `direction` allows only such splits, and
    puts the caller's own pane first.
    """
    windows: dict[str, list[Tile]] = {}
    for tile in sorted(tiles, key=lambda tile: tile.pane != caller):
        windows.setdefault(tile.window, []).append(tile)
    for window in windows.values():
        ours = [tile for tile in window if tile.pane == caller or tile.pane in team]
        if window[0].pane != caller and len(ours) < len(window):
            continue
        if direction is None:  # the largest first; of equals the last, which keeps new panes in order
            ours = sorted(ours, key=lambda tile: tile.columns * tile.rows)[::-1]
        for tile in ours:
            for way in [direction] if direction else _directions(tile):
                if _can_be_halved(tile, way):
                    return Split(tile.pane, way)
    return None


def is_usable(tile: Tile) -> bool:
    return tile.columns >= MIN_COLUMNS and tile.rows >= MIN_ROWS


def _directions(tile: Tile) -> list[Direction]:
    """Across the longer side first, as it looks: a cell is about half as wide as it is high."""
    return ["right", "down"] if tile.columns > 2.5 * tile.rows else ["down", "right"]


def _can_be_halved(tile: Tile, direction: Direction) -> bool:
    if direction == "right":
        half = tile._replace(columns=(tile.columns - tile.border) // 2)
    else:
        half = tile._replace(rows=(tile.rows - tile.border) // 2)
    return is_usable(half) and not tile.zoomed  # a split would undo the zoom
