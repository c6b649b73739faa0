"""Qwen Code's registry, in which the innermost of each client's processes keeps a row."""

import os
from collections.abc import Mapping
from glob import escape, glob
from typing import Any

from selfid.agents import home_of
from selfid.agents.records import in_job_of, read_record
from selfid.model import Env
from selfid.system.processes import Process


def home_folder(env: Env) -> str:
    return env.get("QWEN_HOME") or os.path.join(home_of(env), ".qwen")


def registry_row(client: Process) -> Mapping[str, Any]:
    """The client's row, or an empty one. It holds a token."""
    paths = glob(os.path.join(escape(home_folder(client.env_hints)), "sessions", "*.json"))
    rows = [row for path in paths if in_job_of(client, (row := read_record(path, client)).get("pid"))]
    return rows[0] if len(rows) == 1 else {}
