"""Runs the examples of the README and the docs, in the middle one of three panes."""

import re
import shlex
from itertools import chain
from typing import get_args

import pytest

from selfid.cli.verbs import VERBS, declaration
from selfid.config import Config
from selfid.config.reader import parse
from selfid.reasons import Reason
from selfid.seats.verdicts import Verdict
from tests.docs.pages import PAGES, examples_in, transcript
from tests.stages.base import PROJECT
from tests.stages.cast import Codex

THREADS = [f"01a2d549-e5a2-7e40-a19{n}-aab16{end}" for n, end in enumerate(["3f0b8e2", "6a52d1f", "90e5b7d"])]


def examples(language, staged=""):
    """By page."""
    found = {page.name: [each.text for each in examples_in(page) if each[:2] == (staged, language)] for page in PAGES}
    return {page: blocks for page, blocks in found.items() if blocks}


def three_stale_seats(tmux):
    """The first seat was resumed in a pane that a stranger has labelled, and the terminal's map is wrong."""
    closed = tmux.add_pane()
    for pane, number in ("%1", 2), ("%2", 3), (closed, 1):
        Codex(tmux, pane, THREADS[number - 1]).run(f"selfid claim dev:co{number}")
    tmux.close(closed)
    Codex(tmux, "%0", THREADS[0])
    tmux.label("%0", "old:alice")
    tmux.tmux("set", "-p", "-t", "%0", "@selfid_session", THREADS[2], ";", "set", "-pu", "-t", "%2", "@selfid_session")
    return lambda line: tmux.home.selfid(*shlex.split(line)[1:])


@pytest.mark.parametrize("blocks", examples("console").values(), ids=examples("console"))
def test_each_page_shows_what_its_commands_print(tmux, blocks):
    for block in blocks:
        assert transcript(block, lambda line: tmux.ask("%1", f"bash -c {shlex.quote(line)}"), tmux) == block


def test_the_manual_shows_a_real_repair(tmux):
    (block,) = examples("console", "three stale seats")["troubleshooting.md"]
    assert transcript(block, three_stale_seats(tmux), tmux) == block


@pytest.mark.parametrize("source", [*chain(*examples("python").values())])
def test_python_examples_run(tmux, source):
    assert tmux.ask("%1", f"python -c {shlex.quote(source)}") == (0, "", "")


@pytest.mark.parametrize("source", [*chain(*examples("yaml").values())])
def test_config_examples_are_accepted(source):
    assert parse(source.encode(), "the example") != Config()


def test_every_command_is_documented():
    manual = (PROJECT / "docs/commands.md").read_text()
    names = [verb for verb in VERBS if declaration(verb).group]
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []


def first_cells(section):
    return [line.split("|")[1].strip() for line in section.splitlines() if line.startswith("| ")]


def test_the_documented_reason_codes_and_verdicts_are_those_that_exist():
    verdicts, _, reasons = (PROJECT / "docs/troubleshooting.md").read_text().partition("## Reason codes")
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells(reasons)))) == sorted(get_args(Reason))
    assert set(first_cells(verdicts.partition("| Verdict | Meaning")[2].partition("\n")[2])) == set(get_args(Verdict))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def exists(target, heading):
        path = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if path.exists() else None
        anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings or ()]
        return headings is not None and heading in ("", *anchors)

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    assert [link for link in links if not exists(*link)] == []
