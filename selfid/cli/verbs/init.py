"""`selfid init`."""

from selfid.cli.declarations import SETUP, Argument, Command, Flag
from selfid.cli.output import Output, say
from selfid.commands.init import FOLDER, start_up_text


def run(output: Output, shell: str | None, folder: bool) -> int:
    if folder:
        say(FOLDER)
    else:
        print(start_up_text(shell), end="")
    return 0


COMMAND = Command(
    "init",
    run,
    "Print shell functions and completion, or lines for tmux.conf.",
    group=SETUP,
    example='eval "$(selfid init bash)"',
    parameters=(
        Argument("shell", "bash, zsh, fish or sh; detected if left out. Or tmux, to show seats on pane borders."),
        Flag("--dir", "Print the folder of send.sh, spawn.sh and selfid.sh.", name="folder"),
    ),
)
