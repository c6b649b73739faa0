"""What the wheel and the sdist hold."""

import stat
import tarfile
import zipfile

import pytest

from selfid.version import __version__

pytestmark = pytest.mark.release


@pytest.fixture
def wheel(dist):
    with zipfile.ZipFile(dist / f"selfid-{__version__}-py3-none-any.whl") as archive:
        yield archive


def test_the_wheel_is_typed_and_licensed_and_holds_only_the_package(wheel):
    info = f"selfid-{__version__}.dist-info"
    assert {"selfid/py.typed", f"{info}/licenses/LICENSE"} <= set(wheel.namelist())
    assert {name.partition("/")[0] for name in wheel.namelist()} == {"selfid", info}


def test_the_wheel_holds_the_shell_files_themselves(wheel, repository):
    for source in (repository / "shell").iterdir():
        packed = wheel.getinfo(f"selfid/shell/{source.name}")
        mode = packed.external_attr >> 16
        assert (wheel.read(packed), stat.S_ISLNK(mode)) == (source.read_bytes(), False)
        assert bool(mode & stat.S_IXOTH) == (source.name in ("send.sh", "spawn.sh"))


def test_the_sdist_has_the_shell_folder_in_both_places(dist):
    with tarfile.open(dist / f"selfid-{__version__}.tar.gz") as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert {"shell/send.sh", "selfid/shell/send.sh", "LICENSE"} <= names
