"""A state folder that cannot be written. Each obstacle gives the form of a command line that meets it."""

import os
import shutil
from contextlib import contextmanager, suppress

import pytest

from tests.faults.state import Snapshot, assert_fails_in_one_line, seating


@contextmanager
def mounted(home, *arguments):
    if os.geteuid() or home.run("mount", *arguments).code:
        pytest.skip("mounting is not allowed here")
    try:
        yield
    finally:
        home.run("umount", "--lazy", arguments[-1])


@contextmanager
def full_disk(home, folder):
    original = shutil.copytree(folder, home.path / "original")
    with mounted(home, "-t", "tmpfs", "-o", "size=256k", "tmpfs", folder):
        shutil.copytree(original, folder, dirs_exist_ok=True)
        with suppress(OSError):
            (folder / "ballast").write_bytes(bytes(256 * 1024))
        yield "{}"


@contextmanager
def file_size_limit(home, folder):
    yield "(ulimit -f 2; {})"


@contextmanager
def read_only_mount(home, folder):
    with mounted(home, "--bind", "-o", "ro", folder, folder):
        yield "{}"


@contextmanager
def read_only_modes(home, folder):
    without_privilege = "" if os.geteuid() else "setpriv --bounding-set=-dac_override "
    if home.run("sh", "-c", f"{without_privilege}true").code:
        pytest.skip("root cannot give up its privileges here")
    home.run("chmod", "-R", "a-w", folder)
    try:
        yield without_privilege + "{}"
    finally:
        home.run("chmod", "-R", "u+w", folder)


@pytest.fixture(params=[full_disk, file_size_limit, read_only_mount, read_only_modes])
def obstacle(request, home):
    (home.path / ".local").mkdir()
    return lambda: request.param(home, home.path / ".local")


def test_every_write_fails_in_one_line_and_changes_nothing(tmux, home, obstacle):
    assert tmux.ask("%1", "selfid claim dev:alice").code == 0
    tmux.label("%2", "dev:unrecorded")
    before = Snapshot.of(tmux)
    writes = ["claim dev:bob", "claim dev:alice --force", "release dev:alice", "repair", "spawn dev:bob -- cat"]
    with obstacle() as form:
        for words in writes:
            assert_fails_in_one_line(tmux.ask("%0", form.format(f"selfid {words}")), "make room or allow writing")
            assert Snapshot.of(tmux) == before, words
    assert tmux.ask("%0", "selfid claim dev:bob").code == 0
    assert seating(tmux)[0] == {"dev:alice": "%1", "dev:bob": "%0"}


def test_questions_and_a_repeated_claim_are_still_answered(tmux, home, obstacle):
    assert tmux.ask("%1", "selfid claim dev:alice").code == 0
    daemon = tmux.daemon("%0")
    with obstacle() as form:
        for words in ("whoami", "claim dev:alice", "where dev:alice"):
            assert tmux.ask("%1", form.format(f"selfid {words}")) == (0, tmux.ref("%1"), "")
        assert tmux.ask("%1", form.format("selfid whoami dev:alice"), daemon) == (0, tmux.ref("%1"), "")


def test_the_first_claim_fails_in_one_line_and_succeeds_later(tmux, home, obstacle):
    with obstacle() as form:
        assert_fails_in_one_line(tmux.ask("%1", form.format("selfid claim dev:alice")), "make room or allow writing")
        assert tmux.ask("%1", form.format("selfid whoami")) == (0, tmux.ref("%1"), "")
        assert tmux.label_of("%1") == ""
    assert tmux.ask("%1", "selfid claim dev:alice") == (0, tmux.ref("%1"), "")
