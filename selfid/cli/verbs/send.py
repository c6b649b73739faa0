"""`selfid send`."""

import sys

from selfid.cli.declarations import HOST, REPORTS, SEATS, Argument, Command, Flag, Option
from selfid.cli.hosts import on_hosts
from selfid.cli.output import Output, complain, say
from selfid.commands.send import Broadcast, Delivery, deliver, deliver_to_team, hand_over_if_configured
from selfid.commands.sender import identify_sender
from selfid.delivery.messages import check_message, read_message
from selfid.errors import UsageError
from selfid.model import LOCAL
from selfid.names import check_seat

FORMS = "SEAT MESSAGE, --team TEAM MESSAGE or TEAM FROM TO MESSAGE"


def run(output: Output, words: list[str], team: str | None, submit: bool, paste: bool, host: str | None) -> int:
    named, recipient = _seats_in(words[:-1], team)
    message = check_message(read_message(sys.stdin.buffer) if words[-1] == "-" else words[-1])
    sender, is_local = identify_sender(named, warn=complain), host in (None, LOCAL)
    reply = sender.reply(from_afar=not is_local)
    arguments = {"sender": sender.name, "message": message, "submit": submit, "paste": paste, "reply": reply}
    if recipient is None:
        return _show_broadcast(output, on_hosts(host, False, deliver_to_team, team=team, **arguments), paste)
    if is_local and (names := words[:-1] if named else _within_one_team(sender.seat, recipient)):
        options = {"--submit": submit, "--paste": paste, "--json": output.as_json, "--field": output.field}
        hand_over_if_configured([*names, message], sender, [flag for flag, given in options.items() if given])
    delivery = on_hosts(host, False, deliver, recipient=recipient, **arguments)
    say(str(delivery.pane)) if output.is_text else output.data(delivery)
    if delivery.hint:
        complain(delivery.hint)
    elif output.is_text:
        _mention_if_it_waits(delivery, paste)
    return 1 if delivery.hint else 0


def _seats_in(names: list[str], team: str | None) -> tuple[str | None, str | None]:
    """The seat that the caller says it is, and the one recipient."""
    match names, team:
        case [], str():
            return None, None
        case [seat], None:
            return None, check_seat(seat)
        case [both, own, other], None:
            return check_seat(f"{both}:{own}"), check_seat(f"{both}:{other}")
    raise UsageError(f"send takes {FORMS}; put the message in quotes")


def _within_one_team(seat: str | None, recipient: str) -> list[str]:
    """TEAM, FROM and TO, where those can name both seats."""
    team, _, own = (seat or "").partition(":")
    return [team, own, recipient.removeprefix(f"{team}:")] if seat and recipient.startswith(f"{team}:") else []


def _show_broadcast(output: Output, done: Broadcast, paste: bool) -> int:
    if not output.is_text:
        output.data(done)
    for delivery in done.deliveries:
        if delivery.hint:
            complain(f"{delivery.seat}: {delivery.hint}")
        elif output.is_text:
            say(f"{delivery.seat} {delivery.pane}")
            _mention_if_it_waits(delivery, paste)
    return 1 if any(delivery.hint for delivery in done.deliveries) else 0


def _mention_if_it_waits(delivery: Delivery, paste: bool) -> None:
    if delivery.via == "keyboard" and not (delivery.submitted or paste):
        complain(f"the message waits in {delivery.seat}'s input box, for Enter; add --submit to have that pressed")


def _let_the_message_begin_with_a_dash(words: list[str]) -> list[str]:
    """The last word that is none of this command's options is the message, whatever it looks like."""
    known = {each.flag: each for each in COMMAND.parameters if isinstance(each, Option)}
    options, plain, remaining = [], [], iter(words)
    for word in remaining:
        option = known.get(word.partition("=")[0])
        if word in ("--", "-h", "--help"):
            return words
        if option is None:
            plain.append(word)
        elif isinstance(option, Flag) or "=" in word:
            options.append(word)
        elif (value := next(remaining, None)) is None:
            return words
        else:
            options += [word, value]
    return words if any(name.startswith("-") for name in plain[:-1]) else [*options, "--", *plain]


COMMAND = Command(
    "send",
    run,
    "Send a message to a seat, or to a team.",
    group=SEATS,
    example="selfid send dev:bob 'the tests pass'",
    parameters=(
        Argument("words", f"{FORMS}. A MESSAGE of - is read from stdin.", required=True, many=True),
        Option("--team", "TEAM", "Send to every other seat of this team."),
        Flag("--submit", "Press Enter, where the message goes into an agent's input box."),
        Flag("--paste", "Paste into the input box or the program in front, and leave it for a person."),
        HOST,
        *REPORTS,
    ),
    prepare=_let_the_message_begin_with_a_dash,
)
