"""A stand-in for zellij from 0.44, whose actions take a pane's id; checked against its source at v0.44.0.

It keeps the traps: an action with no id lands on the focused pane, and one with an unknown id succeeds.
A server started with `--no-focus` has that option of `run`, as 0.45 does.
"""

import itertools
import json
import os
import sys

from tests.standins.ptyhost import Pty, call, serve

CONTRACT = "contract_version_1"


def cli(argv):
    option, _, session = argv[0].partition("=")
    assert option == "--session", "with no name, zellij goes to whichever session is the only one"
    try:
        reply = call(os.path.join(os.environ["ZELLIJ_SOCKET_DIR"], CONTRACT, session), argv[1:])
    except OSError:
        reply = {"code": 1, "out": f"Session '{session}' not found."}
    print(reply["out"], file=sys.stderr if reply["code"] else sys.stdout)
    return reply["code"]


def server(argv):
    path = argv[argv.index("--server") + 1]
    serve(path, Session(os.path.basename(path), "--no-focus" in argv).answer)


def build_parser(has_no_focus):
    import argparse  # here, because the command line should start fast

    class Parser(argparse.ArgumentParser):
        def __init__(self, **options):
            super().__init__(allow_abbrev=False, add_help=False, **options)

        def error(self, message):
            raise ValueError(message)

    parser = Parser()
    commands = parser.add_subparsers(dest="verb", required=True)
    run = commands.add_parser("run")
    run.add_argument("--close-on-exit", action="store_true")
    run.add_argument("command", nargs="+")
    if has_no_focus:
        run.add_argument("--no-focus", action="store_true")
    actions = commands.add_parser("action").add_subparsers(dest="verb", required=True)
    actions.add_parser("list-clients")
    actions.add_parser("list-panes").add_argument("--json", action="store_true", required=True)
    for name in ("close-pane", "dump-screen", "paste", "rename-pane", "write-chars"):
        action = actions.add_parser(name)
        action.add_argument("--pane-id")
        if name not in ("close-pane", "dump-screen"):
            action.add_argument("text")
    return parser, run.format_help()


class Session:
    """Each verb is a method that returns what the command prints."""

    def __init__(self, name, has_no_focus):
        self._env = os.environ | {"ZELLIJ": "0", "ZELLIJ_SESSION_NAME": name}
        self._version = "zellij 0.45.0" if has_no_focus else "zellij 0.44.0"
        self._parser, self._run_help = build_parser(has_no_focus)
        self._numbers = itertools.count()
        self._ptys, self._names = {}, {}
        self._focused = None

    def answer(self, argv):
        self._ptys = {pane: pty for pane, pty in self._ptys.items() if pty.alive}
        if argv in (["--version"], ["run", "--help"]):
            return {"code": 0, "out": self._version if argv == ["--version"] else self._run_help}
        try:
            args = self._parser.parse_args(argv)
        except ValueError as error:
            return {"code": 2, "out": f"error: {error}"}
        verb = getattr(self, args.verb.replace("-", "_"))
        if "pane_id" not in args:
            return {"code": 0, "out": verb(args)}
        pane = args.pane_id or self._focused
        return {"code": 0, "out": (verb(pane, args) if pane in self._ptys else None) or ""}

    def run(self, args):
        number = next(self._numbers)
        pane = f"terminal_{number}"
        self._ptys[pane] = Pty(args.command, self._env | {"ZELLIJ_PANE_ID": str(number)}, os.getcwd())
        if not getattr(args, "no_focus", False):
            self._focused = pane
        return pane

    def list_clients(self, _):
        return f"CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n1         {self._focused}     N/A"

    def list_panes(self, _):
        rows = [
            {
                "id": int(pane.removeprefix("terminal_")),
                "is_plugin": False,
                "is_focused": pane == self._focused,
                "title": self._names.get(pane) or pty.title or f"Pane #{place}",
                "exited": False,
            }
            for place, (pane, pty) in enumerate(self._ptys.items(), 1)
        ]
        # Plugins are numbered apart from terminals.
        bar = {"id": 0, "is_plugin": True, "is_focused": False, "title": "zellij:tab-bar", "exited": False}
        return json.dumps([*rows, bar], indent=2)

    def close_pane(self, pane, _):
        self._ptys.pop(pane).hang_up()

    def dump_screen(self, pane, _):
        return "\n".join(self._ptys[pane].screen())

    def paste(self, pane, args):
        pty = self._ptys[pane]
        pty.write(f"\x1b[200~{args.text}\x1b[201~" if pty.brackets_pastes else args.text)

    def rename_pane(self, pane, args):
        self._names[pane] = args.text

    def write_chars(self, pane, args):
        self._ptys[pane].write(args.text)
