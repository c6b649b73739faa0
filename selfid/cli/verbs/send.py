"""`selfid send`."""

import sys

from selfid.cli.declarations import HOST, REPORTS, SEATS, Argument, Command, Flag
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output, complain, say
from selfid.commands.messages import check_message, read_message
from selfid.commands.send import claim_for_sending, hand_over_if_configured, send
from selfid.model import LOCAL
from selfid.names import check_seat


def run(output: Output, team: str, sender: str, recipient: str, message: str, submit: bool, host: str | None) -> int:
    own_seat, their_seat = check_seat(f"{team}:{sender}"), check_seat(f"{team}:{recipient}")
    text = check_message(read_message(sys.stdin.buffer) if message == "-" else message)
    caller = claim_for_sending(own_seat, warn=complain)
    if host in (None, LOCAL):
        hand_over_if_configured([team, sender, recipient, text], caller)
    delivery = on_hosts(host, False, send, sender=own_seat, recipient=their_seat, message=text, submit=submit)
    say(delivery.pane.ref) if output.is_text else output.data(delivery)
    if delivery.hint:
        complain(delivery.hint)
    return 1 if delivery.hint else 0


def _take_the_message_by_its_place(words: list[str]) -> list[str]:
    """So that it may begin with a dash."""
    match words:
        case [team, sender, to, text] | ["--submit", team, sender, to, text] | [team, sender, to, text, "--submit"]:
            if not any(name.startswith("-") for name in (team, sender, to)):
                return [*(["--submit"] if len(words) == 5 else []), "--", team, sender, to, text]
    return words


COMMAND = Command(
    "send",
    run,
    "Claim FROM's pane, then deliver a message to TO.",
    group=SEATS,
    example="selfid send dev alice bob 'the tests pass'",
    parameters=(
        Argument("team", "The team of both seats.", required=True),
        Argument("sender", "My name in it.", metavar="FROM", required=True),
        Argument("recipient", "The recipient's name in it.", metavar="TO", required=True),
        Argument("message", "The text, or - to read it from stdin.", required=True),
        Flag("--submit", "Press Enter, once the text shows in an agent."),
        HOST,
        *REPORTS,
    ),
    prepare=_take_the_message_by_its_place,
)
