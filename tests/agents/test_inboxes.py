"""Messages to real agents' inboxes, while a person uses their panes. All is judged by what reached the model."""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.agents.observe import operate
from tests.cures.advice import advice_on

pytestmark = pytest.mark.agents

TRAP = "`touch RAN` $(touch RAN) @file"
BYPASS = "--dangerously-skip-permissions"
AS_ROOT = "export IS_SANDBOX=1"  # or root may not bypass permissions
OTHER_KEYS = {"bindings": [{"context": "Chat", "bindings": {"enter": "chat:newline", "ctrl+j": "chat:submit"}}]}


class Seat:
    def __init__(self, rig, pane, name="dev:bob", args=""):
        self.rig, self.stage, self.pane, self.name = rig, rig.stage, pane, name
        rig.start(pane, args)
        operate(rig.home, "label", name, "--pane", rig.stage.ref(pane))

    def send(self, message, *options):
        return self.rig.home.selfid("send", self.name, "-", "--json", *options, stdin=message)

    def assert_gets(self, message, session=None):
        sent = self.send(message, "--submit")
        assert (sent.code, sent.json.get("via")) == (0, "inbox"), sent
        self.assert_has(message, session)

    def assert_has(self, message, session=None):
        model, text = self.rig.model, f"[operator] {message}"
        self.rig.wait(
            self.pane, lambda: any(model.times_told(each, text) for each in [*model.conversations]), text[:40]
        )
        told = {each: times for each in [*model.conversations] if (times := model.times_told(each, text))}
        assert told == {session or next(iter(told)): 1}
        self.rig.wait(self.pane, lambda: not self.rig.is_busy(self.pane), "the turn to end")

    def assert_takes_no_paste(self, cause):
        refused = self.send("pasted", "--paste", "--submit")
        assert (refused.code, cause in refused.err, "pasted" in self.stage.screen(self.pane)) == (1, True, False)

    def press(self, *keys, until):
        self.stage.tmux("send-keys", "-t", self.pane, *keys)
        self.rig.wait(self.pane, lambda: re.search(until, self.stage.screen(self.pane), re.M), until)


@pytest.fixture(params=["codex", "claude"])
def rig(request):
    return request.getfixturevalue(request.param)


def test_a_message_arrives_whatever_a_person_is_doing(stage, rig):
    bob = Seat(rig, stage.panes[0])
    bob.assert_gets("before the first turn")
    session = rig.session(bob.pane)

    bob.press("-l", "half a sentence", until="half a sentence")
    bob.assert_gets("past a draft", session)
    bob.assert_takes_no_paste("has a draft")
    assert (rig.composer(bob.pane)[2:], rig.model.heard("half a sentence")) == ("half a sentence", False)

    bob.press("C-u", "!", until="^!")
    bob.press("-l", "echo ", until="^!.echo")
    bob.assert_gets(f"past shell mode {TRAP}", session)
    bob.assert_takes_no_paste("ordinary input box")
    assert rig.composer(bob.pane).split() == ["!", "echo"]
    bob.press(*["BSpace"] * 6, until=r"\A(?![\s\S]*^!)")

    for key, sign, way_back in [("C-r", "search|Filter", "Escape"), ("C-o", "detailed transcript", "C-o")]:
        if key == "C-r" or rig.program == "claude":
            bob.press(key, until=sign)
            bob.assert_gets(f"past {key}", session)
            bob.assert_takes_no_paste("nothing was sent")
            bob.press(way_back, until=rf"\A(?![\s\S]*({sign}))")

    slow = rig.errand("until [ -e go ]; do sleep 0.05; done")
    rig.enter(bob.pane, slow.prompt)
    rig.wait(bob.pane, lambda: slow.session, "the turn to begin")
    assert bob.send("during a turn").code == 0
    (rig.workspace / "go").touch()
    rig.wait(bob.pane, lambda: rig.model.heard("[operator] during a turn"), "the message")

    bob.assert_gets('/exit\n!touch RAN\n<b>é 日本 \u200b</b> \\n "quoted"', session)
    bob.assert_gets("\tone two" * 8192, session)

    bob.press("C-z", until="Stopped")
    suspended = bob.send(f"while suspended {TRAP}", "--submit")
    assert suspended.code == (0 if rig.program == "codex" else 1)  # Codex's daemon goes on
    bob.assert_takes_no_paste("type `fg`")
    assert "while suspended" not in stage.screen(bob.pane)
    stage.type(bob.pane, "fg")
    rig.wait_ready(bob.pane)
    bob.assert_gets("after fg", session)
    assert rig.model.heard("while suspended") == (suspended.code == 0)

    rig.slash(bob.pane, "/clear")
    bob.assert_gets("to the new conversation")
    assert not rig.model.times_told(session, "to the new conversation")

    rig.quit(bob.pane)
    assert (bob.send(f"too late {TRAP}", "--submit").code, "too late" in stage.screen(bob.pane)) == (3, False)
    assert not (rig.workspace / "RAN").exists()


def test_eight_senders_at_once_lose_nothing_and_keep_their_order(stage, rig):
    bob = Seat(rig, stage.panes[0])
    session = rig.run(bob.pane, "selfid claim dev:bob --field session.id").out

    def send_all(sender):
        lines = (f"selfid send dev s{sender} bob 'number {number}.'" for number in range(25))
        return rig.home.run("sh", "-ec", "\n".join(lines))

    def received():
        return [re.findall(r"\[dev:s(\d)\] number (\d+)\.", text) for text in rig.model.conversations[session]]

    with ThreadPoolExecutor(8) as pool:
        assert [outcome.err[-200:] for outcome in pool.map(send_all, range(8)) if outcome.code] == []
    rig.wait(bob.pane, lambda: sum(map(len, received())) >= 200, "200 messages")
    messages = [found for found in received() if found]
    assert {len(found) for found in messages} == {1}
    for sender in map(str, range(8)):
        assert [int(number) for ((by, number),) in messages if by == sender] == list(range(25))


def test_a_full_queue_is_waited_for_and_then_reported(stage, codex):
    bob = Seat(codex, stage.panes[0])
    session = codex.run(bob.pane, "selfid claim dev:bob --field session.id").out
    slow = codex.errand("touch began; until [ -e go ]; do sleep 0.05; done")
    codex.enter(bob.pane, slow.prompt)
    codex.wait(bob.pane, (codex.workspace / "began").exists, "the turn to begin")
    filling = "import selfid\nfor number in range(100): selfid.send('dev:bob', f'number {number}')"
    assert stage.home.run(sys.executable, "-c", filling).code == 0

    assert "let it take up some messages" in advice_on("declined", bob.send("one too many"))

    stage.home.configure("deadline: 20")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(bob.send, "the last")
        (codex.workspace / "go").touch()
    assert waiting.result().code == 0
    codex.wait(bob.pane, lambda: codex.model.times_told(session, "number 50"), "half of the messages")
    bob.assert_has("the last", session)
    assert not codex.model.heard("one too many")


@pytest.mark.parametrize("hooks", [False, True], ids=["no hooks", "hooks"])
def test_a_pane_that_shows_another_seats_conversation_does_not_give_it_the_message(stage, rig, hooks):
    if hooks:
        operate(stage.home, "install", rig.program)
    bob, carol = Seat(rig, stage.panes[0]), Seat(rig, stage.panes[1], "dev:carol")
    own, carols = (rig.run(each.pane, f"selfid claim {each.name} --field session.id").out for each in (bob, carol))
    if rig.program == "codex":
        rig.wait_named()
    theirs = re.findall(r"errand_\d+", stage.screen(carol.pane))[-1]
    rig.enter(bob.pane, f"/resume {carols}")
    rig.wait(bob.pane, lambda: theirs in stage.screen(bob.pane), "the other conversation")

    bob.assert_takes_no_paste("another conversation")
    if rig.program == "codex":
        bob.assert_gets("for bob", own)
    else:  # which has closed the seat's own
        refused = bob.send("for bob")
        assert (refused.code, f"/resume {own}" in refused.err, rig.model.heard("for bob")) == (1, True, False)
        rig.slash(bob.pane, f"/resume {own}")
        rig.wait(bob.pane, lambda: theirs not in stage.screen(bob.pane), "its own conversation")
        bob.assert_gets("for bob", own)


@pytest.mark.parametrize("host", ["ws", "embedded"])
def test_codex_is_reached_on_its_own_server_and_in_its_own_home(stage, make_codex, host):
    codex = make_codex(host=host)
    bob = Seat(codex, stage.panes[0])
    session = codex.run(bob.pane, "selfid claim dev:bob --field session.id").out
    elsewhere = {"CODEX_HOME": str(stage.home.path / "bin"), "PATH": stage.home.env["PATH"].partition(":")[2]}
    assert stage.home.selfid("send", "dev:bob", "hello", "--field", "via", **elsewhere) == (0, "inbox", "")
    bob.assert_has("hello", session)


def test_a_message_right_after_a_spawn_arrives(stage, rig):
    spawned = stage.ask(stage.panes[0], f"selfid spawn dev:bob -- {rig.program}; selfid send dev:bob early")
    assert spawned.code == 0, spawned
    rig.wait(stage.panes[0], lambda: rig.model.heard("[operator] early"), "the message")


def test_nothing_is_typed_into_codexs_question_about_a_folder(stage, codex):
    pane = stage.panes[0]
    stage.type(pane, "mkdir /tmp/untrusted-$$; cd /tmp/untrusted-$$; git init -q; codex")
    codex.wait(pane, lambda: re.search(r"1\. .*\n.*2\. ", stage.screen(pane)), "the question")
    operate(stage.home, "label", "dev:bob", "--pane", stage.ref(pane))
    before = stage.screen(pane).split()[-20:]
    assert stage.home.selfid("send", "dev:bob", "hello", "--submit").code == 1
    assert stage.screen(pane).split()[-20:] == before


def test_what_claude_holds_or_refuses_is_reported_and_never_typed(stage, make_claude):
    claude = make_claude(settings={"skipDangerousModePermissionPrompt": True})
    stage.type(stage.panes[2], AS_ROOT)
    holding, refusing, bypassing = stage.panes
    inbound = """--settings '{{"crossSessionInbound": "{}"}}'""".format

    def send_to_one_with(pane, args):
        return Seat(claude, pane, f"dev:{pane}", args).send("hello there", "--submit")

    assert 'crossSessionInbound: "accept"' in advice_on("held", send_to_one_with(holding, inbound("hold")))
    assert '"accept"' in advice_on("declined", send_to_one_with(refusing, inbound("refuse")))
    assert '"accept"' in advice_on("held", send_to_one_with(bypassing, BYPASS))
    assert ["hello" in claude.composer(pane) for pane in (holding, refusing)] == [False, False]
    assert not claude.model.heard("hello there")

    stage.type(accepting := stage.add_pane(), AS_ROOT)
    Seat(claude, accepting, args=f"{BYPASS} {inbound('accept')}").assert_gets("hello again")


def test_claude_with_other_keys_and_a_repeated_message(stage, claude):
    (claude.folder / "keybindings.json").write_text(json.dumps(OTHER_KEYS))
    bob = Seat(claude, stage.panes[0])
    bob.assert_gets("hello")
    assert [bob.send("again").code for _ in range(2)] == [0, 0]
    # Claude Code drops what one process repeats.
    repeats = stage.home.run(sys.executable, "-c", "import selfid\nfor _ in 1, 2: selfid.send('dev:bob', 'same')")
    assert "Undelivered: Claude Code dropped the message (identical" in repeats.err
    claude.wait(bob.pane, lambda: claude.model.heard("same") and not claude.is_busy(bob.pane), "the turn to end")

    unsubmitted = bob.send("typed", "--paste", "--submit")
    assert (unsubmitted.code, unsubmitted.json["submitted"], claude.model.heard("] typed")) == (1, False, False)
