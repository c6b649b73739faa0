"""How Codex is started again on a thread."""

import os
from collections.abc import Mapping, Sequence
from glob import escape, glob
from typing import Any

from selfid.agents.base import Resumption
from selfid.agents.codex.launch import home_folder
from selfid.agents.options import Given, Option, as_arguments
from selfid.agents.transcripts import rows_with
from selfid.errors import NotResumable
from selfid.model import Env

PLAIN_KEYS = {
    *("model", "model_provider", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity", "profile"),
    *("sandbox_mode", "sandbox_workspace_write", "approval_policy", "permissions", "default_permissions", "projects"),
    *("model_instructions_file", "personality", "service_tier", "web_search", "features", "tui"),
}
SANDBOXES = ("read-only", "workspace-write", "danger-full-access")  # the narrowest first
BYPASS = ("--dangerously-bypass-approvals-and-sandbox", "--yolo")
SETS = {
    "-s": "sandbox_mode",
    "--sandbox": "sandbox_mode",
    "-a": "approval_policy",
    "--ask-for-approval": "approval_policy",
}


def _is_plain_setting(setting: str) -> bool:
    key, _, value = setting.partition("=")
    return key.partition(".")[0].strip() in PLAIN_KEYS or value in ("true", "false")


def _holds_no_token(url: str) -> bool:
    return "@" not in url and "?" not in url


OPTIONS = {
    "-m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd --add-dir": Option("one"),
    "--enable --disable --local-provider --remote-auth-token-env": Option("one"),
    "--oss --search --no-alt-screen --no-daemon --strict-config --approve-for-me --full-auto": Option("nothing"),
    " ".join([*BYPASS, "--dangerously-bypass-hook-trust"]): Option("nothing"),
    "-c --config": Option("one", if_=_is_plain_setting),
    "--remote": Option("one", if_=_holds_no_token),
    "--last --all --include-non-interactive --worktree": Option("nothing", "drop"),
    "-i --image": Option("several", "drop"),
}


def resumption(session: str, options: Sequence[Given], env: Env) -> Resumption:
    home = home_folder(env)
    saved = glob(os.path.join(escape(home), "sessions", "*", "*", "*", f"rollout-*-{session}.jsonl*"))
    if not saved:
        if any(rows_with(os.path.join(home, "history.jsonl"), session)):
            raise NotResumable(f"its conversation is no longer in {home}")
        return Resumption(as_arguments(options), is_new=True)
    last = _last_settings(saved[0])
    # Codex restores the thread's last permissions unless an option says otherwise. Outside its folder, it asks.
    options = [given for given in options if given[0] not in ("-C", "--cd") and not _widens(given, last)]
    folder = last["cwd"] if isinstance(last.get("cwd"), str) else None
    return Resumption(["resume", session, *as_arguments(options), *(["--cd", folder] if folder else [])], folder)


def _last_settings(rollout: str) -> Mapping[str, Any]:
    """They are saved with each turn, and whenever the user changes them."""
    for row in rows_with(rollout, '"approval_policy"'):
        payload = row.get("payload")
        settings = payload.get("thread_settings", payload) if isinstance(payload, dict) else None
        if isinstance(settings, dict) and "approval_policy" in settings:
            return settings
    return {}


def _widens(given: Given, last: Mapping[str, Any]) -> bool:
    """Whether an option would undo a limit that the user has since put on the thread."""
    profile = last.get("permission_profile")
    if not isinstance(profile, dict):
        return False
    may_write = "'access': 'write'" in str(profile)
    allowed = SANDBOXES[: 3 if profile.get("type") == "disabled" else 2 if may_write else 1]
    asks = last["approval_policy"] != "never"
    name, *values = given
    if name in BYPASS:
        return asks or allowed != SANDBOXES
    if name in ("--approve-for-me", "--full-auto"):
        return "workspace-write" not in allowed
    setting = f"{SETS[name]}={values[0]}" if name in SETS else "".join(values)
    key, _, value = (part.strip("\"' ") for part in setting.partition("="))
    return (key == "sandbox_mode" and value not in allowed) or (key, value, asks) == ("approval_policy", "never", True)
