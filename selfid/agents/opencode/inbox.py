"""Gives a message to a session through its server's API."""

import time
import uuid
from typing import Any
from urllib.parse import urlencode

from selfid.agents.base import Letter
from selfid.agents.opencode.api import Api
from selfid.agents.opencode.launch import NoAnswer
from selfid.errors import Undelivered

POLL_SECONDS = 0.03
RECENT_MESSAGES = 10


def post(letter: Letter, api: Api) -> None:
    try:
        with api.understood():
            session = api.record(letter.session)
    except NoAnswer as error:
        raise Undelivered("no_inbox", f"nothing was sent: {error}; restart it, or try --paste") from None
    if session is None:
        cure = "give it a prompt, or open its session there, then send again"
        raise Undelivered("not_ready", f"nothing was sent: OpenCode no longer has the seat's session; {cure}")
    try:
        with api.understood():
            is_held = _post_to_1(letter, session, api) if api.is_version_1 else _post_to_2(letter, api)
        if not is_held:
            raise NoAnswer("OpenCode did not confirm the message")
    except NoAnswer as error:
        raise Undelivered("unconfirmed", f"{error}; it may have arrived, so look before sending again") from None


def _post_to_2(letter: Letter, api: Api) -> bool:
    return bool(api.call("POST", api.path(letter.session, "prompt"), {"text": letter.text}))


def _post_to_1(letter: Letter, session: Any, api: Api) -> bool:
    """It answers before it has stored the message, so that is looked for afterwards."""
    mark, folder = {"selfid": uuid.uuid4().hex}, urlencode({"directory": session["directory"]})
    # Without the session's own agent, the turn would run as the default one, which may be allowed more.
    prompt = {"agent": session.get("agent"), "parts": [{"type": "text", "text": letter.text, "metadata": mark}]}
    api.call("POST", f"{api.path(letter.session, 'prompt_async')}?{folder}", {k: v for k, v in prompt.items() if v})
    give_up = time.monotonic() + letter.seconds
    while time.monotonic() < give_up:
        messages = api.call("GET", f"{api.path(letter.session, 'message')}?{folder}&limit={RECENT_MESSAGES}")
        if any(part.get("metadata") == mark for message in messages for part in message["parts"]):
            return True
        time.sleep(POLL_SECONDS)
    return False
