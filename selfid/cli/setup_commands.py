"""What the set-up commands do once parsed."""

from selfid import agents
from selfid.cli import tables
from selfid.cli.output import say, say_json
from selfid.commands import init as shells
from selfid.errors import NEEDS_REPAIR


def install(agent: str, remove: bool, dry_run: bool, as_json: bool) -> int:
    from selfid.commands.install import install

    edits = install(agent, remove, dry_run)
    hint = None if remove or dry_run else agents.driver(agent).after_install
    if as_json:
        say_json({"edits": edits, "dry_run": dry_run, "hint": hint})
        return 0
    if remove:
        changed, unchanged = "would remove" if dry_run else "removed", "nothing to remove of"
    else:
        changed, unchanged = "would add" if dry_run else "added", "already has"
    for edit in edits:
        say(f"{edit.path}: {changed if edit.changed else unchanged} {edit.what}")
    if hint:
        say(hint)
    return 0


def init(shell: str | None, folder: bool) -> int:
    if folder:
        say(shells.FOLDER)
        return 0

    from typer.completion import get_completion_script  # type: ignore[attr-defined]

    name = shells.shell_or_detected(shell)
    print(shells.functions(name))
    if name != "sh":
        script = get_completion_script(prog_name="selfid", complete_var="_SELFID_COMPLETE", shell=name)
        # zsh has no compdef until compinit has run.
        print(f"if (( $+functions[compdef] )); then\n{script}\nfi" if name == "zsh" else script)
    return 0


def doctor(as_json: bool) -> int:
    from selfid.commands.doctor import diagnose

    diagnosis = diagnose()
    say_json(diagnosis) if as_json else tables.show(tables.doctor(diagnosis))
    return NEEDS_REPAIR if any(check.level == "problem" for check in diagnosis.checks) else 0


def demo(as_json: bool) -> int:
    from selfid.commands.demo import run

    outcomes = run()
    say_json({"seats": outcomes}) if as_json else tables.show(tables.demo(outcomes))
    return 0 if all(outcome.selfid == outcome.truth for outcome in outcomes) else 1
