import os
import random
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from selfid.errors import DamagedStore, StoreError
from selfid.model import PaneRef, Server
from selfid.observed import ProcessId
from selfid.store import database
from selfid.store import records as store
from selfid.store.formats import FORMAT
from selfid.store.placement import Placement
from selfid.store.records import Store
from tests.faults.state import assert_fails_in_one_line, seating, sql, state_folder, store_file

FORMAT_1 = Path(__file__).parents[1] / "fixtures/store-format-1.db"
PAGE = 4096

ALICE = Placement(
    "dev:alice",
    PaneRef("tmux", "/run/example/tmux.sock", "%1"),
    ProcessId(100, 1000),
    ProcessId(101, 1001),
    ProcessId(102, 1002),
    "pid:[1]",
    "codex",
    "codex",
    "00000000-0000-7000-8000-000000000001",
    True,
    "claim",
    "session: its title shows the thread",
    1_700_000_000.0,
)
TARO = ALICE._replace(
    seat="チーム:太郎",
    pane=PaneRef("herdr", "/run/example/herdr.sock", "w1:p2"),
    program="bash",
    agent=None,
    session=None,
    claimed=False,
    writer="label",
)


@pytest.fixture
def path(home, monkeypatch):
    """The store's path, with the library pointed at it."""
    monkeypatch.setenv("XDG_STATE_HOME", str(state_folder(home).parent))
    return store_file(home)


@pytest.fixture
def filled(path):
    path.parent.mkdir(parents=True)
    return shutil.copyfile(FORMAT_1, path)


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def replace_with(path, *statements):
    path.unlink()
    for statement in statements:
        sql(path, statement)


DAMAGE = {
    "garbage": lambda path: path.write_bytes(random.Random(1).randbytes(3 * PAGE)),
    "text": lambda path: path.write_text("dev:alice %1\n"),
    "cut in its header": lambda path: os.truncate(path, 40),
    "cut in half": lambda path: os.truncate(path, path.stat().st_size // 2),
    "a flipped page": lambda path: overwrite(path, PAGE, bytes(255 - byte for byte in path.read_bytes()[PAGE:][:PAGE])),
    "a name that is not UTF-8": lambda path: path.write_bytes(path.read_bytes().replace(b"dev:bob", b"dev:\xffob")),
    "a pid that is text": lambda path: sql(path, "UPDATE placements SET root_pid = 'x'"),
    "another program's": lambda path: replace_with(path, "CREATE TABLE notes (text)"),
    "another program's, version 1": lambda path: replace_with(path, "CREATE TABLE t (a)", "PRAGMA user_version = 1"),
    "another program's, version 9": lambda path: replace_with(path, "CREATE TABLE t (a)", "PRAGMA user_version = 9"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_never_overwritten_and_repair_rebuilds_it(tmux, home, damage):
    assert tmux.ask("%0", "selfid claim dev:alice").code == tmux.ask("%1", "selfid claim dev:bob").code == 0
    before = seating(tmux)
    DAMAGE[damage](store_file(home))
    damaged = store_file(home).read_bytes()

    assert tmux.ask("%1", "selfid whoami --json").json["pane"]["id"] == "%1"
    for words in ("claim dev:bob", "repair --dry-run"):
        assert_fails_in_one_line(tmux.ask("%1", f"selfid {words}"), "is damaged; `selfid repair`")
    assert store_file(home).read_bytes() == damaged

    (kept,) = home.selfid("repair", "--json").json["kept_aside"]
    assert Path(kept).read_bytes() == damaged
    assert seating(tmux) == before


@pytest.mark.parametrize("is_migrated", [False, True])
def test_whatever_bytes_flip_the_store_either_works_or_is_found_damaged(filled, is_migrated):
    if is_migrated:
        with Store.writing():
            pass
    sound, chance, verdicts = filled.read_bytes(), random.Random(2), set()
    in_use = [offset for offset, byte in enumerate(sound) if byte and offset >= 100]  # past the file's header
    for _ in range(400):
        filled.write_bytes(sound)
        overwrite(filled, chance.choice(in_use), chance.randbytes(1))
        lenient = Store().leniently
        lenient.all(), lenient.servers(), lenient.at(ALICE.pane, 101), lenient.history(ALICE.seat)
        try:
            Store().verify()
        except DamagedStore:
            verdicts.add("damaged")
            continue
        verdicts.add("works")
        with Store.writing() as writer:
            for placement in writer.all():
                writer.retire(placement.seat, "test", "gone")
            writer.record(ALICE)
        assert Store().of_seat(ALICE.seat).pane == ALICE.pane
    assert verdicts == {"damaged", "works"}


def test_each_damaged_store_is_kept_under_a_name_of_its_own(filled):
    kept = {}
    for garbage in (b"first" * 100, b"second" * 100):
        filled.write_bytes(garbage)
        kept[store.set_aside()] = garbage
    assert {path: Path(path).read_bytes() for path in kept} == kept and len(kept) == 2


def test_a_store_that_another_repair_has_just_rebuilt_is_not_set_aside(filled):
    assert store.set_aside() is None
    assert filled.read_bytes() == FORMAT_1.read_bytes()


def test_a_newer_format_is_refused_untouched(tmux, home):
    assert tmux.ask("%1", "selfid claim dev:alice").code == 0
    sql(store_file(home), f"PRAGMA user_version = {FORMAT + 1}")
    newer = store_file(home).read_bytes()
    for words in ("claim dev:bob", "release dev:alice", "repair", "status", "spawn dev:bob -- cat"):
        assert_fails_in_one_line(tmux.ask("%0", f"selfid {words}"), "from a newer selfid; upgrade")
    assert tmux.ask("%1", "selfid whoami --json").json["pane"]["id"] == "%1"
    assert {path.name: path.read_bytes() for path in state_folder(home).iterdir()} == {"store.db": newer}
    assert [tmux.label_of(pane) for pane in tmux.live_panes()] == ["", "dev:alice", ""]


def test_a_store_of_format_1_opens_whole(filled):
    Store().verify()
    assert Store().all() == [ALICE, TARO]
    earlier = ALICE._replace(pane=ALICE.pane._replace(id="%0"))
    assert Store().history(ALICE.seat) == [(earlier, 1_700_000_000.0, "repair", "gone")]
    assert filled.read_bytes() == FORMAT_1.read_bytes()


def test_the_first_write_migrates_a_store_of_format_1_whole(filled):
    before = {table: sql(filled, f"SELECT * FROM {table} ORDER BY rowid") for table in ("placements", "history")}
    read_before = Store().all(), Store().history(ALICE.seat)
    with Store.writing():
        pass
    Store().verify()
    assert sql(filled, "PRAGMA user_version") == [(FORMAT,)]
    assert (Store().all(), Store().history(ALICE.seat)) == read_before
    for table, rows in before.items():
        columns = ", ".join(name for _, name, *_ in sql(FORMAT_1, f"PRAGMA table_info({table})"))
        assert sql(filled, f"SELECT {columns} FROM {table} ORDER BY rowid") == rows


def test_a_write_that_fails_leaves_a_store_of_format_1_as_it_was(filled):
    with pytest.raises(KeyError), Store.writing():
        raise KeyError
    assert filled.read_bytes() == FORMAT_1.read_bytes()


def test_the_history_keeps_only_its_newest_rows(path, monkeypatch):
    monkeypatch.setattr(store, "HISTORY_ROWS", 5)
    with Store.writing() as writer:
        for number in range(20):
            writer.record(ALICE._replace(session=str(number)))
            writer.retire(ALICE.seat, "test", "released")
    assert [past.placement.session for past in Store().history(ALICE.seat)] == ["15", "16", "17", "18", "19"]


def test_a_path_that_is_not_utf8_is_kept_as_it_is(path):
    server = Server("tmux", os.fsdecode(b"/run/caf\xe9/tmux.sock"))
    with Store.writing() as writer:
        writer.record(ALICE._replace(pane=PaneRef(*server, "%1")))
    assert [placement.seat for placement in Store().at(PaneRef(*server, "%1"), None)] == [ALICE.seat]
    assert Store().servers() == [server]


def test_the_state_is_private_whatever_the_umask(tmux, home):
    assert tmux.ask("%1", "umask 0; selfid claim dev:alice").code == 0
    assert [stat.S_IMODE(path.stat().st_mode) for path in (state_folder(home), store_file(home))] == [0o700, 0o600]
    state_folder(home).chmod(0o777)
    assert tmux.ask("%1", "selfid release").code == 0
    assert stat.S_IMODE(state_folder(home).stat().st_mode) == 0o700


def test_a_writer_gives_up_on_one_that_never_finishes_and_leaves_no_lock_behind(path, monkeypatch):
    def write():
        with database.writer_lock(), Store.writing() as writer:
            writer.record(ALICE)

    with (
        database.writer_lock(),
        monkeypatch.context() as impatient,
        pytest.raises(StoreError, match="end the stopped selfid"),
    ):
        impatient.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
        write()
    write()
    assert Store().of_seat(ALICE.seat)


def test_writers_in_threads_of_one_process_lose_nothing(path):
    def add(_):
        with database.writer_lock(), Store.writing() as writer:
            number = len(writer.all())
            writer.record(ALICE._replace(seat=f"dev:{number}", pane=ALICE.pane._replace(id=f"%{number}")))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(40)))
    assert len(Store().all()) == 40
