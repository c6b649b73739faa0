"""Runs the examples of the README and the docs, in the middle one of three panes."""

import re
import shlex
from typing import get_args

import pytest

from selfid.cli.verbs import VERBS, declaration
from selfid.config import Config
from selfid.config.reader import parse
from selfid.reasons import Reason
from tests.stages.base import PROJECT
from tests.stages.cast import Codex

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
SHOWN_SOCKET = "/tmp/tmux-1000/default"
THREADS = [f"01a2d549-e5a2-7e40-a19{n}-aab16{end}" for n, end in enumerate(["3f0b8e2", "6a52d1f", "90e5b7d"])]


def blocks(language):
    pattern = rf"(?:<!-- staged: (.*) -->\n)?```{language}\n((?s:.*?))```"
    return [
        (page.name, re.findall(pattern, page.read_text())) for page in PAGES if f"```{language}\n" in page.read_text()
    ]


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


def transcript(block, run, tmux):
    lines = []
    for command in re.findall(r"^\$ (.*)", block, re.MULTILINE):
        outcome = run(command)
        lines += [f"$ {command}", *outcome.out.splitlines(), *outcome.err.splitlines()]
    return "".join(f"{line.rstrip()}\n" for line in lines).replace(tmux.server, SHOWN_SOCKET)


@pytest.mark.parametrize(("page", "examples"), blocks("console"), ids=[page for page, _ in blocks("console")])
def test_each_page_shows_what_its_commands_print(tmux, page, examples):
    for block in (block for staged, block in examples if not staged):
        assert transcript(block, lambda line: tmux.ask("%1", f"bash -c {shlex.quote(line)}"), tmux) == block


def test_the_readme_shows_a_real_repair(tmux):
    (block,) = (block for staged, block in dict(blocks("console"))["README.md"] if staged)
    assert transcript(block, three_stale_seats(tmux), tmux) == block


@pytest.mark.parametrize("source", [block for _, examples in blocks("python") for _, block in examples])
def test_python_examples_run(tmux, source):
    assert tmux.ask("%1", f"python -c {shlex.quote(source)}") == (0, "", "")


@pytest.mark.parametrize("source", [block for _, examples in blocks("yaml") for _, block in examples])
def test_config_examples_are_accepted(source):
    assert parse(source.encode(), "the example") != Config()


def test_every_command_is_documented():
    manual = (PROJECT / "docs/commands.md").read_text()
    names = [verb for verb in VERBS if declaration(verb).group]
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []


def test_the_documented_reason_codes_are_those_that_exist():
    table = (PROJECT / "docs/json.md").read_text().partition("| Status | Reasons |")[2].partition("\n\n")[0]
    documented = {code for row in table.splitlines()[2:] for code in re.findall(r"`(\w+)`", row.split("|")[2])}
    assert documented == set(get_args(Reason))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
