"""Each CLI verb turns its arguments into a method and its params."""

import os


class UsageError(Exception):
    pass


def options(args, valued="", flags="", required=""):
    """Parse `--name value` and `--flag` into params. `--name=value` is unknown, as in herdr."""
    found = {}
    words = iter(args)
    for word in words:
        name = word[2:].replace("-", "_") if word.startswith("--") else None
        if name in flags.split():
            found[name] = True
        elif name not in [*valued.split(), *required.split()]:
            raise UsageError(f"unknown option: {word}")
        elif (value := next(words, None)) is None:
            raise UsageError(f"missing value for {word}")
        elif name in ("env", "token", "state_label"):
            key, equals, text = value.partition("=")
            if not (key and equals):
                raise UsageError(f"expected {word} KEY=VALUE")
            found.setdefault("env" if name == "env" else f"{name}s", {})[key] = text
        elif name == "clear_token":
            found.setdefault("tokens", {})[value] = None
        elif name in ("seq", "ttl_ms", "lines"):
            if not value.isdecimal():
                raise ValueError(f"invalid value for {word}: {value}")
            found[name] = int(value)
        else:
            found[name] = value.strip() if name == "source" else value
    for name in required.split():
        if not found.get(name):
            raise UsageError(f"missing required --{name}")
    return found


def pane_options(args, *kinds, **named_kinds):
    if not args:
        raise UsageError("usage: herdr pane <verb> <pane_id> ...")
    return {"pane_id": args[0]} | options(args[1:], *kinds, **named_kinds)


def pane_text(args, key):
    if len(args) < 2:
        raise UsageError(f"usage: herdr pane <verb> <pane_id> <{key}>")
    return {"pane_id": args[0], key: " ".join(args[1:])}


def chosen_pane(found):
    return os.environ.get("HERDR_PANE_ID") if found.get("current") else found.get("pane")


def pane_list(args):
    return "pane.list", {"workspace_id": options(args, "workspace").get("workspace")}


def pane_current(args):
    caller = options(args, "pane", "current").get("pane") or os.environ.get("HERDR_PANE_ID")
    return "pane.current", {"caller_pane_id": caller}


def pane_process_info(args):
    return "pane.process_info", {"pane_id": chosen_pane(options(args, "pane", "current"))}


def pane_rename(args):
    return "pane.rename", {"pane_id": args[0]} if args[1:] == ["--clear"] else pane_text(args, "label")


def pane_read(args):
    found = pane_options(args, "source lines format", "ansi raw")
    return "pane.read", found | {"source": found.get("source", "recent").replace("-", "_")}


def pane_split(args):
    if args and not args[0].startswith("--"):
        args = ["--pane", *args]
    found = options(args, "pane ratio cwd env", "current focus no_focus", required="direction")
    if found["direction"] not in ("right", "down"):
        raise UsageError(f"invalid split direction: {found['direction']}")
    return "pane.split", found | {"target_pane_id": chosen_pane(found)}


def pane_move(args):
    found = pane_options(
        args, "tab split target_pane ratio workspace label tab_label", "new_tab new_workspace focus no_focus"
    )
    kinds = [kind for kind in ("tab", "new_tab", "new_workspace") if kind in found]
    if len(kinds) != 1:
        raise UsageError("usage: herdr pane move <pane_id> --tab ID|--new-tab|--new-workspace")
    destination = {"type": kinds[0], "tab_id": found.get("tab"), "workspace_id": found.get("workspace")}
    return "pane.move", {"pane_id": args[0], "destination": destination, "focus": "no_focus" not in found}


def pane_report_agent_session(args):
    valued = "seq agent_session_id agent_session_path session_start_source"
    return "pane.report_agent_session", pane_options(args, valued, required="source agent")


def pane_report_metadata(args):
    found = pane_options(
        args,
        "agent applies_to_source title display_agent state_label token clear_token seq ttl_ms",
        "clear_title clear_display_agent clear_state_labels",
        required="source",
    )
    if any(name.removeprefix("clear_") in found for name in found if name.startswith("clear_")):
        raise UsageError("cannot set and clear the same metadata field")
    if found.keys() <= {"pane_id", "source", "agent", "applies_to_source", "seq", "ttl_ms"}:
        raise UsageError("missing metadata field to set or clear")
    return "pane.report_metadata", found


def agent_get(args):
    if len(args) != 1:
        raise UsageError("usage: herdr agent get <target>")
    return "agent.get", {"target": args[0]}


def agent_rename(args):
    if len(args) != 2:
        raise UsageError("usage: herdr agent rename <target> <name>|--clear")
    return "agent.rename", {"target": args[0], "name": None if args[1] == "--clear" else args[1]}


VERBS = {
    ("agent", "get"): agent_get,
    ("agent", "list"): lambda args: ("agent.list", options(args)),
    ("agent", "rename"): agent_rename,
    ("api", "snapshot"): lambda args: ("session.snapshot", options(args)),
    ("pane", "close"): lambda args: ("pane.close", pane_options(args)),
    ("pane", "current"): pane_current,
    ("pane", "get"): lambda args: ("pane.get", pane_options(args)),
    ("pane", "list"): pane_list,
    ("pane", "move"): pane_move,
    ("pane", "process-info"): pane_process_info,
    ("pane", "read"): pane_read,
    ("pane", "rename"): pane_rename,
    ("pane", "report-agent-session"): pane_report_agent_session,
    ("pane", "report-metadata"): pane_report_metadata,
    ("pane", "run"): lambda args: ("pane.send_input", pane_text(args, "text") | {"keys": ["Enter"]}),
    ("pane", "send-text"): lambda args: ("pane.send_text", pane_text(args, "text")),
    ("pane", "split"): pane_split,
}
