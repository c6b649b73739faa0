"""The command line: global options, output and exit codes."""

import json
import os
import sys

from . import PROTOCOL, VERSION, ApiError, client
from .verbs import VERBS, UsageError

SILENT = {"pane.send_input", "pane.send_text", "pane.report_agent_session", "pane.report_metadata"}


def main(args):
    try:
        return run(take_global_options(args))
    except UsageError as error:
        print(error, file=sys.stderr)
        return 2
    except (OSError, ValueError) as error:
        print(f"Error: Custom {{ kind: Other, error: {json.dumps(str(error))} }}", file=sys.stderr)
        return 1


def take_global_options(args):
    """Like herdr, take these from anywhere before `--`, even out of a label."""
    kept, last = [], []
    words = iter(args)
    for word in words:
        option, equals, value = word.partition("=")
        if word == "--":
            kept += [word, *words]
        elif option == "--session":
            choose_session(value if equals else next(words, None))
        elif option in ("--remote", "--remote-keybindings"):
            raise UsageError(f"error: {option} can only be used with the default launch command")
        elif word == "--handoff":
            last = [word]
        else:
            kept.append(word)
    return kept + last


def choose_session(name):
    if name is None:
        raise UsageError("error: missing value for --session")
    os.environ["HERDR_SESSION"] = name
    os.environ.pop("HERDR_SOCKET_PATH", None)


def run(args):
    # The imports wait until they are needed, to keep the other commands quick.
    match args:
        case []:
            from .attach import attach

            return attach()
        case ["server"]:
            from .server import serve

            return serve()
        case ["server", "--handoff-import", state_file, _]:
            from .server import serve

            return serve(state_file)
        case ["--version" | "-V"]:
            print(f"herdr {VERSION}")
            return 0
        case [noun, verb, *rest] if (noun, verb) in VERBS:
            method, params = VERBS[noun, verb](rest)
            quiet = method in SILENT
            return send(method, params, "cli:request" if quiet else f"cli:{noun}:{verb.replace('-', '_')}")
    raise UsageError(f"unknown command: {' '.join(args)}")


def send(method, params, request_id):
    try:
        check_protocol()
        reply = client.call(method, params, request_id)
    except ApiError as error:
        reply = error.envelope(request_id)
    line = json.dumps(reply, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    if "error" in reply:
        print(line, file=sys.stderr)
        return 1
    if method == "pane.read":
        sys.stdout.write(reply["result"]["read"]["text"])
    elif method not in SILENT:
        print(line)
    return 0


def check_protocol():
    try:
        protocol = client.call("ping", {}).get("result", {}).get("protocol")
    except (FileNotFoundError, ConnectionRefusedError):
        raise ApiError("server_not_running", f"no herdr server is running at {client.socket_path()}") from None
    if protocol is None:
        raise ValueError("the reply to ping is not a pong")
    if protocol != PROTOCOL:
        raise ApiError("protocol_mismatch", f"client protocol {PROTOCOL} is not server protocol {protocol}")
