import os

import pytest

from selfid.errors import StoreError
from selfid.model import Answer, PaneRef
from selfid.observe import tickets
from selfid.store.records import Store
from tests.faults.state import assert_fails_in_one_line, state_folder, store_file
from tests.stages.tmux import TmuxStage

STRANGER = 54321
SANDBOXED = {"CODEX_TOOL_CALL_ID": "call-1", "CODEX_SANDBOX": "seatbelt"}


def give_away(path):
    try:
        os.chown(path, STRANGER, STRANGER)
    except OSError:
        pytest.skip("only root can give a file to another user")


@pytest.fixture
def ticket(home, monkeypatch):
    for name, value in {"XDG_STATE_HOME": str(state_folder(home).parent), **SANDBOXED}.items():
        monkeypatch.setenv(name, value)
    tickets.leave("codex", SANDBOXED, Answer("found", "ancestry", PaneRef("tmux", "/run/example.sock", "%7")), {})
    assert home.selfid("whoami", **SANDBOXED).out == "tmux:/run/example.sock:%7"
    (path,) = (state_folder(home) / tickets.FOLDER).iterdir()
    return path


@pytest.mark.parametrize("part", [state_folder, store_file])
def test_another_users_state_is_neither_believed_nor_written(tmux, home, part):
    assert tmux.ask("%1", "selfid claim dev:alice").code == 0
    give_away(part(home))
    theirs = store_file(home).read_bytes()
    for words in ("claim dev:bob", "where dev:alice", "repair"):
        assert_fails_in_one_line(tmux.ask("%0", f"selfid {words}"), "belongs to another user")
    answer = tmux.ask("%1", "selfid whoami --json").json
    assert (answer["pane"]["id"], answer["seat"]) == ("%1", None)
    assert {path.name: path.read_bytes() for path in state_folder(home).iterdir()} == {"store.db": theirs}


@pytest.mark.parametrize("levels_up", [0, 1, 2])
def test_a_ticket_that_another_user_could_have_left_is_not_believed(home, ticket, levels_up):
    give_away([ticket, *ticket.parents][levels_up])
    assert home.selfid("whoami", "--json", **SANDBOXED).json["pane"] is None


def test_the_state_of_this_user_is_not_believed_by_another(ticket, monkeypatch):
    assert tickets.find()
    monkeypatch.setattr(os, "geteuid", lambda: STRANGER)
    assert tickets.find() is None
    with pytest.raises(StoreError, match="belongs to another user"):
        Store().all()


def test_another_users_socket_gives_no_label_and_takes_none(tmux, home):
    with TmuxStage(home, "theirs") as theirs:
        home.configure(f"servers: ['tmux:{theirs.server}']")
        theirs.label("%1", "dev:alice")
        daemon = tmux.daemon("%0")
        assert tmux.ask("%1", "selfid whoami dev:alice", daemon).out == theirs.ref("%1")
        give_away(theirs.server)
        assert tmux.ask("%1", "selfid whoami dev:alice --json", daemon).json["pane"] is None
        assert "belongs to another user" in home.selfid("label", "dev:bob", "--pane", theirs.ref("%2")).err
        assert theirs.label_of("%2") == ""
