"""The full command line: options, help and usage errors. It only parses; the commands are elsewhere."""

from typing import Annotated

import typer
from typer import Argument, Option

from selfid.cli import operator_commands as operator
from selfid.cli import seat_commands as own
from selfid.cli import setup_commands as setup
from selfid.errors import UsageError
from selfid.remote import protocol
from selfid.version import __version__

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})

SEATS, SPAWNERS, OPERATORS, SETUP = "Seats", "Spawn scripts", "Operators", "Set-up"

Seat = Annotated[str, Argument(help="A seat's name, as team:agent.")]
MaybeSeat = Annotated[str | None, Argument(help="A seat's name, as team:agent.", show_default=False)]
Agent = Annotated[str, Argument(help="claude or codex.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, Option("--force", help="Take the pane or the seat from whoever holds it.")]
DryRun = Annotated[bool, Option("--dry-run", help="Only list the changes.")]
Host = Annotated[str | None, Option(metavar="NAME", help="Act on this host of the config.")]
AllHosts = Annotated[bool, Option("--all-hosts", help="This host and every host of the config.")]
Command = Annotated[list[str], Argument(metavar="-- CMD...", help="The command to run.")]


def run() -> int:
    try:
        return int(app(prog_name="selfid", standalone_mode=False) or 0)
    except typer.TyperException as error:
        message = " ".join(error.format_message().split()).rstrip(".")
        raise UsageError(f"{message[:1].lower()}{message[1:]}; see `selfid --help`") from None


def _show_version(asked: bool) -> None:
    if asked:
        print(f"selfid {__version__}")
        raise typer.Exit


@app.callback()
def selfid(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Which pane am I in? Checked against live evidence, for coding agents and their scripts."""


@app.command(rich_help_panel=SEATS)
def whoami(
    seat: MaybeSeat = None,
    session: Annotated[str | None, Option(metavar="ID", help="My agent's session, where no variable has it.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show what each route nominated, and why.")] = False,
    as_json: Json = False,
) -> int:
    """Print my pane. Changes nothing."""
    return own.whoami(seat, session, explain, as_json)


@app.command(rich_help_panel=SEATS)
def claim(seat: Seat, force: Force = False, as_json: Json = False) -> int:
    """Take my pane for a seat, and report my session to the terminal."""
    return own.claim(seat, force, as_json)


@app.command(rich_help_panel=SEATS)
def release(seat: MaybeSeat = None, as_json: Json = False) -> int:
    """Give up a seat's pane; without a name, mine."""
    return own.release(seat, as_json)


@app.command(rich_help_panel=SEATS)
def where(seat: Seat, host: Host = None, all_hosts: AllHosts = False, as_json: Json = False) -> int:
    """Print a seat's pane, checked live."""
    return operator.where(seat, operator.Scope(host, all_hosts), as_json)


@app.command(rich_help_panel=SEATS)
def env(
    seat: MaybeSeat = None,
    shell: Annotated[str | None, Option(help="bash, zsh, fish or sh. Detected if left out.")] = None,
    as_json: Json = False,
) -> int:
    """Print the terminal variables, corrected, for a shell to evaluate."""
    return own.env(seat, shell, as_json)


@app.command("exec", rich_help_panel=SEATS)
def execute(
    command: Annotated[list[str], Argument(metavar="[SEAT] -- CMD...", help="The command to run.")],
    hook: Annotated[
        bool, Option("--hook", help="Take the session from a hook's payload on stdin, and pass it on.")
    ] = False,
) -> int:
    """Run a command with the terminal variables corrected, or removed where there is no pane."""
    # Typer drops the `--`, so every well-formed call is parsed before it; this one has gone wrong.
    raise UsageError("write it as `selfid exec [SEAT] [--hook] -- CMD`")


@app.command(rich_help_panel=SEATS)
def send(
    team: str,
    sender: Annotated[str, Argument(metavar="FROM")],
    recipient: Annotated[str, Argument(metavar="TO")],
    message: Annotated[str, Argument(help="The text, or - to read it from stdin.")],
    submit: Annotated[bool, Option("--submit", help="Press Enter, once the text shows in an agent.")] = False,
    host: Host = None,
    as_json: Json = False,
) -> int:
    """Claim FROM's pane, then deliver a message to TO."""
    return own.send(
        team, sender, recipient, message, submit=submit, host=None if host == "local" else host, as_json=as_json
    )


@app.command(rich_help_panel=SEATS)
def hook(agent: Agent) -> int:
    """The agent's hook: takes its payload on stdin, and always exits 0."""
    return own.hook([agent])


@app.command(rich_help_panel=SPAWNERS)
def label(
    seat: Seat,
    pane: Annotated[str, Option(help="As `whoami` prints it, or as %3 or herdr:w1:p2.")],
    force: Force = False,
    host: Host = None,
    as_json: Json = False,
) -> int:
    """Place a seat in a pane, from outside it."""
    return operator.label(seat, pane, force, operator.Scope(host), as_json)


@app.command(rich_help_panel=SPAWNERS)
def spawn(
    seat: Seat,
    command: Command,
    server: Annotated[str | None, Option(metavar="SOCKET", help="Open the pane there, not beside mine.")] = None,
    host: Host = None,
    as_json: Json = False,
) -> int:
    """Open a pane, place a seat in it, then run a command there."""
    return operator.spawn(seat, command, server, operator.Scope(host), as_json)


@app.command(rich_help_panel=OPERATORS)
def status(
    seat: MaybeSeat = None,
    team: Annotated[str | None, Option(help="Only this team's seats.")] = None,
    check: Annotated[bool, Option("--check", help="Exit 7 unless every seat is ok.")] = False,
    watch: Annotated[bool, Option("--watch", help="Keep the table up to date.")] = False,
    history: Annotated[bool, Option("--history", help="Who placed SEAT where, when and why.")] = False,
    host: Host = None,
    all_hosts: AllHosts = False,
    as_json: Json = False,
) -> int:
    """Show every seat side by side."""
    scope = operator.Scope(host, all_hosts)
    if history:
        return operator.history(seat, scope, as_json)
    return operator.watch(seat, team, scope, as_json) if watch else operator.status(seat, team, check, scope, as_json)


@app.command(rich_help_panel=OPERATORS)
def repair(
    seat: MaybeSeat = None,
    dry_run: DryRun = False,
    host: Host = None,
    all_hosts: AllHosts = False,
    as_json: Json = False,
) -> int:
    """Mend every label, placement and reported session that can be proven wrong."""
    return operator.repair(seat, dry_run, operator.Scope(host, all_hosts), as_json)


@app.command(rich_help_panel=OPERATORS)
def sessions(host: Host = None, all_hosts: AllHosts = False, as_json: Json = False) -> int:
    """List every live Claude Code and Codex session, hidden ones too."""
    return operator.sessions(operator.Scope(host, all_hosts), as_json)


@app.command(rich_help_panel=OPERATORS)
def doctor(as_json: Json = False) -> int:
    """Check the set-up, and name the cure of each problem."""
    return setup.doctor(as_json)


@app.command(rich_help_panel=OPERATORS)
def hosts(as_json: Json = False) -> int:
    """List the hosts of the config, with their health."""
    return operator.hosts(as_json)


@app.command(rich_help_panel=SETUP)
def install(agent: Agent, dry_run: DryRun = False, as_json: Json = False) -> int:
    """Add selfid's hooks to an agent's settings."""
    return setup.install(agent, False, dry_run, as_json)


@app.command(rich_help_panel=SETUP)
def uninstall(agent: Agent, dry_run: DryRun = False, as_json: Json = False) -> int:
    """Remove what `install` added."""
    return setup.install(agent, True, dry_run, as_json)


@app.command(rich_help_panel=SETUP)
def init(
    shell: Annotated[str | None, Argument(help="bash, zsh, fish or sh. Detected if left out.")] = None,
    folder: Annotated[bool, Option("--dir", help="Print the folder of send.sh, spawn.sh and selfid.sh.")] = False,
) -> int:
    """Print shell functions and completion."""
    return setup.init(shell, folder)


@app.command(rich_help_panel=SETUP)
def demo(as_json: Json = False) -> int:
    """Show the fault and its cure, on a private tmux server."""
    return setup.demo(as_json)


@app.command(protocol.COMMAND, hidden=True)
def serve_one_call() -> int:
    """What another host's selfid runs over ssh."""
    return operator.serve_one_call()
