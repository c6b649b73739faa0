"""Which shell lines the hook rewrites into the command that may leave a sandbox."""

import subprocess
from random import Random

import pytest

from selfid.commands.confined import SEND_SCRIPT, allowed_words, decode, encode, literal_words
from selfid.config import Config

PIECES = [*"ab \t\n'\"\\$`;|&<>()#*~!é%-", "' '", '" "', "\\\n", "$(x)", "%41", "✓"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("selfid send dev:bob 'a `b` $c\n100%'", ["send", "dev:bob", "a `b` $c\n100%"]),
        ('selfid send --team=dev "it\'s \\`b\\`" 2>&1\n', ["send", "--team=dev", "it's `b`"]),
        (f"{SEND_SCRIPT} dev a b '- item' --json", ["send", "dev", "a", "b", "- item", "--json"]),
        (f"sh {SEND_SCRIPT} dev:bob hi", ["send", "dev:bob", "hi"]),
        ('"$(selfid init --dir)/send.sh" dev:bob hi', ["send", "dev:bob", "hi"]),
        ("selfid where dev:bob --field pane.id", ["where", "dev:bob", "--field", "pane.id"]),
        ("selfid status", ["status"]),
    ],
)
def test_one_allowed_command_is_rewritten(line, words):
    assert allowed_words(line, Config()) == words


@pytest.mark.parametrize(
    "line",
    [
        *("selfid", "selfid spawn a:b -- sh", "selfid claim a:b --force", "selfid exec -- sh", "selfid status --watch"),
        *("selfid send a:b hi --paste", "selfid send a:b hi --host=far", "selfid where a:b --all-hosts"),
        *("selfid send a:b --field -- --paste", "selfid send a:b hi; id", "selfid send a:b hi\nid"),
        *('selfid send a:b "$(id)"', "selfid send a:b hi >file", "PATH=. selfid status", "./selfid status"),
        *("./send.sh a:b hi", "echo selfid status", "selfid send a:b 'open"),
    ],
)
def test_any_other_line_is_left_as_it_is(line):
    assert allowed_words(line, Config()) is None


def test_a_configured_sender_stays_in_the_sandbox():
    config = Config(sender=("./send",))
    assert (allowed_words("selfid send a:b hi", config), bool(allowed_words("selfid status", config))) == (None, True)


def test_the_words_are_those_that_a_shell_makes_and_survive_encoding():
    random = Random(1)
    lines = ["x " + "".join(random.choices(PIECES, k=random.randint(1, 9))) + "z" for _ in range(20_000)]
    literal = {line: words for line in lines if (words := literal_words(line))}
    script = "x() { printf '%s\\0' x \"$@\"; printf '\\1'; }\n" + "\n".join(literal)
    printed = subprocess.run(["sh"], input=script.encode(), capture_output=True, check=True).stdout.decode()
    assert [each.split("\0")[:-1] for each in printed.split("\1")[:-1]] == list(literal.values())
    assert len(literal) > 300
    assert [line for line in lines if decode(encode(line)) != line] == []
