"""Codex's titles, arguments and daemon replies, and the decision which client shows a thread."""

import random
from types import SimpleNamespace

import pytest

from selfid.agents.codex import Codex
from selfid.agents.codex.daemon import parse_thread
from selfid.agents.codex.launch import address_of, may_be_client
from selfid.agents.codex.sightings import Thread, View, sight
from selfid.agents.codex.titles import is_busy, shows_name, thread_id_in
from selfid.model import PaneRef
from selfid.observed import HIDDEN

ID = "01a2d549-e5a2-7e40-a19a-aab16c0ffee0"
OTHER_ID = "01a2d549-e5a2-7e40-a19a-bbb16c0ffee0"
LONG_NAME = "Work out why the nightly build fails on the arm runners"
DAEMON = "/codex/app-server-control/app-server-control.sock"
A, B, C = (PaneRef("tmux", "/socket", f"%{number}") for number in range(3))


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        (f"{ID[:29]}...", ID[:29]),
        (f"⠋ Topic | work | {ID[:29]}...", ID[:29]),
        (f"{ID[:29]}... ⠋ work", ID[:29]),
        (f"work | {ID}", ID),
        (f"{OTHER_ID} | work | {ID[:29]}...", ID[:29]),
        (f"codex resume {ID}", None),
        (f"{ID[:20]}...", None),
        (ID.replace("a", "z"), None),
        ("a-b-c-d-e | work", None),
        ("", None),
        (None, None),
    ],
)
def test_a_thread_id_counts_only_as_a_whole_item_of_the_title(title, shown):
    assert thread_id_in(title) == shown


@pytest.mark.parametrize(
    ("title", "name", "shown"),
    [
        ("Topic | work", "Topic", True),
        ("⠙ Topic | work", "Topic", True),
        ("work ⠙ Topic", "Topic", True),
        ("a | b | work", "a | b", True),
        ("Two words | work", " Two \n words", True),
        ("日本語 | work", "日本語", True),
        (f"{LONG_NAME[:45]}... | work", LONG_NAME, True),
        ("Topic 2 | work", "Topic", False),
        (f"Other | {LONG_NAME[:21]}...", LONG_NAME, False),
        ("work", "Topic", False),
    ],
)
def test_a_name_counts_only_as_whole_items_or_cut_as_codex_cuts_it(title, name, shown):
    assert shows_name(title, name) == shown


@pytest.mark.parametrize(
    ("title", "busy"), [("⠋ work", True), ("[ ! ] Action Required | work", True), ("Topic | work", False)]
)
def test_a_title_shows_a_running_turn(title, busy):
    assert is_busy(title) == busy


@pytest.mark.parametrize(
    ("footer", "is_open"),
    [
        ("Press enter to confirm or esc to cancel", True),
        ("enter submit · esc back", True),
        ("enter resume   esc exit\n^t transcript", True),
        ("mock-model default · ~/work\n← for agents · ? for shortcuts", False),
        ("esc again to edit previous message", False),
    ],
)
def test_a_dialog_is_known_by_its_footer(footer, is_open):
    assert Codex().shows_dialog(f"history\n\n{footer}\n") == is_open


def process(line, **env):
    return SimpleNamespace(arguments=line.split(), env=env, env_hints=env, absolute=str, ports={9})


@pytest.mark.parametrize(
    ("line", "role"),
    [
        ("", "interactive"),
        ("--no-daemon fix it", "interactive"),
        ("--remote ws://127.0.0.1:1", "interactive"),
        ("-p exec", "interactive"),
        ("-C app-server", "interactive"),
        ("resume app-server", "interactive"),
        ("exec restart app-server", "headless"),
        ("-c a=b e hello", "headless"),
        ("app-server --listen unix:// --managed-daemon", "daemon"),
        ("--unheard-of value app-server", "daemon"),
        ("login", None),
    ],
)
def test_the_subcommand_tells_the_role(line, role):
    assert Codex().role(process(line)) == role


def test_a_process_with_hidden_arguments_is_taken_for_a_daemon():
    assert Codex().role(SimpleNamespace(arguments=HIDDEN)) == "daemon"


def test_a_session_that_the_daemon_itself_inherited_is_not_the_commands():
    daemon = process("app-server", CODEX_SESSION_ID=OTHER_ID)

    assert Codex().session_under(daemon, {"CODEX_SESSION_ID": OTHER_ID}) is None
    assert Codex().session_under(daemon, {"CODEX_SESSION_ID": ID, "CODEX_THREAD_ID": "subagent"}) == ID


@pytest.mark.parametrize(
    ("line", "address"),
    [
        ("app-server --listen unix://", DAEMON),
        ("app-server --listen=unix:///run/a.sock", "/run/a.sock"),
        ("app-server --listen unix:///run/user=me/a.sock", "/run/user=me/a.sock"),
        ("app-server --listen ws://0.0.0.0:4500", ("127.0.0.1", 4500)),
        ("app-server --listen ws://[::1]:0", ("::1", 9)),
        ("app-server --listen stdio://", None),
        ("app-server", None),
    ],
)
def test_a_daemons_address_comes_from_its_own_arguments(line, address):
    assert address_of(process(line, CODEX_HOME="/codex")) == address


@pytest.mark.parametrize(
    ("line", "home", "address", "may_be"),
    [
        ("", "/codex", DAEMON, True),
        ("--remote unix://", "/codex", DAEMON, True),
        ("--remote=ws://localhost:4500", "/other", ("127.0.0.1", 4500), True),
        ("--remote wss://proxy.example", "/codex", ("127.0.0.1", 4500), True),
        ("", "/other", DAEMON, False),
        ("--no-daemon", "/codex", DAEMON, False),
        ("", "/codex", ("127.0.0.1", 4500), False),
        ("--remote ws://127.0.0.1:4501", "/codex", ("127.0.0.1", 4500), False),
        ("--remote unix:///run/a.sock", "/codex", DAEMON, False),
    ],
)
def test_another_servers_client_cannot_be_showing_the_thread(line, home, address, may_be):
    assert may_be_client(process(line, CODEX_HOME=home), address) == may_be


def read(**fields):
    return {"thread": {"name": "Topic", "status": {"type": "active"}} | fields}


def listening(origin):
    return {"data": [{"httpOrigin": origin}]}


REPLIES = {
    "whole": (read(), listening("http://127.0.0.1:33647"), Thread(ID, "Topic", True, 33647)),
    "idle and unnamed": (read(name=" ", status={"type": "idle"}), {"data": []}, Thread(ID, None, False, None)),
    "an older server": ({"thread": {}}, None, Thread(ID, None, False, None)),
    "wrong types": (read(name=7, status="active"), {"data": "x"}, Thread(ID, None, False, None)),
    "no port": (read(), listening("http://127.0.0.1:" + "9" * 5000), Thread(ID, "Topic", True, None)),
    "not loaded": (read(status={"type": "notLoaded"}), None, None),
    "the title generator": (read(ephemeral=True), None, None),
    "a subagent": (read(parentThreadId=OTHER_ID), None, None),
    "an error": (None, None, None),
    "not an object": ({"thread": [1]}, 3, None),
}


@pytest.mark.parametrize(("reply", "status", "thread"), REPLIES.values(), ids=REPLIES)
def test_only_a_loaded_conversation_is_a_thread(reply, status, thread):
    assert parse_thread(ID, reply, status) == thread


def views(*titles):
    """Client number n listens on port n, from 1."""
    return [View((A, B, C)[at], title, frozenset({at + 1})) for at, title in enumerate(titles)]


def ours(name="Ours", port=1):
    return Thread("2", name, True, port)


SIGHTINGS = {
    "the loader alone has the name": (ours(), ["⠋ Ours | w", "Theirs | w"], [], (A,), "proof"),
    "first turns at once": (ours(None), ["⠋ w", "⠋ w"], [Thread("1", None, True, 2)], (A,), "checked"),
    "equal names": (ours(), ["⠋ Ours | w", "⠋ Ours | w"], [Thread("1", "Ours", True, 2)], (A,), "checked"),
    "two clients show it": (ours(), ["⠋ Ours | w", "⠋ Ours | w"], [], (A, B), "checked"),
    "the loader moved on": (ours(), ["w", "⠋ Ours | w"], [Thread("3", None, False, 1)], (B,), "checked"),
    "the loader quit": (ours(port=9), ["Theirs | w", "⠋ Ours | w"], [], (B,), "checked"),
    "no listener, a name twice": (ours(port=None), ["⠋ Ours | w"], [Thread("1", "Ours", True, None)], (), "checked"),
    "no listener, no name": (ours(None, None), ["⠋ w", "w"], [], (), "checked"),
    "titles cannot be read": (ours(), [None, None], [Thread("1", "Theirs", False, 2)], (A,), "unchecked"),
    "no client": (ours(), [], [], (), "checked"),
}


@pytest.mark.parametrize(("thread", "titles", "others", "panes", "weight"), SIGHTINGS.values(), ids=SIGHTINGS)
def test_the_loader_is_believed_only_while_no_other_title_can_be_the_threads(thread, titles, others, panes, weight):
    witness = sight(thread, views(*titles), lambda: others)

    assert (witness.panes, witness.weight) == (panes, weight)


def test_a_title_with_another_threads_name_rules_its_pane_out():
    witness = sight(ours(None, None), views("⠋ w", "Theirs | w", "w"), lambda: [Thread("1", "Theirs", False, None)])

    assert (witness.panes, witness.others) == ((), {B})


def random_history(rng):
    """Three clients start, resume and name threads. Returns the threads, and the one that each client shows."""
    has_listeners = rng.random() < 0.8
    threads, shown = [], {}

    def start_new(port):
        shown[port] = len(threads)
        threads.append(Thread(f"{len(threads):03}", None, False, port if has_listeners else None))

    def name(port):
        if not threads[shown[port]].name:
            threads[shown[port]] = threads[shown[port]]._replace(name=rng.choice(["Same", f"Topic {shown[port]}"]))

    for port in (1, 2, 3):
        start_new(port)
    for _ in range(rng.randrange(8)):
        port, step = rng.choice((1, 2, 3)), rng.choice(["new", "prompt", "prompt", "resume"])
        if step == "new":
            start_new(port)
        elif step == "prompt":
            name(port)
        elif resumable := [at for at, thread in enumerate(threads) if thread.name]:
            shown[port] = rng.choice(resumable)
    active = {shown[1], *(at for at in shown.values() if rng.random() < 0.5)}
    return [thread._replace(active=at in active) for at, thread in enumerate(threads)], shown


def title_of(thread):
    return "⠋ " * thread.active + " | ".join(filter(None, [thread.name, "work"]))


def test_one_pane_is_named_only_if_it_shows_the_thread():
    rng, named, wrong = random.Random(1), 0, []
    for _ in range(5000):
        threads, shown = random_history(rng)
        thread = threads[shown[1]]
        others = [other for other in threads if other is not thread]
        clients = views(*(title_of(threads[at]) for at in shown.values()))
        truth = [view.pane for view, at in zip(clients, shown.values(), strict=True) if at == shown[1]]
        rng.shuffle(clients)

        _, panes, _, ruled_out, *_ = sight(thread, clients, others.copy)

        named += len(panes) == 1
        if (len(panes) == 1 and [*panes] != truth) or ruled_out.intersection(truth):
            wrong.append((thread, clients, others, truth))
    assert wrong[:1] == [], len(wrong)
    assert named > 2500


def test_a_damaged_title_never_gives_another_threads_id():
    rng = random.Random(2)
    for _ in range(3000):
        title = f"⠋ Topic | work | {ID[:29]}..."
        start = rng.randrange(len(title))
        damaged = title[:start] + rng.choice(["", "|", " | ", "...", "⠋", "\x1b", "\0", "語", "\udcff"])
        damaged += title[start + rng.randrange(4) :]

        assert thread_id_in(damaged) in (None, ID[:29]), damaged
        assert not shows_name(damaged, "Another topic")
