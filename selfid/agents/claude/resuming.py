"""How Claude Code is started again on a session."""

import json
import os
from collections.abc import Sequence
from glob import escape, glob

from selfid.agents import claude_folder
from selfid.agents.base import Resumption
from selfid.agents.options import Given, Option
from selfid.agents.transcripts import rows_with
from selfid.errors import NotResumable
from selfid.model import Env

PLAIN_SETTINGS = {"permissions", "sandbox", "model", "outputStyle", "disableAllHooks", "crossSessionInbound"}
BYPASS = "bypassPermissions"
MODES = ("default", "manual", "plan", "dontAsk", "acceptEdits", "auto")
CHOOSES_THE_MODE = ("--permission-mode", "--dangerously-skip-permissions")


def _is_path(value: str) -> bool:
    """The other form is JSON, which can hold prompts and tokens."""
    return not value.lstrip().startswith("{")


def _are_plain_settings(value: str) -> bool:
    try:
        return _is_path(value) or json.loads(value).keys() <= PLAIN_SETTINGS
    except (ValueError, RecursionError):
        return False


OPTIONS = {
    "--model --fallback-model --effort --thinking --autocompact --agent -n --name --teammate-mode": Option("one"),
    "--permission-mode --setting-sources --plugin-dir --debug-file": Option("one"),
    "--system-prompt-file --append-system-prompt-file --system-prompt-snapshot": Option("one"),
    "--add-dir --tools --allowedTools --allowed-tools --disallowedTools --disallowed-tools": Option("several"),
    "--betas --channels": Option("several"),
    "-d --debug --prompt-suggestions --remote-control": Option("one or none"),
    "--dangerously-skip-permissions --allow-dangerously-skip-permissions --restricted --safe-mode": Option("nothing"),
    "--bare --strict-mcp-config --disable-slash-commands --chrome --no-chrome --ide --verbose": Option("nothing"),
    "--brief --ax-screen-reader --exclude-dynamic-system-prompt-sections": Option("nothing"),
    "--settings": Option("one", if_=_are_plain_settings),
    "--mcp-config": Option("several", if_=_is_path),
    "--agents": Option("one", if_=_is_path),
    "--system-prompt --append-system-prompt": Option("one", "prompt"),
    "-c --continue --fork-session": Option("nothing", "drop"),
    "-r --resume --from-pr --teleport -w --worktree --tmux": Option("one or none", "drop"),
    "--session-id": Option("one", "drop"),
    "--file": Option("several", "drop"),
}


def resumption(session: str, options: Sequence[Given], env: Env) -> Resumption:
    folder = claude_folder(env)
    saved = glob(os.path.join(escape(folder), "projects", "*", f"{session}.jsonl"))
    if not saved:
        if any(rows_with(os.path.join(folder, "history.jsonl"), session)):
            raise NotResumable(f"its conversation is no longer in {folder}")
        return Resumption.by_id(session, options, is_saved=False)
    transcript = max(saved, key=os.path.getmtime)
    # A resumed session takes its mode from the settings, which may allow more than the one that it was left in.
    modes = (row["permissionMode"] for row in rows_with(transcript, '"permissionMode"') if "permissionMode" in row)
    if (mode := next(modes, BYPASS)) != BYPASS:
        others = [given for given in options if given[0] not in CHOOSES_THE_MODE]
        options = [*others, ["--permission-mode", mode if mode in MODES else "default"]]
    return Resumption.by_id(session, options, is_saved=True)._replace(folder=_project_of(transcript))


def _project_of(transcript: str) -> str | None:
    """A row has the folder that the session's shell was in. The project's is the one that names the file's folder."""
    name = os.path.basename(os.path.dirname(transcript))
    folders = (row["cwd"] for row in rows_with(transcript, '"cwd"') if isinstance(row.get("cwd"), str))
    return next(
        (each for each in folders if "".join(c if c.isalnum() and c.isascii() else "-" for c in each) == name), None
    )
