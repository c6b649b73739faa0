"""The command lines by which agents' settings name this installation of selfid."""

import os
import sys

AS_MODULE = ["-P", "-m", "selfid"]
# The one command that `install --allow-send` lets out of a sandbox. -E and -P keep PYTHONPATH and the working
# directory, which a workspace may control, from supplying its code.
CONFINED = [sys.executable, "-E", *AS_MODULE, "confined"]


def own_command() -> list[str]:
    """By absolute path, since a hook's PATH is not the user's."""
    script = os.path.abspath(sys.argv[0])
    return [script] if os.path.basename(script) == "selfid" else [sys.executable, *AS_MODULE]
