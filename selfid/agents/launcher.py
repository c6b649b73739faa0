"""The command line by which agents' settings name this installation of selfid."""

import os
import sys

AS_MODULE = ["-P", "-m", "selfid"]


def own_command() -> list[str]:
    """By absolute path, since a hook's PATH is not the user's."""
    script = os.path.abspath(sys.argv[0])
    return [script] if os.path.basename(script) == "selfid" else [sys.executable, *AS_MODULE]
