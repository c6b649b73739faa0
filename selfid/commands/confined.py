"""What `install --allow-send` lets out of a sandbox: a form of three commands that can do nothing else.

An agent matches a command by its first words. A rule for `selfid send` would also let out `--host`, and any program
called `selfid` that the workspace has put on PATH. So the rule names only a script that runs `selfid confined`,
and the hook rewrites a plain `selfid send` into that.
"""

import os
import re
import shlex

from selfid.agents.base import Agent
from selfid.agents.launcher import own_command
from selfid.config import Config, load
from selfid.errors import UsageError

VERBS = ("send", "where", "status")
OPTIONS = ("--team", "--submit", "--check", "--history", "--json", "--field")
SYSTEM_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/run/current-system/sw/bin"
SEND_SCRIPT = os.path.realpath(os.path.join(os.path.dirname(__file__), os.pardir, "shell", "send.sh"))
MAX_LINE_LENGTH = 400_000  # characters; more than the longest message in any quoting

# A piece of a word that a shell takes literally: bare, escaped, in single quotes or in double quotes.
_PIECE = r"""([\w@%+=:,./-]+)|\\(.)|'([^']*)'|"((?:[^"$`\\]|\\.)*)\""""


def confined_input(agent: Agent, tool_input: object, config: Config) -> dict[str, object] | None:
    """A tool's input with its command rewritten, where the agent's settings allow the result."""
    if not isinstance(tool_input, dict) or not (words := allowed_words(str(tool_input.get("command")), config)):
        return None

    from selfid.commands.install import allowed_command  # it imports the TOML library

    program = allowed_command(agent)
    return {**tool_input, "command": shlex.join([*program, *map(encode, words)])} if program else None


def allowed_words(line: str, config: Config) -> list[str] | None:
    """The words that selfid would get from a shell line, if that is one allowed command and nothing more."""
    if len(line) > MAX_LINE_LENGTH or ("selfid" not in line and "send.sh" not in line):
        return None
    line = re.sub(r'^"?\$\(selfid init --dir\)/send\.sh"?(?=\s)', "selfid send", line.strip())
    words = _after_the_program(literal_words(line.removesuffix(" 2>&1")))
    return None if _objection(words, config) else words


def enter(encoded: list[str]) -> list[str]:
    """The command's words, once they are checked. From here on no program is looked for in the workspace."""
    words = [decode(word) for word in encoded]
    if objection := _objection(words, load()):
        raise UsageError(f"--allow-send does not let {objection} out of a sandbox; ask the user to run this")
    os.environ["PATH"] = SYSTEM_PATH
    os.chdir("/")
    return words


def _objection(words: list[str], config: Config) -> str | None:
    if not words or words[0] not in VERBS:
        return "this command"
    if words[0] == "send" and config.sender:
        return "the config's `sender`"
    flags = (flag for word in words if re.fullmatch(r"--?[A-Za-z][\w-]*", flag := word.partition("=")[0]))
    return next((flag for flag in flags if flag not in OPTIONS), None)


def encode(word: str) -> str:
    """An agent keeps a command in its sandbox, or asks its user, for a backtick even in quotes.

    The escapes are a URL's. Importing urllib for them would slow every run of the hook by a twentieth.
    """
    return re.sub(r"[^\w .,:;!?()/@+-]+", lambda run: "%" + run[0].encode(errors="replace").hex("%"), word)


def decode(word: str) -> str:
    data = re.sub(rb"%([0-9a-fA-F]{2})", lambda escape: bytes([int(escape[1], 16)]), os.fsencode(word))
    return data.decode(errors="replace")


def literal_words(line: str) -> list[str]:
    """The words of a shell line; none if it has an operator, an expansion or a redirection."""
    words, end = [""], 0
    for match in re.finditer(rf"[ \t]+|{_PIECE}", line):
        if match.start() != end:
            return []
        end = match.end()
        if match.lastindex is None:
            words.append("")
        else:
            words[-1] += re.sub(r'\\([$`"\\])', r"\1", match[4]) if match[4] else match[match.lastindex]
    return words if end == len(line) else []


def _after_the_program(words: list[str]) -> list[str]:
    """The words that selfid would get, if the line runs selfid or its send.sh."""
    for program in (["selfid"], own_command()):
        if words[: len(program)] == program:
            return words[len(program) :]
    script, *arguments = (words[1:] if words[:1] in (["sh"], ["bash"]) else words) or [""]
    paths = [script] if "/" in script else [os.path.join(folder, script) for folder in os.get_exec_path()]
    found = next(filter(os.path.isfile, paths), "")
    return ["send", *arguments] if os.path.realpath(found) == SEND_SCRIPT else []
