import shutil

import pytest

from tests.release.installers import module, run
from tests.stages.base import PROJECT


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree's sources, committed or not, as a repository of their own."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("selfid", "shell"):
        shutil.copytree(PROJECT / name, copy / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(PROJECT / name, copy)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ("init", "add .", "commit -m sources"):
        run(*git, *words.split(), folder=copy, GIT_CONFIG_GLOBAL="/dev/null")
    return copy


@pytest.fixture(scope="session")
def dist(repository, tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    module("build", "--outdir", folder, repository, folder=folder)
    return folder
