"""The input boxes of the agents that draw them in a frame, on screens cut down from the real ones."""

import pytest

from selfid import agents

RULE, TOP, BOTTOM = "─" * 40, "▄" * 40, "▀" * 40
GEMINI_FOOTER = " workspace (/directory)   sandbox\n ~/work   no sandbox"
DIALOG = "╭──╮\n│ Allow execution of [Shell]? │\n│ ● 1. Allow once │\n│   2. No, suggest changes (esc) │\n╰──╯"


def opencode(*lines, mode="Build · Mock Model"):
    rows = (f"  ┃  {line:<38}   a sidebar" for line in ("", *lines, "", mode))
    return "\n".join(["  ┃  an earlier prompt", "", *rows, f"  ╹{BOTTOM}", "  ctrl+p commands"])


SCREENS = [
    ("gemini", f"{TOP}\n >   Type your message or @path/to/file\n{BOTTOM}\n{GEMINI_FOOTER}", ""),
    ("gemini", f"{RULE}\n YOLO\n{RULE}\n * one\n   two\n{RULE}\n{GEMINI_FOOTER}", "one\n   two"),
    ("gemini", f"{TOP}\n !   Type your shell command\n{BOTTOM}\n{GEMINI_FOOTER}", None),
    ("gemini", f"{TOP}\n (r:)    Type your message or @path/to/file\n{BOTTOM}\n{GEMINI_FOOTER}", None),
    ("gemini", f"{TOP}\n > an earlier prompt\n{BOTTOM}\n{DIALOG}", None),
    ("qwen", f"{RULE}\n>   Type your message or @path/to/file\n{RULE}\n  ➜ work", ""),
    ("qwen", f"{RULE}\n!   Type your message or @path/to/file\n{RULE}\n  ➜ work", None),
    ("copilot", f"{RULE}\n\u276f\n{RULE}\n Interactive", ""),
    ("copilot", f"{RULE}\n! Execute shell command\n{RULE}\n Shell", None),
    ("copilot", f"  │{RULE}\n  │\u276f\n  │{RULE}\n  │ ← use sidebar", None),
    ("pi", f"── ⠹ Working {RULE}\n\n{RULE}\n~/work\nmock-model", ""),
    ("pi", f"{RULE}\n!\n{RULE}\n~/work\nmock-model", "!"),
    ("opencode", opencode(""), ""),
    ("opencode", opencode('Ask anything… "Fix broken tests"'), ""),
    ("opencode", opencode("one", "two"), "one\ntwo"),
    ("opencode", opencode("", mode="Shell"), None),
    ("opencode", "  ┃  △ Permission required\n  ┃   Allow once   Reject   enter confirm", None),
]


@pytest.mark.parametrize(("agent", "screen", "draft"), SCREENS)
def test_what_is_in_the_box(agent, screen, draft):
    assert agents.driver(agent).draft(screen) == draft
    assert agents.driver(agent).draft("") is None


def test_opencodes_palette_is_a_dialog_though_its_box_still_shows():
    driver = agents.driver("opencode")
    assert driver.shows_dialog(f"      Commands            esc\n{opencode('')}")
    assert not driver.shows_dialog(f"{opencode('')}      esc interrupt")
