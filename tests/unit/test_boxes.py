"""Reading the agents' input boxes, from screens as the real ones draw them."""

import pytest

from selfid.agents.claude import box as claude
from selfid.agents.codex import box as codex
from selfid.delivery.keyboard import is_paste_of
from selfid.terminals.orca import with_draft

RULE = "─" * 40
TEXT = "[dev:alice] one two three four five six seven\neight"


def screen(sign, *lines):
    return "\n".join(["", "@ an earlier prompt", "", *lines, "", ""]).replace("@", sign)


@pytest.mark.parametrize(
    ("lines", "draft"),
    [
        (["● noted", RULE, "@\xa0", RULE, "  ? for shortcuts"], ""),
        ([RULE, '@ Try "fix lint errors"', RULE], ""),
        ([RULE, "@ one", "  @ two", f"  {RULE}", RULE, "  manual mode on"], f"one\n  @ two\n  {RULE}"),
        ([RULE, "@", "  under an empty line", RULE], "under an empty line"),
        ([RULE, "! echo", RULE, "  ! for shell mode"], None),
        (["● noted", RULE, "  Showing detailed transcript"], None),
        ([RULE, " Do you want to proceed?", " @ 1. Yes", RULE], None),
        (["bash-5.2$ "], None),
    ],
)
def test_claudes_box(lines, draft):
    assert claude.draft_on(screen(claude.SIGN, *lines)) == (draft and draft.replace("@", claude.SIGN))


@pytest.mark.parametrize(
    ("lines", "draft"),
    [
        ([RULE, "@ Ask Codex to do anything", RULE, "  model · ~/work"], ""),
        ([RULE, "@ Ask Codex to do anything", RULE, "  reverse-i-search: "], None),
        ([RULE, "!", RULE, "  Shell mode"], None),
        (["• noted", "", "@ Ask Codex to do anything", "", "  model · ~/work"], ""),  # without rules, as in 0.153
        (["@ one", "", "  two", "", "  model · ~/work"], "one\n\ntwo"),
    ],
)
def test_codexs_box(lines, draft):
    assert codex.draft_on(screen(codex.SIGN, *lines)) == draft


@pytest.mark.parametrize(
    ("draft", "is_alone"),
    [
        ("[dev:alice] one two three fo│\n│ur five six seven\n  eight", True),
        ("three four five six seven\n  eight", True),
        ("[Pasted text #1 +4 lines]", True),
        ("eight", False),
        (f"mine {TEXT}", False),
        (f"{TEXT} mine", False),
        ("[Pasted text #1] [Pasted text #2]", False),
        ("mine [Pasted text #1]", False),
        ("", False),
    ],
)
def test_a_box_must_hold_the_paste_and_nothing_else(draft, is_alone):
    assert is_paste_of(TEXT, draft, "[Pasted text") == is_alone


@pytest.mark.parametrize("draft", ["", "half a sentence"])
def test_a_draft_that_orca_reports_apart_is_put_back_into_the_box(draft):
    assert claude.draft_on(with_draft([RULE, claude.SIGN, RULE, "  footer"], draft)) == draft
