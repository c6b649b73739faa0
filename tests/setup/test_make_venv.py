"""How `make demo` and `make test` get their Python, on a machine whose `python3` is as old as Apple's."""

import os
import shutil
import sys

import pytest

from tests.stages.base import PROJECT

NEW_PYTHON = os.path.realpath(sys.executable)
OLD_PYTHON = f"""#!/bin/sh
exec {NEW_PYTHON} -c "import sys; sys.version_info = (3, 9, 6); $2"
"""


def put_old_python(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(OLD_PYTHON)
    path.chmod(0o755)


@pytest.fixture
def make(home):
    shutil.copy(PROJECT / "Makefile", home.path)
    shutil.copytree(PROJECT / "scripts", home.path / "scripts")
    put_old_python(home.path / "bin/python3")
    return lambda *words: home.run(shutil.which("make"), ".venv/pyvenv.cfg", *words, PATH=str(home.path / "bin"))


@pytest.mark.parametrize(("words", "cure"), [([], "brew install python"), (["PYTHON=python3"], "name one that is")])
def test_with_only_an_old_python_one_line_says_what_to_do(home, make, words, cure):
    refused = make(*words)
    ours, _makes_own = refused.err.splitlines()
    assert (refused.code, "3.11 or later" in ours, cure in ours) == (2, True, True)
    assert not (home.path / ".venv").exists()


def test_a_newer_python_is_found_and_replaces_an_old_venv_once(home, make):
    put_old_python(home.path / ".venv/bin/python")
    (home.path / ".venv/pyvenv.cfg").touch()
    (home.path / "bin/python3.13").symlink_to(NEW_PYTHON)
    assert make() == (0, "", "")
    assert os.path.realpath(home.path / ".venv/bin/python") == NEW_PYTHON
    (home.path / ".venv/kept").touch()
    assert (make("PYTHON=python3.13").code, (home.path / ".venv/kept").exists()) == (0, True)
