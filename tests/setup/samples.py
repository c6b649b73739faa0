"""Agents' settings as people and programs write them."""

import json

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "~/bin/lint 'é"}]}
SETTINGS = {"model": "opus", "env": {"GREETING": "hé"}, "hooks": {"PreToolUse": [THEIR_HOOK], "Stop": [THEIR_HOOK]}}

JSON = {
    "empty": "",
    "blank": " \n\n",
    "empty object": "{}",
    "empty object on two lines": "{\n}\n",
    "two spaces": json.dumps(SETTINGS, indent=2, ensure_ascii=False) + "\n",
    "tabs and escapes": json.dumps(SETTINGS, indent="\t"),
    "one line": json.dumps(SETTINGS, separators=(",", ":")),
    "by hand": '{\n    "allow": ["a", "b\\/c"],\n\n    "limit" : 1.50e3, "text": "}],\\"hooks\\": {"\n}\n\n',
    "spaced": '{ "hooks": { "PreToolUse": [ { "hooks": [] } ] } }\n',
    "empty hooks": '{\n  "hooks": {},\n  "model": "opus"\n}\n',
    "empty events": '{\n  "hooks": {\n    "PreToolUse": [],\n    "SessionStart": [\n    ]\n  }\n}\n',
    "repeated key": '{"hooks": {"Stop": []}, "a": 1, "a": 2, "hooks": {"Stop": []}}',
    "mixed line ends": '{\r\n  "a": 1,\n  "b": 2\r\n}\n',
}

TOML = {
    "empty": "",
    "comment only": "# mine\n",
    "no last line end": 'model = "o3"',
    "blank lines at the end": 'model = "o3"\n\n\n',
    "other tables": '# mine\nmodel = "o3"  # é\n\n[projects."/a b"]\ntrust_level = "trusted"\n# the end\n',
    "table": '[tui]\nanimations = false\n\n# servers\n[mcp_servers.a]\ncommand = "a"\n',
    "table last": "[tui]\nanimations = false",
    "empty table": "[tui]\n",
    "indented table": "[tui]  # screen\n    animations = false\n",
    "subtable only": '[tui.keymap]\nquit = "q"\n',
    "subtable first": '[tui.keymap]\nquit = "q"\n\n[other]\na = 1\n\n[tui]\nanimations = false\n',
    "subtable apart": '[tui]\nanimations = false\n\n[other]\na = 1\n\n[tui.keymap]\nquit = "q"\n',
    "dotted key": 'tui.animations = false\nmodel = "o3"\n\n[other]\na = 1\n',
    "dotted keys apart": 'tui.animations = false\nmodel = "o3"\ntui.theme = "dark"\n',
    "dotted key and subtable": 'tui.animations = false\n[tui.keymap]\nquit = "q"\n',
    "dotted list": 'tui.terminal_title = ["model"]\ntui.animations = false\n',
    "inline table": "tui = { animations = false }  # mine\n",
    "tight inline table": "tui={animations=false}\n",
    "empty inline table": "tui = {}\n",
    "inline list": 'tui = { terminal_title = ["model"], animations = false }\n',
    "list": '[tui]\nterminal_title = ["model", "status"] # mine\n',
    "spaced list": "[ 'tui' ]\n\"terminal_title\"=[ 'model' ,'status' ]\n",
    "empty list": "[tui]\nterminal_title = []\n",
    "trailing comma": '[tui]\nterminal_title = ["model",]\n',
    "long list": '[tui]\nterminal_title = [\n  "model",  # first\n  "status",\n  # "thread-id",\n]\n',
    "long list without comma": '[tui]\nterminal_title = [\n  "model",\n  "status"  # last\n]\n',
    "the default list": '[tui]\nterminal_title = ["activity", "thread-name", "project-name"]\n',
    "a profile's list": '[profiles.a.tui]\nterminal_title = ["thread-id"]\n',
    "table in a string": 'note = """\n[tui]\nterminal_title = ["model"]\n"""\n',
    "arrays of tables apart": "[[a.b]]\nx = 1\n\n[c]\ny = 1\n\n[[a.b]]\nx = 2\n",
    "mixed line ends": '[tui]\r\nanimations = false\nterminal_title = ["model"]\r\n',
}

FILES = {".claude/settings.json": "claude", ".codex/hooks.json": "codex", ".codex/config.toml": "codex"}


def put(home, name, content):
    path = home.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def damaged(data, random):
    """The bytes with a few pieces cut, repeated or swapped for punctuation."""
    pieces = [*(bytes([byte]) for byte in b"\0\xff\t\r\n \"'[]{},:=#&*!?.-\\"), b"!!int ", b"!!map ", b"!!timestamp "]
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(data) + 1)
        end = start + random.choice((0, 1, 1, 8))
        data = data[:start] + random.choice((b"", data[start:end] * 2, random.choice(pieces))) + data[end:]
    return data
