import re
from typing import get_args

from selfid.reasons import Found, Reason
from tests.stages.base import PROJECT

# These say truly that the caller has no pane. Nothing is wrong, so their messages advise nothing.
NO_FAULT = {"no_terminal", "not_in_a_pane", "background_session", "remote_login"}


def test_for_each_reason_code_a_test_follows_the_advice():
    sources = "".join(path.read_text() for path in (PROJECT / "tests").rglob("test_*.py"))
    followed = set(re.findall(r'advice_on\(\s*"(\w+)"', sources))
    assert set(get_args(Reason)) - set(get_args(Found)) - NO_FAULT - followed == set()
