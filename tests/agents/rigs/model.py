"""What the mock models share: an HTTP server on a free port, and the errands that prompts name."""

import itertools
import json
import re
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STREAM = "text/event-stream"


@dataclass
class Errand:
    """What the model does when it is prompted with `prompt`, and how far it has got."""

    prompt: str
    command: str | None = None  # run this through the shell tool,
    delegate: "Errand | None" = None  # or hand this to a subagent
    session: str | None = None  # who asked; set once the prompt has arrived
    output: str | None = None  # what the tool gave back

    @property
    def farewell(self):
        """The last words of the turn."""
        return self.prompt.replace("errand", "finished")


class MockModel(ABC):
    def __init__(self):
        self.requests = []  # the body of every model request, oldest first
        self.header_values = set()  # of all of them
        self.conversations = {}  # by session, the texts that its latest request gave in the user's name
        self._errands = {}
        self._numbers = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def errand(self, **task):
        errand = Errand(self.unique("errand"), **task)
        self._errands[errand.prompt] = errand
        return errand

    def errand_in(self, text):
        prompts = re.findall(r"errand_\d{4}", text)
        return self._errands.get(prompts[-1]) if prompts else None

    def unique(self, prefix):
        return f"{prefix}_{next(self._numbers):04}"

    def heard(self, text):
        """Whether any request so far held this text."""
        quoted = json.dumps(text)[1:-1]
        return any(quoted in json.dumps(request) for request in self.requests)

    def note_conversation(self, session, messages):
        contents = (message["content"] for message in messages if message.get("role") == "user")
        parts = (part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each))
        self.conversations[session] = [part["text"] for part in parts if "text" in part]

    def times_told(self, session, text):
        return sum(each.count(text) for each in self.conversations.get(session, []))

    @abstractmethod
    def serves(self, path): ...

    @abstractmethod
    def events(self, request, headers):
        """The server-sent events that answer a request."""

    def reply(self, path, request, headers):
        """The content type and the body."""
        events = self.events(request, headers)
        return STREAM, "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def text_of(content):
    """The APIs give content as a string or as a list of parts."""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not model.serves(self.path.partition("?")[0]):
            self.send_error(404)
            return
        request = json.loads(body)
        model.requests.append(request)
        model.header_values.update(self.headers.values())
        content_type, text = model.reply(self.path, request, self.headers)
        stream = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)

    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
