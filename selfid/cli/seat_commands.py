"""What the seats' commands do once parsed. Each imports only what it needs, and returns its exit code."""

import sys

from selfid.cli.output import complain, conclude, describe, say, say_json
from selfid.errors import SelfidError, UsageError
from selfid.model import Answer
from selfid.names import check_seat
from selfid.observe.caller import identify, told_session


def whoami(seat: str | None = None, session: str | None = None, explain: bool = False, as_json: bool = False) -> int:
    if as_json:
        from selfid.observe.caller import whoami as with_seat

        return conclude(with_seat(seat, session), as_json)
    answer = identify(seat, told_session(session)).answer
    code = conclude(answer, as_json)
    for item in answer.evidence if explain else ():
        say(f"{item.route:<12}{item.outcome:<9}{', '.join(map(str, item.panes)) or '-'}: {item.detail}")
    return code


def claim(seat: str, force: bool = False, as_json: bool = False) -> int:
    from selfid.commands.claim import claim

    return conclude(_noting_failures(claim(seat, force)), as_json)


def _noting_failures(answer: Answer) -> Answer:
    for change in answer.changes:
        if change.failure:
            complain(describe(change))
    return answer


def release(seat: str | None = None, as_json: bool = False) -> int:
    from selfid.commands.label import release

    changes = release(seat)
    if as_json:
        say_json({"changes": changes})
    elif not changes:
        complain("there was nothing to release")
    return 0


def where(seat: str, as_json: bool = False) -> int:
    from selfid.commands.where import where

    return conclude(where(seat), as_json)


def env(seat: str | None = None, shell: str | None = None, as_json: bool = False) -> int:
    from selfid.commands.env import corrections

    identity = identify(seat)
    changes = corrections(identity)
    if as_json:
        say_json({"status": identity.answer.status, "pane": identity.answer.pane, "variables": changes})
    else:
        from selfid.commands.init import assignments

        print(assignments(changes, shell), end="")
    if identity.answer.hint:
        complain(identity.answer.hint)
    return 0


def execute(command: list[str], seat: str | None = None, *, hook: bool = False) -> int:
    from selfid.commands.env import become, corrected

    if not command:
        raise UsageError("there is nothing to run; put the command after `--`")
    if not hook:
        become(command, corrected(identify(seat)))

    from selfid.agents.payloads import parse_payload, told_by
    from selfid.config import load_leniently

    payload = sys.stdin.buffer.read()
    config, problem = load_leniently()
    if problem:
        complain(problem)
    become(command, corrected(identify(seat, told_by(parse_payload(payload)), config)), payload)


def hook(words: list[str]) -> int:
    if words[:1] in ([], ["--help"]):
        complain("usage: selfid hook claude|codex, with the agent's payload on stdin; `selfid install` sets that up")
        return 0

    from selfid.commands.hook import run

    run(words[0])
    return 0


def send(
    team: str,
    sender: str,
    recipient: str,
    message: str,
    *,
    submit: bool = False,
    host: str | None = None,
    as_json: bool = False,
) -> int:
    from selfid.commands.claim import claim_as
    from selfid.commands.messages import check_message, read_message
    from selfid.config import load

    own_seat, their_seat = check_seat(f"{team}:{sender}"), check_seat(f"{team}:{recipient}")
    text = check_message(read_message(sys.stdin.buffer) if message == "-" else message)
    config = load()
    identity = identify(own_seat, config=config)
    try:
        refusal = _noting_failures(claim_as(identity, own_seat)).hint
    except SelfidError as error:
        refusal = str(error)
    if refusal:
        complain(f"warning: {own_seat} was not claimed: {refusal}")
    if config.sender and host is None:
        from selfid.commands.env import become, corrected

        become([*config.sender, team, sender, recipient, text], corrected(identity))

    from selfid.commands.send import Delivery, deliver

    if host is None:
        delivery = deliver(own_seat, their_seat, text, submit)
    else:
        from selfid.remote.client import ask, host_named

        arguments = {"sender": own_seat, "recipient": their_seat, "message": text, "submit": submit}
        delivery = ask(host_named(host, config), Delivery, "send", arguments).unwrap()
    say_json(delivery) if as_json else say(delivery.pane.ref)
    if delivery.hint:
        complain(delivery.hint)
    return 1 if delivery.hint else 0
