"""Runs under the name `claude`, with that agent's registry row, saved conversations and options for resuming them."""

import json
import os
import sys
import time
import uuid
from itertools import pairwise
from pathlib import Path


def main():
    arguments, folder = sys.argv[1:], Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    given = dict(pairwise(arguments))
    session = given.get("--resume") or given.get("--session-id") or str(uuid.uuid4())
    transcript = folder / "projects" / os.getcwd().replace("/", "-").replace("_", "-") / f"{session}.jsonl"
    with open(Path.home() / "starts", "a") as starts:
        print(
            json.dumps({"session": session, "argv": arguments, "cwd": os.getcwd(), "env": {**os.environ}}), file=starts
        )
    if (Path.home() / "broken").exists() or ("--resume" in given and not transcript.exists()):
        sys.exit(1)
    if not (Path.home() / "unprompted").exists():
        transcript.parent.mkdir(parents=True, exist_ok=True)
        transcript.write_text(json.dumps({"cwd": os.getcwd()}) + "\n")
    row = {"pid": os.getpid(), "sessionId": session, "startedAt": time.time() * 1000, "entrypoint": "cli"}
    (folder / "sessions").mkdir(parents=True, exist_ok=True)
    state = "idle"
    while state:  # each line that is typed is its next state
        (folder / f"sessions/{os.getpid()}.json").write_text(json.dumps(row | {"status": state.strip()}))
        state = sys.stdin.readline()
