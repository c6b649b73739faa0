import json
import os
import random
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import Literal, Union, get_args, get_origin

import pytest

from selfid import History, Repair, Status
from selfid.agents.payloads import parse_payload, told_by
from selfid.errors import UsageError
from selfid.model import Answer, PaneRef
from selfid.names import check_seat, is_seat, is_session_id, printable
from selfid.observe import references, tickets
from selfid.observe.tickets import Ticket
from selfid.observed import ProcessId
from selfid.serialize import document, typed
from selfid.store.placement import Placement
from selfid.store.records import Store

PIECES = [*"ab19 :;|$%#{}\\'\"-,./~*?[]=é太郎🙂\u2028", "#{pane_id}", "%3", "w1:p2", "tmux:", "--"]
CONTROLS = ["\0", "\t", "\n", "\r", "\x1b", "\x7f", "\x85", "\x9b", "\udcff"]
JUNK = [None, True, -1, 1.5, 10**30, "", "x", "\ud800", [], [None], [[]], {}, {"x": {}}]
PANE_IDS = {"tmux": "%{}", "herdr": "w{0}:p{0}", "wezterm": "{}", "kitty": "{}"}
DOCUMENTS = [Answer, Ticket, Status, Repair, History]
SANDBOXED = {"CODEX_TOOL_CALL_ID": "call-1", "CODEX_SANDBOX": "seatbelt"}


@pytest.fixture
def chance():
    return random.Random(4)


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    return tmp_path / "selfid"


def random_text(chance, pieces=PIECES):
    return "".join(chance.choices(pieces, k=chance.randint(1, 9)))


def random_seat(chance):
    return f"{random_text(chance)}:{random_text(chance)}"


def random_value(chance, kind):
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return random_value(chance, chance.choice(parts))
    if origin is Literal:
        return chance.choice(parts)
    if origin in (list, tuple):
        return origin(random_value(chance, parts[0]) for _ in range(chance.randrange(3)))
    if origin is Mapping:
        return {random_text(chance): random_value(chance, parts[1]) for _ in range(chance.randrange(3))}
    if hasattr(kind, "_fields"):
        value = kind(*(random_value(chance, kind.__annotations__[name]) for name in kind._fields))
        is_contradictory = kind is Answer and (value.status == "found") != bool(value.pane)
        return random_value(chance, kind) if is_contradictory else value
    plain = {str: random_text(chance, PIECES + CONTROLS), int: chance.randrange(99), float: chance.random()}
    return chance.random() < 0.5 if kind is bool else plain.get(kind)


def with_a_wrong_part(chance, data):
    if not data or not isinstance(data, dict | list) or chance.random() < 0.1:
        return chance.choice(JUNK)
    data = data.copy()
    key = chance.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if chance.random() < 0.2:
        del data[key]
    else:
        data[key] = with_a_wrong_part(chance, data[key])
    return data


def damaged(chance, data):
    text = json.dumps(data).encode()
    at = chance.randrange(len(text))
    misshapen = json.dumps(with_a_wrong_part(chance, data)).encode()
    return chance.choice([text[:at], text[:at] + chance.randbytes(1) + text[at + 1 :], misshapen, misshapen])


def test_seat_names_pass_through_the_store_and_json_unchanged(chance, state):
    names = {random_seat(chance) for _ in range(300)} | {"1:1", "1e3:0", "t:" + "é" * 198}
    process = ProcessId(1, 1)
    with Store.writing() as store:
        for number, name in enumerate(names):
            pane = PaneRef("tmux", "/run/example.sock", f"%{number}")
            store.record(Placement(check_seat(name), pane, *[process] * 3, "", "", None, None, True, "", "", 0.0))
    for name in names:
        answer = Answer("none", "gone", seat=Store().of_seat(name).seat)
        assert printable(typed(Answer, json.loads(json.dumps(document(answer)))).seat) == name


def test_a_name_with_a_control_character_is_refused_in_one_printable_line(chance):
    for control in CONTROLS * 30:
        name = random_seat(chance)
        at = chance.randrange(len(name) + 1)
        with pytest.raises(UsageError) as refusal:
            check_seat(name[:at] + control + name[at:])
        assert str(refusal.value).isprintable()


@pytest.mark.parametrize("name", ["", ":", "alice", "dev:", ":alice", "t:" + "a" * 199])
def test_a_name_needs_a_team_an_agent_and_at_most_200_characters(name):
    assert not is_seat(name)


@pytest.mark.parametrize("terminal", PANE_IDS)
def test_a_printed_pane_reference_parses_to_the_same_pane(chance, terminal):
    for _ in range(500):
        pane = PaneRef(terminal, f"/{random_text(chance)}.sock", PANE_IDS[terminal].format(chance.randrange(1, 999)))
        assert references.parse(pane.ref) == pane
        assert references.parse(f"{terminal}:{pane.id}") == pane._replace(server="")


def test_any_text_is_a_pane_with_a_plain_id_or_a_usage_error(chance):
    parsed = []
    for _ in range(5000):
        with suppress(UsageError):
            parsed.append(
                references.parse(chance.choice(["", "tmux:", "herdr:"]) + random_text(chance, PIECES + CONTROLS))
            )
    assert parsed
    for pane in parsed:
        assert pane.id and pane.id.isascii() and all(char.isalnum() or char in "%:_-" for char in pane.id), pane
        assert references.parse(pane.ref if pane.server else f"{pane.terminal}:{pane.id}") == pane


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_values_come_back_from_json_as_they_were(chance, kind):
    for _ in range(200):
        value = random_value(chance, kind)
        assert repr(typed(kind, json.loads(json.dumps(document(value))))) == repr(value)


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_misshapen_json_is_a_value_error_or_a_value_of_the_right_type(chance, kind):
    refused = 0
    for _ in range(500):
        try:
            value = typed(kind, with_a_wrong_part(chance, document(random_value(chance, kind))))
        except ValueError:
            refused += 1
        else:
            assert typed(kind, json.loads(json.dumps(document(value)))) == value
    assert refused


def test_a_damaged_ticket_is_no_ticket_or_a_well_formed_one(chance, state, monkeypatch):
    for name, value in SANDBOXED.items():
        monkeypatch.setenv(name, value)
    answer = Answer("found", "ancestry", PaneRef("tmux", "/run/example.sock", "%7"), "environment", True)
    tickets.leave("codex", SANDBOXED, answer, {"TMUX_PANE": "%7"})
    assert tickets.find()[:2] == (answer, {"TMUX_PANE": "%7"})
    (path,) = Path(state, tickets.FOLDER).iterdir()
    sound = json.loads(path.read_bytes())
    for text in [b"", b"[" * 100_000, *(damaged(chance, sound) for _ in range(1000))]:
        path.write_bytes(text)
        if ticket := tickets.find():
            assert typed(Ticket, document(ticket)) == ticket
            assert (ticket.answer.status == "found") == (ticket.answer.pane is not None), text
    os.truncate(path, 0)
    assert tickets.find() is None


def test_a_damaged_payload_gives_a_plain_session_id_or_none(chance):
    sound = {"session_id": "0199-abcd", "hook_event_name": "PreToolUse", "tool_input": {"command": "ls"}}
    assert told_by(parse_payload(json.dumps(sound).encode())).id == "0199-abcd"
    awkward = [b"", b"null", b"[" * 100_000, b"9" * 100_000, b'{"session_id": "../../x"}', b"\xff\xfe{"]
    assert [told_by(parse_payload(data)) for data in awkward] == [None] * len(awkward)
    for _ in range(2000):
        told = told_by(parse_payload(damaged(chance, sound)))
        assert told is None or (is_session_id(told.id) and "/" not in told.id)


def test_a_reason_from_a_newer_selfid_is_kept():
    assert typed(Answer, {"status": "none", "reason": "unheard_of"}).reason == "unheard_of"
