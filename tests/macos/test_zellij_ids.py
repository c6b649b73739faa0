"""zellij's panes, whose shells hide the variable that numbers them."""

import random
from types import SimpleNamespace

import pytest

from selfid.observed import HIDDEN
from selfid.terminals.zellij_ids import ListedPane, numbers_of
from tests.stages.base import eventually
from tests.stages.zellij import LaterZellijStage, ZellijStage

SHELL, COMMAND = (ListedPane("", runs=True, is_command=is_command) for is_command in (False, True))


@pytest.fixture(params=[LaterZellijStage, pytest.param(ZellijStage, marks=pytest.mark.desktop)], ids=["0.44", "0.43"])
def zellij(request, home):
    (home.path / "Library/Caches").mkdir(parents=True)  # a Linux zellij writes its cache elsewhere
    (home.path / "Library/Caches/org.Zellij-Contributors.Zellij").symlink_to(home.path / ".cache/zellij")
    with request.param(home) as stage:
        yield stage


def test_each_shell_is_found_from_inside_and_outside(zellij, home):
    zellij.close("terminal_1")
    panes = ["terminal_0", "terminal_2", zellij.add_pane()]
    eventually(lambda: home.selfid("label", "dev:idle", "--pane", zellij.ref(panes[2])).code == 0, "an idle pane")
    assert [zellij.ask(pane, "selfid whoami").out for pane in panes] == list(map(zellij.ref, panes))
    assert zellij.ask(panes[0], "ZELLIJ_PANE_ID=2 selfid whoami").out in (zellij.ref(panes[0]), "")
    assert home.selfid("where", "dev:idle").out == zellij.ref(panes[2])


def process(pid, created, number=None, program="make"):
    env = {} if number is None else {"ZELLIJ_PANE_ID": str(number)}
    return SimpleNamespace(pid=pid, created=created, env=env or HIDDEN, env_hints=env, program=program, arguments=[])


def history(chance):
    """Panes open, close and are run again. Returns each pane's kind and root, and an earlier listing."""
    panes, listings = {}, []
    for now in range(1, 20):
        number, pid = chance.choice([*panes, None, None]), chance.randrange(10**9)
        if number is None:
            number = max(panes, default=-1) + 1
            kind = chance.choice([SHELL, SHELL, SHELL, COMMAND])
            panes[number] = (
                kind,
                process(pid, now, chance.choice([number, None, None]), "zsh" if kind is SHELL else "make"),
            )
        elif panes[number][0] is COMMAND and chance.random() < 0.5:
            panes[number] = COMMAND, process(pid, now)
        else:
            del panes[number]
        listings.append(({number: kind for number, (kind, _) in panes.items()}, now + 0.5))
    return panes, chance.choice(listings[-3:])


def test_no_history_of_panes_gives_a_wrong_number():
    told = 0
    for seed in range(2000):
        panes, (listed, listed_at) = history(random.Random(seed))
        truth = {root.pid: number for number, (_, root) in panes.items()}
        numbers = numbers_of(
            [root for _, root in panes.values()], listed, listed_at, SimpleNamespace(led_by=lambda _: [])
        )
        assert numbers.items() <= truth.items(), seed
        told += numbers == truth
    assert told > 500


def test_where_the_order_tells_nothing_a_panes_programs_do_if_they_agree():
    roots = [process(pid, pid) for pid in (1, 2, 3)]
    members = {1: [process(11, 9, 2)], 2: [process(12, 9, 0), process(13, 9, 1)], 3: []}
    assert numbers_of(roots, {0: SHELL, 1: COMMAND, 2: SHELL}, 9, SimpleNamespace(led_by=members.get)) == {1: 2}


def test_a_shell_that_was_run_again_is_given_no_other_panes_number():
    again, other = process(1, 5, program="zsh"), process(2, 3, program="zsh")
    members = {1: [process(11, 9, 0)], 2: []}
    assert numbers_of([again, other], {0: COMMAND, 1: SHELL}, 9, SimpleNamespace(led_by=members.get)) == {}
