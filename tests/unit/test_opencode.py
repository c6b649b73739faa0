"""Which client an OpenCode session belongs to, and what comes of a server that misbehaves."""

import json
import os
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from selfid.agents.base import Letter
from selfid.agents.notes import Note
from selfid.agents.opencode.api import Api
from selfid.agents.opencode.inbox import post
from selfid.agents.opencode.sightings import View, sight, sight_by_notes, title_for
from selfid.errors import Undelivered
from selfid.model import PaneRef
from selfid.system.processes import ProcessTable

PANES = [PaneRef("tmux", "/s", f"%{number}") for number in range(4)]
NAMES = [None, "Fix", "Fix", "Review", "x" * 41, "x" * 42]
PASSWORD = "a-password"


def random_team(chance, *, with_plugin):
    """Client N began session N, and may be looking at any session, or at its home screen."""
    names = {f"ses_{number}": chance.choice(NAMES) for number in range(len(PANES))}
    shown = [own if chance.random() < 0.7 else chance.choice([None, *names]) for own in names]
    views = [
        View(pane, title_for(names.get(session)), Note(session, (own,)) if with_plugin else None)
        for pane, own, session in zip(PANES, names, shown, strict=True)
    ]
    return names, shown, views


@pytest.mark.parametrize("with_plugin", [False, True])
def test_another_pane_is_never_more_than_a_possible_glance(with_plugin):
    right = 0
    for seed in range(500):
        names, shown, views = random_team(random.Random(seed), with_plugin=with_plugin)
        if has_quit := seed % 5 == 0:
            del views[0]

        def titled(title, names=names):
            return [session for session, name in names.items() if title_for(name) == title]

        witness = sight_by_notes("ses_0", views) or sight("ses_0", names["ses_0"], views, titled)
        if witness.panes == (PANES[0],):
            right += 1
        elif len(witness.panes) == 1:
            assert shown[PANES.index(witness.panes[0])] == "ses_0"
            assert witness.weight == "unchecked" if with_plugin else witness.may_be_glance
        if shown[0] == "ses_0" and not has_quit:
            assert PANES[0] not in witness.others
            assert witness.panes == (PANES[0],) or not with_plugin
    assert right > 25


@pytest.fixture
def api_answering(monkeypatch):
    """This process as a server of OpenCode 2 that gives each request for a session the next of the replies."""
    monkeypatch.setenv("OPENCODE_PASSWORD", PASSWORD)
    replies = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = replies.pop(0) if "/session/" in self.path else (404, "")
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.do_GET()

        def log_message(self, *_):
            pass

    def answering(*given):
        replies.extend(given)
        return Api(ProcessTable().get(os.getpid()), deadline=5)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr("selfid.agents.opencode.api.listening_addresses", lambda _: [server.server_address])
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield answering
        server.shutdown()


KNOWN = (200, json.dumps({"data": {"id": "ses_0"}}))


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([(401, PASSWORD)], "no_inbox"),
        ([(200, "{")], "no_inbox"),
        ([(200, "[]")], "no_inbox"),
        ([(404, "")], "not_ready"),
        ([KNOWN, (404, "")], "unconfirmed"),
        ([KNOWN, (500, PASSWORD)], "unconfirmed"),
    ],
)
def test_a_server_that_does_not_take_a_message_gives_one_line_without_its_password(api_answering, replies, reason):
    with pytest.raises(Undelivered) as raised:
        post(Letter("ses_0", "hello", 1), api_answering(*replies))

    assert raised.value.reason == reason
    assert PASSWORD not in str(raised.value)
