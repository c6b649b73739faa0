"""`selfid hook`."""

from selfid.agents import AGENTS
from selfid.cli.declarations import SEATS, Argument, Command
from selfid.cli.output import Output, complain
from selfid.commands.hook import hook


def run(output: Output, agent: str | None) -> int:
    if agent is None:
        complain("name the agent, and give its payload on stdin; `selfid install AGENT` sets that up")
    else:
        hook(agent)
    return 0


def _never_a_usage_error(words: list[str]) -> list[str]:
    """Its exit code, 2, would block the agent's tool call."""
    return ["--help"] if {"-h", "--help"}.intersection(words) else ["--", *words[:1]]


COMMAND = Command(
    "hook",
    run,
    "The agent's hook: takes its payload on stdin, and always exits 0.",
    group=SEATS,
    example="selfid hook codex <payload.json",
    parameters=(Argument("agent", f"One of {', '.join(AGENTS)}."),),
    prepare=_never_a_usage_error,
)
