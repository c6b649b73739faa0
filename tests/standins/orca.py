"""A stand-in for Orca, checked against its source at 56516624 (1.4.178-rc.2).

Four programs, as in the real one: the command line, the app that it calls, the daemon that holds the
PTYs and outlives the app, and the hook that agents run. Here the daemon also keeps the tabs.
"""

import json
import os
import re
import sys
import threading
import time
from functools import reduce

from tests.standins.ptyhost import Pty, call, serve

VERSION = "1.4.178-rc.2"
DAEMON_FILES = "daemon/daemon-v36"
PANE_KEY = re.compile(r"([^:]+):([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
SWITCHES = {"enter", "focus", "include-visual-layouts", "interrupt", "json", "screen"}
FLAGS = {
    "status": [],
    "diagnostics memory": [],
    "terminal close": ["terminal"],
    "terminal create": ["worktree", "command", "title", "focus"],
    "terminal list": ["limit", "include-visual-layouts"],
    "terminal read": ["terminal", "screen"],
    "terminal rename": ["terminal", "title"],
    "terminal send": ["terminal", "text", "enter", "interrupt"],
    "terminal split": ["terminal", "direction", "command"],
}
REDIRECTS = ["ORCA_ENVIRONMENT", "ORCA_PAIRING_CODE", "ORCA_REMOTE_PAIRING"]
HOOK_FIELDS = {
    "paneKey": "ORCA_PANE_KEY",
    "tabId": "ORCA_TAB_ID",
    "launchToken": "ORCA_AGENT_LAUNCH_TOKEN",
    "worktreeId": "ORCA_WORKTREE_ID",
    "env": "ORCA_AGENT_HOOK_ENV",
    "version": "ORCA_AGENT_HOOK_VERSION",
}


class Failure(Exception):
    def __init__(self, code, message=None):
        self.reply = {"ok": False, "error": {"code": code, "message": message or code}}


def new_uuid():
    import uuid  # imports inside functions keep the command line's start fast

    return str(uuid.uuid4())


def read(path):
    with open(path) as file:
        return file.read()


def publish(path, text):
    with open(os.open(f"{path}~", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
    os.replace(f"{path}~", path)


def cli(argv):
    config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    user_data = os.environ.get("ORCA_USER_DATA_PATH") or f"{config_home}/orca"
    try:
        command, flags = parse(argv)
        reply = status(user_data) if command == "status" else ask_app(user_data, command, flags)
    except Failure as failure:
        reply = {"id": "local", **failure.reply, "_meta": {"runtimeId": None}}
    print(json.dumps(reply, indent=2))
    # The source exits 1 on a failure, but released builds have been seen to exit 0.
    return 0 if reply["ok"] or os.path.exists(f"{user_data}/failures-exit-zero") else 1


def parse(argv):
    words, flags = [], {}
    while argv:
        token, *argv = argv
        name, equals, value = token.removeprefix("--").partition("=")
        if not token.startswith("--"):
            words.append(token)
        elif equals:
            flags[name] = value
        elif name in SWITCHES:
            flags[name] = True
        else:
            flags[name] = argv.pop(0) if argv and not argv[0].startswith("--") else ""
    command = " ".join(words)
    if command not in FLAGS:
        raise Failure("invalid_argument", f"Unknown command: {command}")
    if not flags.pop("json", None):
        raise Failure("invalid_argument", "The stand-in speaks only --json")
    if unknown := flags.keys() - FLAGS[command]:
        raise Failure("invalid_argument", f"Unknown flag --{min(unknown)} for command: {command}")
    # An empty value counts as no flag at all.
    return command, {name: value for name, value in flags.items() if value}


def ask_app(user_data, command, flags):
    if any(map(os.environ.get, REDIRECTS)):
        raise Failure("runtime_unavailable", "The environment sent this call to another runtime")
    params = dict(flags)
    if command == "terminal list":
        params["includeVisualLayouts"] = params.pop("include-visual-layouts", False)
    try:
        runtime = json.loads(read(f"{user_data}/orca-runtime.json"))
        request = {"id": "1", "authToken": runtime["authToken"], "method": command.replace(" ", ".")}
        return call(runtime["transports"][0]["endpoint"], request | {"params": params})
    except OSError:
        raise Failure("runtime_unavailable", "Could not connect to the running Orca app.") from None


def status(user_data):
    """It succeeds whether or not the app runs."""
    try:
        runtime_id = ask_app(user_data, "status get", {})["_meta"]["runtimeId"]
        pid = json.loads(read(f"{user_data}/orca-runtime.json"))["pid"]
        state, version = "ready", {"appVersion": VERSION}
    except Failure:
        runtime_id, pid, state, version = None, None, "not_running", {}
    result = {
        "target": {"kind": "local"},
        "app": {"running": bool(pid), "pid": pid},
        "runtime": {"state": state, "reachable": bool(pid), "runtimeId": runtime_id, **version},
        "graph": {"state": state},
    }
    return {"id": "local-status", "ok": True, "result": result, "_meta": {"runtimeId": runtime_id or "none"}}


def hook(argv):
    """What Orca's script for an agent does. It never fails and never says whether it posted."""
    from http.client import HTTPConnection
    from urllib.parse import urlencode

    (agent,) = argv
    if agent == "claude":
        print("{}")
    payload, env = sys.stdin.read().rstrip("\n"), dict(os.environ)
    if os.access(endpoint := env.get("ORCA_AGENT_HOOK_ENDPOINT", ""), os.R_OK):
        env |= dict(line.split("=", 1) for line in read(endpoint).splitlines())
    port, token = env.get("ORCA_AGENT_HOOK_PORT"), env.get("ORCA_AGENT_HOOK_TOKEN")
    in_background = agent == "claude" and env.get("CLAUDE_JOB_DIR")
    if in_background or not (payload and port and token and env.get("ORCA_PANE_KEY")):
        return
    form = {field: env.get(variable, "") for field, variable in HOOK_FIELDS.items()} | {"payload": payload}
    headers = {"Content-Type": "application/x-www-form-urlencoded", "X-Orca-Agent-Hook-Token": token}
    try:
        connection = HTTPConnection("127.0.0.1", int(port), timeout=1.5)
        connection.request("POST", f"/hook/{agent}", urlencode(form), headers)
        connection.getresponse()
    except OSError:
        return


def ask_daemon(user_data, method, **params):
    return call(f"{user_data}/{DAEMON_FILES}.sock", {"method": method, "params": params})


def app(_):
    user_data, runtime_id, token = os.environ["ORCA_USER_DATA_PATH"], new_uuid(), new_uuid()
    ask_daemon(user_data, "app.started", hook_env=serve_hooks(user_data))

    def answer(request):
        if request.get("authToken") == token:
            reply = ask_daemon(user_data, request["method"], **request.get("params", {}))
        else:
            reply = Failure("unauthorized", "Invalid auth token").reply
        return {"id": request.get("id"), **reply, "_meta": {"runtimeId": runtime_id}}

    endpoint = f"{user_data}/o-{os.getpid()}-{runtime_id[:4]}.sock"
    runtime = {
        "runtimeId": runtime_id,
        "pid": os.getpid(),
        "transports": [{"kind": "unix", "endpoint": endpoint}],
        "authToken": token,
        "startedAt": int(time.time() * 1000),
    }
    publish(f"{user_data}/orca-runtime.json", json.dumps(runtime))
    serve(endpoint, answer)


def serve_hooks(user_data):
    """Listen on loopback, and return the variables that lead a hook there."""
    from http.server import BaseHTTPRequestHandler
    from socketserver import ThreadingTCPServer
    from urllib.parse import parse_qsl

    token = new_uuid()

    class Hooks(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if self.headers["X-Orca-Agent-Hook-Token"] != token:
                self.send_response_only(403)
            elif self.path not in ("/hook/claude", "/hook/codex"):
                self.send_response_only(404)
            else:
                form = dict(parse_qsl(body, keep_blank_values=True))
                ask_daemon(user_data, "app.posted", agent=self.path.removeprefix("/hook/"), form=form)
                self.send_response_only(204)  # also when the post is dropped
            self.end_headers()

    server = ThreadingTCPServer(("127.0.0.1", 0), Hooks)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    values = {"PORT": server.server_address[1], "TOKEN": token, "ENV": "production", "VERSION": 1}
    env = {f"ORCA_AGENT_HOOK_{name}": str(value) for name, value in values.items()}
    endpoint = f"{user_data}/agent-hooks/endpoint.env"
    publish(endpoint, "".join(f"{name}={value}\n" for name, value in env.items()))
    return env | {"ORCA_AGENT_HOOK_ENDPOINT": endpoint}


def daemon(argv):
    options = dict(zip(argv[::2], argv[1::2], strict=True))
    record = {"pid": os.getpid(), "startedAtMs": int(time.time() * 1000), "appVersion": VERSION}
    publish(options["--pid-record"], json.dumps(record))
    serve(options["--socket"], Workspace().answer)


class Pane:
    def __init__(self, tab, leaf, worktree, shell, env):
        self.tab, self.leaf, self.worktree = tab, leaf, worktree
        self.handle = f"term_{new_uuid()}"
        self.pty_id = f"{worktree}@@{new_uuid()[:8]}"
        self.incarnation = new_uuid()
        self.first_key = self.registered_key = f"{tab}:{leaf}"
        identity = {
            "ORCA_AGENT_LAUNCH_TOKEN": new_uuid(),  # really only in panes opened for an agent
            "ORCA_PANE_KEY": self.first_key,
            "ORCA_TAB_ID": tab,
            "ORCA_TERMINAL_HANDLE": self.handle,
            "ORCA_WORKTREE_ID": worktree,
            "TERM_PROGRAM": "Orca",
            "TERM_PROGRAM_VERSION": VERSION,
        }
        self.pty = Pty(shell, os.environ | env | identity, path_of(worktree))
        self._renamed = None, 0

    def rename(self, title):
        self._renamed = title, len(self.pty.titles)

    @property
    def title(self):
        """The newer of the program's title and the last rename."""
        title, titles_before = self._renamed
        return [title, *self.pty.titles[titles_before:]][-1]


def path_of(worktree):
    return worktree.partition("::")[2]


def pane_split(first, second):
    return {"type": "pane-split", "direction": "horizontal", "first": first, "second": second}


class Workspace:
    """A request for `terminal.list` runs `terminal_list`. Only tests call the `stage_` methods."""

    def __init__(self):
        self._panes, self._worktrees, self._posts = [], [], []
        self._titles, self._closed_tabs, self._hook_env = {}, set(), {}
        self._settings = {"shell": [], "cap": None, "omitted_hosts": [], "extra_rows": [], "errors": {}}

    def answer(self, request):
        method = request["method"]
        tabs = {pane.tab for pane in self._panes}
        self._panes = [pane for pane in self._panes if pane.pty.alive]
        self._closed_tabs |= tabs - {pane.tab for pane in self._panes}
        try:
            if code := self._settings["errors"].get(method):
                raise Failure(code)
            if not (run := getattr(self, method.replace(".", "_"), None)):
                raise Failure("method_not_found", f"Unknown method: {method}")
            return {"ok": True, "result": run(**request["params"])}
        except Failure as failure:
            return failure.reply

    def _find(self, handle):
        if not self._panes:
            raise Failure("terminal_handle_stale" if handle else "no_active_terminal")
        if not handle:  # the "active terminal" is the first tab's active pane, whichever tab shows
            return self._tab(self._panes[0].tab)[-1]
        for pane in self._panes:
            if pane.handle == handle:
                return pane
        raise Failure("terminal_handle_stale")

    def _tab(self, tab):
        """Its panes; the active one comes last."""
        return [pane for pane in self._panes if pane.tab == tab]

    def _tab_title(self, tab):
        return (self._titles.get(tab) or "").strip() or self._tab(tab)[-1].pty.title or "Terminal 1"

    def _open(self, tab, leaf, worktree, command=None):
        pane = Pane(tab, leaf, worktree, self._settings["shell"], self._hook_env)
        self._panes.append(pane)
        if command:
            pane.pty.write(f"{command}\n")
        return pane

    def _row(self, pane):
        return {
            "handle": pane.handle,
            "ptyId": pane.pty_id,
            "incarnationId": pane.incarnation,
            "orphaned": False,
            "worktreeId": pane.worktree,
            "worktreePath": path_of(pane.worktree),
            "branch": "refs/heads/main",
            "tabId": pane.tab,
            "leafId": pane.leaf,
            "title": pane.title or self._tab_title(pane.tab),
            "connected": True,
            "writable": True,
            "lastOutputAt": int(time.time() * 1000),
            "preview": "\n".join(pane.pty.screen()[-6:]),
            "executionHostId": "local",
        }

    def _layout(self, worktree, rows):
        """Made from the listed rows alone, so a split tab that was cut short looks unsplit."""
        tabs = []
        rows = [row for row in rows if row["worktreeId"] == worktree]
        for tab in dict.fromkeys(row["tabId"] for row in rows):
            members = [row for row in rows if row["tabId"] == tab]
            leaves = [
                {"type": "terminal", "active": row is members[-1]}
                | {field: row[field] for field in ("handle", "tabId", "leafId", "title", "connected")}
                for row in members
            ]
            tree = reduce(pane_split, leaves)
            title = self._tab_title(tab) if self._tab(tab) else members[-1]["title"]
            tabs.append({"tabId": tab, "title": title, "activeLeafId": members[-1]["leafId"], "panes": tree})
        root = {"type": "group", "groupId": "group", "activeTabId": tabs[-1]["tabId"], "tabs": tabs}
        return {"worktreeId": worktree, "worktreePath": path_of(worktree), "root": root}

    def status_get(self):
        return {"graphStatus": "ready", "appVersion": VERSION}

    def terminal_list(self, limit=200, includeVisualLayouts=True):
        rows = [*map(self._row, self._panes), *self._settings["extra_rows"]]
        listed = rows[: int(limit)][: self._settings["cap"]]
        omitted = self._settings["omitted_hosts"]
        hosts = {"local", *(row.get("executionHostId", "local") for row in rows)} - set(omitted or ())
        result = {
            "terminals": listed,
            "topologyRevisions": {row["worktreeId"]: 1 for row in rows},
            "totalCount": len(rows),
            "truncated": len(listed) < len(rows),
        }
        if omitted is not None:
            result["hostScope"] = {"hostIds": sorted(hosts), "omittedHostIds": omitted}
        if includeVisualLayouts and (placed := [row for row in listed if not row["orphaned"]]):
            worktrees = dict.fromkeys(row["worktreeId"] for row in placed)
            result["visualLayouts"] = [self._layout(worktree, placed) for worktree in worktrees]
        return result

    def diagnostics_memory(self):
        sessions = {}
        for pane in self._panes:
            session = {"sessionId": pane.pty_id, "paneKey": pane.registered_key, "pid": pane.pty.pid}
            sessions.setdefault(pane.worktree, []).append(session | {"cpu": 0, "memory": 0})
        return {"worktrees": [{"worktreeId": key, "sessions": value} for key, value in sessions.items()]}

    def terminal_rename(self, terminal=None, title=None):
        pane = self._find(terminal)
        self._titles[pane.tab] = title
        pane.rename(title)
        return {"rename": {"handle": pane.handle, "tabId": pane.tab, "title": title}}

    def terminal_create(self, worktree=None, command=None, title=None, focus=False):
        matches = [key for key in self._worktrees if worktree in (None, f"id:{key}", f"path:{path_of(key)}")]
        if not matches:
            raise Failure("selector_not_found")
        pane = self._open(new_uuid(), new_uuid(), matches[0], command)
        self._titles[pane.tab] = title
        created = {"handle": pane.handle, "tabId": pane.tab, "worktreeId": pane.worktree, "title": title}
        # The window opens these itself, and then names neither the pane nor its PTY.
        if not (focus or re.match(r"(\S*/)?(claude|codex)(\s|$)", command or "")):
            created |= {"paneKey": pane.first_key, "ptyId": pane.pty_id}
        return {"terminal": created | {"surface": "visible"}}

    def terminal_split(self, terminal=None, direction="horizontal", command=None):
        if direction not in ("horizontal", "vertical"):
            raise Failure("invalid_argument", "--direction must be horizontal or vertical")
        beside = self._find(terminal)
        pane = self._open(beside.tab, new_uuid(), beside.worktree, command)
        return {"split": {"handle": pane.handle, "tabId": pane.tab, "paneRuntimeId": 1}}

    def terminal_close(self, terminal=None):
        pane = self._find(terminal)
        pane.pty.hang_up()
        self._panes.remove(pane)
        if not self._tab(pane.tab):
            self._closed_tabs.add(pane.tab)
        return {"close": {"handle": pane.handle, "tabId": pane.tab, "ptyKilled": True}}

    def terminal_send(self, terminal=None, text="", enter=False, interrupt=False):
        pane = self._find(terminal)
        if not (data := text + "\r" * enter + "\x03" * interrupt):
            raise Failure("runtime_error", "invalid_terminal_send")
        pane.pty.write(data)
        return {"send": {"handle": pane.handle, "accepted": True, "bytesWritten": len(data.encode())}}

    def terminal_read(self, terminal=None, screen=False):
        pane = self._find(terminal)
        found = {"handle": pane.handle, "status": "running", "tail": pane.pty.screen(), "truncated": False}
        return {"terminal": found | {"nextCursor": None, "source": "screen" if screen else "stream"}}

    def app_started(self, hook_env):
        self._hook_env = hook_env
        for pane in self._panes:
            pane.registered_key = None

    def app_posted(self, agent, form):
        key, tab = form.get("paneKey", "").strip(), form.get("tabId", "").strip()
        for pane in self._panes:
            if key == pane.first_key != f"{pane.tab}:{pane.leaf}":  # a detached pane's old key is an alias
                key, tab = f"{pane.tab}:{pane.leaf}", pane.tab
        try:
            is_object = isinstance(json.loads(form.get("payload", "")), dict)
        except ValueError:
            is_object = False
        parts = PANE_KEY.fullmatch(key) if len(key) <= 200 else None
        accepted = is_object and parts and tab in ("", parts[1]) and parts[1] not in self._closed_tabs
        self._posts.append(form | {"agent": agent, "landedOn": key if accepted else None})

    def stage_set(self, **settings):
        self._settings |= settings

    def stage_open(self, tab, leaf, worktree):
        if worktree not in self._worktrees:
            self._worktrees.append(worktree)
        self._open(tab, leaf, worktree)

    def stage_detach(self, terminal):
        pane = self._find(terminal)
        pane.tab = new_uuid()

    def stage_rows(self):
        return [self._row(pane) | {"label": self._titles.get(pane.tab) or ""} for pane in self._panes]

    def stage_posts(self):
        return self._posts
