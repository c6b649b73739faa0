"""Reads a command line: which program it runs, under whatever name that was installed."""

import os
from collections.abc import Sequence

from selfid.observed import SHELLS

INTERPRETERS = {"bun", "node", "nodejs", "perl", "python", "ruby"}
SCRIPT_ENDINGS = (".exe", ".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".sh")
# What packagers and release archives put after a name, beside a version.
DECORATIONS = {
    *("wrapped", "unwrapped", "raw", "real", "bin"),
    *("x86_64", "x64", "amd64", "aarch64", "arm64", "unknown", "linux", "musl", "gnu", "apple", "darwin", "macos"),
}


def program_name(path: str) -> str:
    """`/nix/store/…/.tmux-wrapped`, `tmux-3.5a` and `tmux: server` are all `tmux`."""
    # A login shell has a leading dash, and a rewritten argv has further words in its first element.
    word = os.path.basename(path).partition(" ")[0].lstrip("-.").rstrip(":_")
    parts = word.removesuffix(".exe").removesuffix(".js").removesuffix(".real").split("-")
    while len(parts) > 1 and (parts[-1] in DECORATIONS or parts[-1].removeprefix("v")[:1].isdigit()):
        parts.pop()
    return "-".join(parts)


def split_command(argv: Sequence[str]) -> tuple[str, list[str]]:
    """The program's name and its arguments; for an interpreter, the script's name and its arguments."""
    program, arguments = program_name(argv[0]), list(argv[1:])
    if is_interpreter(program):
        for at, word in enumerate(arguments):
            if not word.startswith("-"):
                return program_name(word), arguments[at + 1 :]
            if word[1:2] != "-" and word[-1] in "cem":  # inline code or a module follows, not a script
                break
    return program, arguments


def is_typed_as(typed: Sequence[str], name: str, argv: Sequence[str]) -> bool:
    """Whether a running command is the one that a person means by these words.

    They may name it with or without its interpreter, its folder or its file ending, and give any of its arguments.
    """
    program, *words = typed
    modules = argv[argv.index("-m") + 1 :][:1] if "-m" in argv else []
    programs = (name, argv[0], split_command(argv)[0], *modules)
    if not {_stem(program), _stem(split_command(typed)[0])} <= set(map(_stem, programs)):
        return False
    given = {part for word in argv for part in (word, *word.split())}
    return all(word in given or _names_a_file_among(word, argv[1:]) for word in words)


def is_interpreter(path: str) -> bool:
    name = program_name(path)
    return name in SHELLS or _interpreter(name) is not None


def _names_a_file_among(word: str, arguments: Sequence[str]) -> bool:
    """`worker.py` is `/srv/worker.py`, but `a/worker.py` is not `b/worker.py`."""
    typed = os.path.normpath(os.path.expanduser(word))
    paths = map(os.path.normpath, arguments)
    return any(f"/{path}".endswith(f"/{typed.lstrip('/')}") or typed.endswith(f"/{path}") for path in paths)


def _interpreter(program: str) -> str | None:
    name = program.lower().rstrip("0123456789.")
    return name.removesuffix("js") if name in INTERPRETERS else None


def _stem(path: str) -> str:
    name = program_name(path)
    return _interpreter(name) or (name.rpartition(".")[0] if name.endswith(SCRIPT_ENDINGS) else name)
