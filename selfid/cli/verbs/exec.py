"""`selfid exec`."""

from selfid.cli.declarations import SEATS, Argument, Command, Flag
from selfid.cli.output import Output, complain
from selfid.commands.exec import exec_as_hook, exec_corrected
from selfid.errors import UsageError


def run(output: Output, words: list[str], hook: bool) -> int:
    if "--" not in words[:2]:
        raise UsageError("write it as `selfid exec [SEAT] [--hook] -- CMD`")
    seat, command = (None, words[1:]) if words[0] == "--" else (words[0], words[2:])
    if hook:
        exec_as_hook(command, seat, warn=complain)
    exec_corrected(command, seat)


def _keep_the_separator(words: list[str]) -> list[str]:
    """A parser drops the first `--`, which alone tells a seat from the command."""
    if "--" not in words:
        return words
    at = words.index("--")
    return [*words[:at], "--", *words[at:]]


COMMAND = Command(
    "exec",
    run,
    "Run a command with the terminal variables corrected, or removed where there is no pane.",
    group=SEATS,
    example="selfid exec -- printenv TMUX_PANE",
    parameters=(
        Argument(
            "words",
            "The command to run, after my seat if I name one.",
            metavar="[SEAT] -- CMD",
            required=True,
            many=True,
        ),
        Flag("--hook", "Take the session from a hook's payload on stdin, and pass the payload on."),
    ),
    prepare=_keep_the_separator,
)
