"""Decides which pane a caller is in: facts in, answer out."""

from collections.abc import Callable

from selfid.decision.facts import Facts, Nominee
from selfid.decision.walk import IN_A_SANDBOX
from selfid.model import Answer, AnswerStatus, Evidence, PaneRef
from selfid.reasons import Reason

_CURES: dict[Reason, str] = {
    "shared_host": "name your seat, after `selfid label SEAT --pane PANE` or `selfid claim SEAT` in its pane",
    "several_labels": "choose one with `selfid label SEAT --pane PANE`",
    "several_clients": "close the session in all panes but one",
    "seat_elsewhere": "if it does, add it to `shared_hosts` in the config; if not, run `selfid claim SEAT --force`",
    "witnesses_disagree": "run `selfid status`, then `selfid label SEAT --pane PANE --force`",
}


def decide(facts: Facts, holder_of: Callable[[PaneRef], str | None] | None = None) -> Answer:
    """Try the label, the environment and the session in turn; the first that stands wins.

    With `holder_of`, a caller that named no seat is also told which seat holds its pane.
    """
    findings = [_by_label(facts), _by_environment(facts), _by_session(facts)]
    disputed = findings[0].outcome == "disputed" or _may_be_out_of_sight(facts)
    winner = None if disputed else next((f for f in findings if f.outcome == "agrees"), None)
    if winner is None:
        return _refusal(facts, tuple(findings))
    pane = winner.panes[0]
    confirmed = facts.witness is not None and facts.witness.panes == (pane,)
    reason: Reason = "ancestry" if facts.trace.pane else "session_shown" if confirmed else "label_only"
    return Answer(
        "found",
        reason,
        pane=pane,
        route=winner.route,
        owner=not facts.guest,
        seat=facts.seat or (holder_of(pane) if holder_of else None),
        session=facts.session,
        evidence=tuple(_in_light_of(winner, finding) for finding in findings),
    )


def _in_light_of(winner: Evidence, finding: Evidence) -> Evidence:
    return finding._replace(outcome="won") if finding is winner else finding


def _by_label(facts: Facts) -> Evidence:
    if not facts.seat:
        return Evidence("label", "silent", "no seat was named")
    if elsewhere := _seat_elsewhere(facts):
        why = f"this runs under {facts.trace.through}, which may take jobs from any pane, and the seat is in another"
        return Evidence("label", "disputed", why, (*elsewhere, *filter(None, [facts.trace.pane])))
    labelled = tuple(nominee.pane for nominee in facts.labelled)
    if len(labelled) > 1:
        return Evidence("label", "vetoed", f"{len(labelled)} panes carry the label", labelled)
    nominee = facts.labelled[0] if labelled else None
    detail = "the one pane with the label"
    # A label is text that anyone can overwrite, and some terminals have none.
    if facts.placed and (nominee is None or nominee.holder not in (None, facts.seat)):
        nominee, detail = facts.placed, "the seat's live placement, which stands in for its label"
    if nominee is None:
        return Evidence("label", "silent", "no pane carries the label")
    if veto := _label_veto(facts, nominee):
        return Evidence("label", "vetoed", veto, (nominee.pane,))
    if dispute := _label_dispute(facts, nominee.pane):
        why, rivals = dispute
        return Evidence("label", "disputed", why, (nominee.pane, *rivals))
    return Evidence("label", "agrees", detail, (nominee.pane,))


def _seat_elsewhere(facts: Facts) -> tuple[PaneRef, ...]:
    """The seat's panes, if the ancestry leads to another and does so through an unknown program."""
    if facts.trace.pane is None or facts.trace.through is None:
        return ()
    standing = (each for each in facts.labelled if not each.outlived and each.holder in (None, facts.seat))
    panes = (facts.placed.pane,) if facts.placed else tuple(each.pane for each in standing)
    return () if facts.trace.pane in panes else panes


def _may_be_out_of_sight(facts: Facts) -> bool:
    """The seat is recorded on a server that does not answer, and the ancestry is too weak to settle it alone."""
    return facts.trace.through is not None and facts.gap is not None and facts.gap.fault is not None


def _label_veto(facts: Facts, nominee: Nominee) -> str | None:
    trace, witness = facts.trace, facts.witness
    if trace.to == "pane":
        return None if trace.pane == nominee.pane else "the caller's ancestry reaches another pane"
    if trace.to != "daemon":
        return "the caller has no pane" if trace.to == "nowhere" else "the caller's ancestry cannot be seen"
    if not nominee.seen:
        return "that pane's processes are not on this machine, or not in sight"
    if nominee.outlived:
        return "the label outlived the occupant that it was written for"
    if nominee.holder not in (None, facts.seat):
        return f"that pane is held by {nominee.holder}"
    if trace.daemon_agent and nominee.agent != trace.daemon_agent:
        return f"that pane has no live {trace.daemon_agent} client"
    if witness and nominee.pane in witness.panes:
        return None
    if witness and (nominee.pane in witness.others or (witness.panes and witness.weight == "proof")):
        return "that pane does not show the caller's session"
    if facts.gap and nominee.holder is None:
        return "not every pane could be seen, so the label may not be the only one"
    return None


def _label_dispute(facts: Facts, pane: PaneRef) -> tuple[str, tuple[PaneRef, ...]] | None:
    """A witness that is too weak to veto the label, and too strong to pass over."""
    shown = facts.witness.panes if facts.witness else ()
    if facts.trace.to == "pane" or shown == (pane,):
        return None
    if shown and pane not in shown:
        return "the label and the session point to different panes", shown
    if facts.placed and facts.placed.pane != pane:
        return "the label and the seat's live placement are on different panes", (facts.placed.pane,)
    if facts.session_placed and facts.session_placed != pane:
        return "the caller's session is recorded for a seat in another pane", (facts.session_placed,)
    return None


def _by_environment(facts: Facts) -> Evidence:
    trace = facts.trace
    if trace.pane is None:
        return Evidence("environment", "vetoed" if facts.named else "silent", trace.detail, facts.named)
    if trace.pane in facts.named:
        return Evidence("environment", "agrees", "the caller's ancestry reaches that pane", (trace.pane,))
    variables = ", ".join(map(str, facts.named)) or "no pane"
    detail = f"the caller's ancestry reaches this pane; its variables name {variables}"
    return Evidence("process", "agrees", detail, (trace.pane,))


def _by_session(facts: Facts) -> Evidence:
    witness = facts.witness
    if witness is None:
        return Evidence("session", "silent", "not needed" if facts.session else "the caller has no session")
    if not witness.panes:
        return Evidence("session", "silent", witness.detail)
    unconfirmed = witness.weight == "unchecked" and witness.panes[0] != facts.session_placed
    stands = len(witness.panes) == 1 and not unconfirmed
    return Evidence("session", "agrees" if stands else "vetoed", witness.detail, witness.panes)


def _refusal(facts: Facts, findings: tuple[Evidence, ...]) -> Answer:
    label, _, session = findings
    trace = facts.trace

    def refuse(status: AnswerStatus, reason: Reason, cause: str, candidates: tuple[PaneRef, ...] = ()) -> Answer:
        if status == "unknown" and facts.marked_sandboxed:  # whatever failed, the sandbox is why
            reason, cause = "sandboxed", IN_A_SANDBOX
        if candidates:
            cause += f" ({', '.join(map(str, candidates))})"
        cure = facts.sandbox_cure if reason == "sandboxed" else _CURES.get(reason)
        hint = f"{cause}; {cure}" if cure else cause
        return Answer(
            status, reason, seat=facts.seat, session=facts.session, hint=hint, candidates=candidates, evidence=findings
        )

    if label.outcome == "disputed":
        return refuse("ambiguous", "seat_elsewhere" if trace.pane else "witnesses_disagree", label.detail, label.panes)
    if len(session.panes) > 1:
        return refuse("ambiguous", "several_clients", session.detail, session.panes)
    if trace.to in ("nowhere", "unseen"):
        return refuse("none" if trace.to == "nowhere" else "unknown", trace.reason, trace.detail)
    if len(label.panes) > 1 and trace.to == "daemon":
        return refuse("ambiguous", "several_labels", label.detail, label.panes)
    if facts.gap and facts.gap.fault:
        return refuse("unknown", facts.gap.fault, facts.gap.complaint)
    causes = [trace.detail, *([label.detail] if facts.seat else []), *([session.detail] if facts.witness else [])]
    return refuse("unknown", "shared_host", ", and ".join(causes))
