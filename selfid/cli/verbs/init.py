"""`selfid init`."""

from selfid.cli.declarations import SETUP, Argument, Command, Flag
from selfid.cli.output import Output, say
from selfid.commands.init import FOLDER, functions, shell_or_detected


def run(output: Output, shell: str | None, folder: bool) -> int:
    if folder:
        say(FOLDER)
        return 0

    from typer.completion import get_completion_script  # type: ignore[attr-defined]

    name = shell_or_detected(shell)
    print(functions(name))
    if name != "sh":
        script = get_completion_script(prog_name="selfid", complete_var="_SELFID_COMPLETE", shell=name)
        # zsh has no compdef until compinit has run.
        print(f"if (( $+functions[compdef] )); then\n{script}\nfi" if name == "zsh" else script)
    return 0


COMMAND = Command(
    "init",
    run,
    "Print shell functions and completion.",
    group=SETUP,
    example='eval "$(selfid init bash)"',
    parameters=(
        Argument("shell", "bash, zsh, fish or sh. Detected if left out."),
        Flag("--dir", "Print the folder of send.sh, spawn.sh and selfid.sh.", name="folder"),
    ),
)
