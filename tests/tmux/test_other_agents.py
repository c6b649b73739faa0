"""An agent that selfid has never heard of."""

import re

from tests.stages.base import ACTORS


def test_the_line_that_a_refusal_gives_makes_an_unknown_agents_commands_find_their_panes(home, tmux):
    on_a_pty = f"{ACTORS} hide {{}}"
    refusal = tmux.ask(tmux.panes[0], "selfid whoami", on_a_pty)
    assert refusal.code == 3

    home.configure(re.search(r"`(agents: .*)`", refusal.err)[1])

    for number, pane in enumerate(tmux.panes):
        assert tmux.ask(pane, f"selfid claim dev:seat{number}", on_a_pty) == (0, tmux.ref(pane), "")
