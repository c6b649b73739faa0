"""The faults that selfid exists for, on the real programs and without selfid."""

import pytest

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("host", ["daemon", "ws"])
def test_codex_seats_on_a_shared_host_all_see_the_first_pane(tmux, make_codex, host):
    codex = make_codex(host=host)
    codex.start_all()

    seen = {pane: outcome.out for pane, outcome in codex.run_all("echo $TMUX_PANE").items()}

    assert seen == dict.fromkeys(tmux.panes, tmux.panes[0])


def test_codex_seats_without_a_shared_host_see_their_own_panes(tmux, make_codex):
    codex = make_codex(host="embedded")
    codex.start_all()

    seen = {pane: outcome.out for pane, outcome in codex.run_all("echo $TMUX_PANE").items()}

    assert seen == {pane: pane for pane in tmux.panes}


def test_codex_seats_see_no_pane_after_a_daemon_restart(tmux, codex):
    codex.start_all()
    codex.restart_daemon()

    seen = {pane: outcome.out for pane, outcome in codex.run_all("echo ${TMUX_PANE-unset}").items()}

    assert seen == dict.fromkeys(tmux.panes, "unset")


def test_a_claude_background_job_sees_the_pane_that_started_the_daemon(tmux, claude):
    first, second, _ = tmux.panes
    tmux.type(first, "export HERDR_PANE_ID=first")
    tmux.type(second, "export HERDR_PANE_ID=second")
    claude.run_in_background(first, "true")

    assert claude.run_in_background(second, "echo $HERDR_PANE_ID").out == "first"


def test_claude_on_a_hidden_pty_sees_the_pane_of_its_launcher(tmux, claude):
    pane = tmux.panes[1]

    assert claude.run_hidden(pane, "echo $TMUX_PANE").out == pane
