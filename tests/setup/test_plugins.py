"""`install` for OpenCode, Gemini CLI, Qwen Code, Copilot CLI and pi."""

import json

import pytest

OTHERS = ["copilot", "gemini", "opencode", "pi", "qwen"]


def files_in(home):
    return {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file() and ".local" not in path.parts}


def write(home, name, data):
    path = home.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def checks_of(home, agent):
    return [check for check in home.selfid("doctor", "--json").json["checks"] if check["topic"] == agent]


@pytest.mark.parametrize("agent", OTHERS)
def test_install_can_be_repeated_and_uninstall_leaves_the_users_files_as_they_were(home, agent):
    write(home, ".config/opencode/tui.json", b'\xef\xbb\xbf{\r\n\t"plugin": ["mine"]\r\n}\r\n')
    for folder in (".gemini", ".qwen", ".copilot", ".pi/agent"):
        write(home, f"{folder}/settings.json", b'{"theme": "dark"}')
    before = files_in(home)
    assert {check["level"] for check in checks_of(home, agent)} == {"advice"}

    assert all(edit["changed"] for edit in home.selfid("install", agent, "--json").json["edits"])
    assert not any(edit["changed"] for edit in home.selfid("install", agent, "--json").json["edits"])
    assert {check["level"] for check in checks_of(home, agent)} == {"ok"}

    assert home.selfid("uninstall", agent).code == 0
    assert files_in(home) == before


def test_a_plugin_of_the_users_with_our_name_is_neither_replaced_nor_removed(home):
    write(home, ".config/opencode/plugins/selfid.js", b"export default {}\n")
    before = files_in(home)

    refused = home.selfid("install", "opencode")

    assert (refused.code, "not written by selfid" in refused.err) == (1, True)
    assert home.selfid("uninstall", "opencode").code == 0
    assert files_in(home) == before


@pytest.mark.parametrize(
    ("agent", "switch"),
    [
        ("gemini", {"hooksConfig": {"enabled": False}}),
        ("qwen", {"disableAllHooks": True}),
        ("copilot", {"disableAllHooks": True}),
    ],
)
def test_doctor_sees_that_hooks_are_switched_off(home, agent, switch):
    write(home, f".{agent}/settings.json", json.dumps(switch).encode())
    home.selfid("install", agent)

    (problem,) = [check["detail"] for check in checks_of(home, agent) if check["level"] == "problem"]
    assert "no hook runs" in problem
