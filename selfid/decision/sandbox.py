"""What a command in a sandbox is told, given the answer that the hook found outside it."""

from selfid.errors import Conflict
from selfid.model import Answer
from selfid.names import as_argument


def answer_inside(outside: Answer, seat: str | None, *, nested: bool = False) -> Answer:
    """`nested` says that the command runs under a second agent, which was started inside the sandbox."""
    return outside._replace(seat=seat, owner=outside.owner and not nested)


def claim_inside(answer: Answer, holder: str | None) -> Answer:
    """Nothing can be written from a sandbox, so a claim only confirms the seat that holds the pane."""
    if holder == answer.seat:
        return answer
    if holder:
        raise Conflict(
            f"{answer.pane} is held by {holder}; run `selfid release {as_argument(holder)}` outside the sandbox"
        )
    typed = f"`!selfid claim {as_argument(answer.seat or '')}`"
    cures = f"claim before starting the agent, type {typed} into it, or start it with `selfid spawn`"
    hint = f"a first claim cannot be made from a sandbox; {cures}"
    return Answer("unknown", "sandboxed", seat=answer.seat, session=answer.session, hint=hint, evidence=answer.evidence)
