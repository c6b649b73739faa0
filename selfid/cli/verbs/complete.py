"""`selfid complete`, which the shells' completion calls."""

import shlex
from itertools import pairwise

from selfid.cli.declarations import Argument, Command, Flag, Option
from selfid.cli.output import Output
from selfid.cli.verbs import VERBS, declaration
from selfid.commands.complete import seat_names
from selfid.names import team_of

# Named here, since loading a command's declaration loads all that the command needs.
TAKE_A_SEAT = (
    *("whoami", "claim", "release", "where", "env", "send", "label", "spawn"),
    *("status", "focus", "rename", "close", "resume", "repair"),
)


def run(output: Output, shell: str, line: str) -> int:
    *before, current = _words(line)
    found = [each for each in _candidates(before[1:], current) if each.startswith(current)]
    for candidate in found:
        print(_for_bash(candidate, current, line) if shell == "bash" else candidate)
    return 0 if found else 1


def _words(line: str) -> list[str]:
    """The last is the one being typed, which may be empty or in an open quote."""
    for closing in ("", "'", '"'):
        try:
            *before, current = shlex.split(f"{line}.{closing}")
        except ValueError:
            continue
        return [*before, current[:-1]]
    return [""]


def _candidates(before: list[str], current: str) -> list[str]:
    if not before:
        return [verb for verb in VERBS if verb.startswith(current) and declaration(verb).group]
    verb, *words = before
    if verb not in VERBS or "--" in words[:-1]:
        return []
    if current.startswith("-") and "--" not in words:
        return [*(option.flag for option in _options_of(verb)), "--help"]
    if words[-1:] == ["--team"]:
        return sorted({*map(team_of, seat_names(with_retired=verb == "resume"))})
    if verb in TAKE_A_SEAT and _comes_to_the_first_argument(verb, words):
        return seat_names(with_retired=verb in ("resume", "release", "rename"))
    return []


def _options_of(verb: str) -> list[Option]:
    return [each for each in declaration(verb).parameters if isinstance(each, Option)]


def _comes_to_the_first_argument(verb: str, words: list[str]) -> bool:
    if not words:
        return True
    valued = {option.flag for option in _options_of(verb) if not isinstance(option, Flag)}
    pairs = pairwise([verb, *words])
    return words[-1] not in valued and all(word.startswith("-") or before in valued for before, word in pairs)


def _for_bash(candidate: str, current: str, line: str) -> str:
    """bash inserts a candidate as it is, in place of what follows an open quote or else the last colon."""
    if quote := next((each for each in "'\"" if line.endswith(each + current)), None):
        is_special = set("'" if quote == "'" else '"$`\\!').intersection
        return current if is_special(candidate) else candidate
    rest = candidate[current.rfind(":") + 1 :]
    return "".join(char if char.isalnum() or char in ":-_./" else f"\\{char}" for char in rest)


COMMAND = Command(
    "complete",
    run,
    "Print the ways to complete a command line.",
    group=None,
    example="selfid complete zsh -- 'selfid focus de'",
    parameters=(
        Argument("shell", "bash, zsh or fish.", required=True),
        Argument("line", "The command line, up to the cursor.", required=True),
    ),
)
