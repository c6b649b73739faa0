"""Each command's one declaration gives two parsers and a help, which must agree."""

import random
import shlex

import pytest
import typer

from selfid.cli import typer_app
from selfid.cli.declarations import Option
from selfid.cli.quick_parser import parse
from selfid.cli.verbs import VERBS, declaration

ODD_WORDS = ["dev:alice", "a b", "", "é", "-", "--", "-x", "--what", "--json=1", "- item", "a=b", "-h", "--help"]
each_command = pytest.mark.parametrize("command", [*map(declaration, VERBS)], ids=VERBS)


def random_words(command, chance):
    flags = [each.flag for each in command.parameters if isinstance(each, Option)]
    pool = [*ODD_WORDS, *["word"] * 12, *flags * 2, *(f"{flag}={value}" for flag in flags for value in ("", "-v"))]
    return chance.choices(pool, k=chance.randrange(7))


@each_command
def test_the_quick_parser_and_typer_agree_on_any_words(command):
    runs, chance, accepted = [], random.Random(command.name), 0
    by_typer = typer.main.get_command(typer_app.build([command], lambda _, values: runs.append(values)))
    for _ in range(600):
        words = command.prepare(random_words(command, chance))
        runs.clear()
        try:
            by_typer.main([command.name, *words], standalone_mode=False)
        except typer.TyperException:
            assert not runs
        assert parse(command, words) == (runs[0] if runs else None), words
        accepted += len(runs)
    assert accepted


@each_command
def test_the_example_is_a_call_that_parses(command):
    line = command.example.removeprefix('eval "$(').removesuffix(')"').partition(" <")[0]
    program, verb, *words = shlex.split(line)
    assert (program, verb) == ("selfid", command.name)
    assert parse(command, command.prepare(words)) is not None


@each_command
def test_the_help_describes_each_parameter_and_has_the_example(command, capsys):
    assert typer_app.parse_and_run([command.name, "--help"], run=None) == 0
    shown = " ".join(capsys.readouterr().out.split())
    texts = [command.example, *(each.help for each in command.parameters)]
    assert [text for text in texts if text not in shown] == []
    assert [kind for kind in ("<bool>", "<str>", "<list") if kind in shown] == []


def test_a_usage_error_points_to_the_commands_own_help(home):
    refused = home.selfid("claim", "dev:alice", "--what", "--json")
    assert (refused.code, refused.json["reason"]) == (2, "usage")
    assert refused.err.endswith("; see `selfid claim --help`")


def test_selfid_alone_prints_the_help(home):
    shown = home.selfid()
    assert (shown, "Operators:" in shown.out, "<bool>" in shown.out) == (home.selfid("--help"), True, False)


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_the_hooks_help_is_shown_without_reading_a_payload(home, flag):
    shown = home.selfid("hook", flag)
    assert (shown.code, "Usage" in shown.out, (home.path / ".local").exists()) == (0, True, False)


@pytest.mark.parametrize("words", ["t:a --history --check", "--watch --check", "t:a --history --team t", "--history"])
def test_options_of_status_that_cannot_go_together_are_refused(home, words):
    assert home.selfid("status", *words.split())[:2] == (2, "")


def test_a_huge_payload_is_refused_quickly(home):
    refused = home.run("sh", "-c", "yes | selfid exec --hook -- cat")
    assert (refused.code, refused.out, refused.err.count("\n")) == (2, "", 0)


def test_a_field_is_printed_bare(tmux, home):
    assert tmux.ask("%1", "selfid claim dev:alice --field pane.id") == (0, "%1", "")
    assert [tmux.ask("%1", f"selfid whoami --field {name}").out for name in ("seat", "owner", "session.id")] == [
        "dev:alice",
        "true",
        "",
    ]
    assert home.selfid("status", "--field", "seats.0.verdict").out == "ok"
    assert home.selfid("where", "dev:bob", "--field", "pane.id")[:2] == (3, "")
    assert home.selfid("where", "dev:alice", "--field", "pane.nope")[:2] == (2, "")
