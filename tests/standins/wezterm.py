"""A stand-in for `wezterm cli` and its server, checked against wezterm/wezterm at 4ff581a8.

Like a GUI, and unlike a bare mux server, it has a focused pane. It never starts a server by itself.
"""

import itertools
import json
import os
import sys

from tests.standins.ptyhost import COLUMNS, ROWS, Pty, call, serve

VERSION = "20250223-062404-4ff581a8"


class Refusal(Exception):
    """Its arguments are the exit code and the message."""


def server_error(reason):
    return Refusal(1, f'unexpected response Ok(ErrorResponse(ErrorResponse {{ reason: "Error: {reason}" }}))')


def cli(argv):
    if argv in (["--version"], ["-V"]):
        print(f"wezterm {VERSION}")
        return 0
    data_home = os.environ.get("XDG_RUNTIME_DIR") or os.path.expanduser("~/.local/share")
    path = os.environ.get("WEZTERM_UNIX_SOCKET") or f"{data_home}/wezterm/sock"
    request = {"argv": argv, "own_pane": os.environ.get("WEZTERM_PANE"), "cwd": os.getcwd()}
    try:
        reply = call(path, request)
        if reply.get("needs_stdin"):
            reply = call(path, request | {"stdin": sys.stdin.buffer.read().decode()})
    except OSError as error:
        reply = {"code": 1, "out": f'failed to connect to Socket("{path}"): {error}'}
    if reply["code"]:
        print(f"ERROR  wezterm > {reply['out']}; terminating", file=sys.stderr)
    else:
        sys.stdout.write(reply["out"])
    return reply["code"]


def mux_server(argv):
    path, *shell = argv
    serve(path, Mux(path, shell).answer)


def build_parser():
    import argparse  # here, because the command line should start fast

    class Parser(argparse.ArgumentParser):
        def __init__(self, **options):
            super().__init__(allow_abbrev=False, add_help=False, **options)

        def error(self, message):
            raise Refusal(2, message)

    parser = Parser()
    parser.add_argument("--skip-config", "-n", action="store_true")
    command = parser.add_subparsers(required=True).add_parser("cli")
    command.add_argument("--no-auto-start", action="store_true")
    command.add_argument("--prefer-mux", action="store_true")
    verbs = command.add_subparsers(dest="verb", required=True)

    def verb(name, *switches):
        added = verbs.add_parser(name)
        added.add_argument("--pane-id", type=int)
        for switch in switches:
            added.add_argument(switch, action="store_true")
        return added

    verbs.add_parser("list").add_argument("--format", choices=["json"], required=True)
    verb("activate-pane")
    verb("get-text")
    verb("kill-pane")
    verb("send-text", "--no-paste").add_argument("text", nargs="?")
    verb("set-tab-title").add_argument("title")
    for starter in verb("spawn"), verb("split-pane", "--left", "--right", "--top", "--bottom"):
        starter.add_argument("--cwd")
        starter.add_argument("prog", nargs="*")
    return parser


class Mux:
    """One window of tabs. Each verb is a method that returns what the command prints."""

    def __init__(self, path, shell):
        self._env = os.environ | {
            "TERM_PROGRAM": "WezTerm",
            "TERM_PROGRAM_VERSION": VERSION,
            "WEZTERM_EXECUTABLE": sys.executable,
            "WEZTERM_EXECUTABLE_DIR": os.path.dirname(sys.executable),
            "WEZTERM_UNIX_SOCKET": path,
        }
        self._shell = shell
        self._parser = build_parser()
        self._pane_ids, self._tab_ids = itertools.count(), itertools.count()
        self._ptys, self._tab_of, self._cwd_of, self._tab_titles = {}, {}, {}, {}
        self._focus_order = []
        self._open(next(self._tab_ids), shell, os.getcwd())

    def answer(self, request):
        self._ptys = {pane: pty for pane, pty in self._ptys.items() if pty.alive}
        self._focus_order = [pane for pane in self._focus_order if pane in self._ptys]
        try:
            args = self._parser.parse_args(request["argv"])
            if args.verb == "list":
                return {"code": 0, "out": json.dumps(list(map(self._row, self._ptys)), indent=2)}
            if args.verb == "send-text" and args.text is None:
                if "stdin" not in request:
                    return {"needs_stdin": True}
                args.text = request["stdin"]
            if getattr(args, "cwd", None):
                args.cwd = os.path.join(request["cwd"], args.cwd)
            verb = getattr(self, args.verb.replace("-", "_"))
            return {"code": 0, "out": verb(self._target(args, request["own_pane"]), args) or ""}
        except Refusal as refusal:
            return dict(zip(("code", "out"), refusal.args, strict=True))

    def _target(self, args, own_pane):
        if args.pane_id is not None:
            return args.pane_id
        if own_pane is None:
            return self._focus_order[-1]
        if not own_pane.isdecimal():
            raise Refusal(1, "invalid digit found in string")
        return int(own_pane)

    def _pty(self, pane):
        if pane not in self._ptys:
            raise server_error(f"no such pane {pane}")
        return self._ptys[pane]

    def _open(self, tab, argv, cwd):
        pane = next(self._pane_ids)
        cwd = cwd if os.path.isdir(cwd) else os.path.expanduser("~")
        env = self._env | {"WEZTERM_PANE": str(pane)}
        try:
            self._ptys[pane] = Pty(argv or self._shell, env, cwd)
        except OSError:  # a missing program still gets a pane and an id
            self._ptys[pane] = Pty(["false"], env, cwd)
        self._tab_of[pane], self._cwd_of[pane] = tab, cwd
        self._focus_order.append(pane)
        return f"{pane}\n"

    def _row(self, pane):
        pty, tab = self._ptys[pane], self._tab_of[pane]
        siblings = [other for other in self._focus_order if self._tab_of[other] == tab]
        return {
            "window_id": 0,
            "tab_id": tab,
            "pane_id": pane,
            "workspace": "default",
            "size": {"rows": ROWS, "cols": COLUMNS, "pixel_width": 0, "pixel_height": 0, "dpi": 0},
            "title": pty.title or "bash",
            "cwd": f"file://{self._cwd_of[pane]}/",
            "cursor_x": 0,
            "cursor_y": 0,
            "cursor_shape": "Default",
            "cursor_visibility": "Visible",
            "left_col": 0,
            "top_row": 0,
            "tab_title": self._tab_titles.get(tab, ""),
            "window_title": "",
            "is_active": pane == siblings[-1],  # within its tab
            "is_zoomed": False,
            "tty_name": pty.tty,
        }

    def activate_pane(self, pane, _):
        self._pty(pane)
        self._focus_order.sort(key=lambda other: other == pane)

    def get_text(self, pane, _):
        lines = self._pty(pane).screen()
        return "\n".join(lines) + "\n" * (ROWS + 1 - len(lines))

    def kill_pane(self, pane, _):
        self._pty(pane).hang_up()
        del self._ptys[pane]

    def send_text(self, pane, args):
        pty, text = self._pty(pane), args.text
        if not args.no_paste:
            text = text.replace("\x1b[200~", "").replace("\x1b[201~", "")
            if pty.brackets_pastes:
                text = f"\x1b[200~{text}\x1b[201~"
            else:
                text = text.replace("\r\n", "\r").replace("\n", "\r")
        pty.write(text)

    def set_tab_title(self, pane, args):
        if pane not in self._ptys:
            raise Refusal(1, "unable to resolve current tab")
        self._tab_titles[self._tab_of[pane]] = args.title

    def spawn(self, _, args):
        """An unknown pane is no error here: the real one opens a new window."""
        return self._open(next(self._tab_ids), args.prog, args.cwd or os.path.expanduser("~"))

    def split_pane(self, pane, args):
        if pane not in self._ptys:
            raise server_error(f"pane_id {pane} invalid")
        return self._open(self._tab_of[pane], args.prog, args.cwd or self._cwd_of[pane])
