"""Where a new pane goes."""

import random

import pytest

from selfid.decision.layout import choose_split, is_usable
from selfid.observed import Tile


def tile(pane, window, columns, rows, zoomed=False):
    return Tile(pane, window, columns, rows, border=1, zoomed=zoomed)


CASES = {
    "a wide pane is split to the right": ([tile("me", "1", 200, 50)], None, ("me", "right")),
    "a tall one downwards": ([tile("me", "1", 101, 50)], None, ("me", "down")),
    "just enough room": ([tile("me", "1", 50, 25)], None, ("me", "down")),
    "one cell short each way": ([tile("me", "1", 100, 24)], None, None),
    "a zoom is kept": ([tile("me", "1", 200, 50, zoomed=True)], None, None),
    "the user's editor is kept": ([tile("vim", "1", 200, 50), tile("me", "1", 60, 12)], None, None),
    "my window comes first": ([tile("a", "1", 200, 50), tile("me", "2", 60, 30)], None, ("me", "down")),
    "then the team's": ([tile("me", "1", 60, 12), tile("a", "2", 200, 50)], None, ("a", "right")),
    "but none that the user shares": ([tile("a", "2", 200, 50), tile("vim", "2", 200, 9)], None, None),
    "the larger pane": ([tile("me", "1", 60, 30), tile("a", "1", 60, 40)], None, ("a", "down")),
    "mine, for a direction": ([tile("a", "1", 60, 40), tile("me", "1", 60, 30)], "down", ("me", "down")),
    "and no other direction": ([tile("me", "1", 60, 50)], "right", None),
}


@pytest.mark.parametrize(("tiles", "direction", "split"), CASES.values(), ids=CASES)
def test_the_choice(tiles, direction, split):
    assert choose_split(tiles, caller="me", team={"a"}, direction=direction) == split


@pytest.mark.parametrize("seed", range(100))
def test_any_number_of_spawns_leaves_every_pane_usable_and_fills_the_windows_in_order(seed):
    chance = random.Random(seed)
    size = chance.randint(50, 400), chance.randint(12, 120)
    tiles, team = [tile("me", "0", *size)], []
    for name in map(str, range(1, 31)):
        if split := choose_split(tiles, caller="me", team=team):
            at = [each.pane for each in tiles].index(split.pane)
            old, side = tiles[at], "columns" if split.direction == "right" else "rows"
            assert old.window == tiles[-1].window
            whole = getattr(old, side)
            halves = old._replace(**{side: whole // 2}), old._replace(pane=name, **{side: (whole - 1) // 2})
            tiles[at : at + 1] = halves
        else:
            assert all(each.columns <= 100 and each.rows <= 24 for each in tiles)
            tiles.append(tile(name, name, *size))
        team.append(name)
    assert all(map(is_usable, tiles))
