"""Text for a shell to evaluate."""

import os
import shlex
from collections.abc import Mapping

from selfid.errors import UsageError

FOLDER = os.path.realpath(os.path.join(os.path.dirname(__file__), os.pardir, "shell"))
SHELLS = ("bash", "zsh", "fish", "sh")


def shell_or_detected(shell: str | None) -> str:
    if shell is None:
        import shellingham

        try:
            detected = shellingham.detect_shell()[0]
        except (shellingham.ShellDetectionFailure, OSError, ValueError):
            detected = os.path.basename(os.environ.get("SHELL", ""))
        return detected if detected in SHELLS else "sh"
    if shell not in SHELLS:
        raise UsageError(f"{shell!r} is not a shell that selfid knows; use one of {', '.join(SHELLS)}")
    return shell


def assignments(changes: Mapping[str, str | None], shell: str | None) -> str:
    if shell_or_detected(shell) == "fish":
        lines = (f"set -e {n};" if v is None else f"set -gx {n} {_fish_quoted(v)};" for n, v in changes.items())
    else:
        lines = (f"unset {n};" if v is None else f"export {n}={shlex.quote(v)};" for n, v in changes.items())
    return "".join(f"{line}\n" for line in lines)


def _fish_quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def functions(shell: str) -> str:
    with open(os.path.join(FOLDER, "selfid.fish" if shell == "fish" else "selfid.sh"), encoding="utf-8") as file:
        return file.read()
