"""A seat's claim of its own pane. In a sandbox the ticket settles it, with nothing else imported."""

from selfid.errors import Conflict
from selfid.model import Answer
from selfid.observe.caller import Identity, identify


def claim(seat: str, force: bool = False) -> Answer:
    """Take this process's pane for a seat, and report its session to the terminal.

    Nothing is written unless the answer is `found`. Raises Conflict where the pane or the seat is another's.
    """
    return claim_as(identify(seat), seat, force)


def claim_as(identity: Identity, seat: str, force: bool = False) -> Answer:
    answer, _, world, client = identity
    if answer.pane is None:
        return answer._replace(seat=seat)
    if world is None:
        return _claim_from_sandbox(answer, seat)

    from selfid.commands.label import take_pane

    return take_pane(seat, answer, world, client, force)


def _claim_from_sandbox(answer: Answer, seat: str) -> Answer:
    if answer.seat == seat:
        return answer
    if answer.seat:
        raise Conflict(
            f"{answer.pane} is held by {answer.seat}; run `selfid release {answer.seat}` outside the sandbox"
        )
    cures = f"claim before starting the agent, type `!selfid claim {seat}` into it, or start it with `selfid spawn`"
    hint = f"a first claim cannot be made from a sandbox; {cures}"
    return Answer("unknown", "sandboxed", seat=seat, session=answer.session, hint=hint, evidence=answer.evidence)
