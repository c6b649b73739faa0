"""Text for a shell or for tmux to evaluate."""

import os
import shlex
from collections.abc import Mapping

from selfid.errors import UsageError

FOLDER = os.path.realpath(os.path.join(os.path.dirname(__file__), os.pardir, "shell"))
SHELLS = ("bash", "zsh", "fish", "sh")
FILES = {
    "bash": ("selfid.sh", "completion.bash"),
    "zsh": ("selfid.sh", "completion.zsh"),
    "fish": ("selfid.fish", "completion.fish"),
    "sh": ("selfid.sh",),
    "tmux": ("borders.tmux",),
}


def shell_or_detected(shell: str | None) -> str:
    if shell is None:
        from selfid.system.shells import nearest_shell  # it imports psutil, which `init bash` can do without

        detected = nearest_shell() or os.path.basename(os.environ.get("SHELL", ""))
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


def start_up_text(program: str | None) -> str:
    """For a shell's start-up file, or for tmux.conf."""
    names = FILES[program if program == "tmux" else shell_or_detected(program)]
    return "\n".join(map(_read, names))


def _read(name: str) -> str:
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return file.read()
