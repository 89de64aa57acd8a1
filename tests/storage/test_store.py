import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from seealso.changes import Hide
from seealso.errors import DamagedIndex, NotAnIndex, UnknownTitle
from seealso.storage.schema import FORMAT
from seealso.storage.store import FILE_NAME, Store
from seealso.storage.writes.batches import apply_changes
from support.store_sites import change, page, query, run


def ids_of(snapshot, keys):
    titles = snapshot.titles(keys)
    return [titles[key].id for key in keys]


def test_wrong_folders(tmp_path):
    with pytest.raises(NotAnIndex, match="does not exist"):
        Store.open(tmp_path / "nowhere")
    with pytest.raises(NotAnIndex, match="not a seealso index"):
        Store.open(tmp_path)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.execute("CREATE TABLE theirs (a)")
    with pytest.raises(NotAnIndex, match="another program"):
        Store.open(tmp_path)
    (tmp_path / FILE_NAME).write_bytes(b"nonsense" * 1000)
    with pytest.raises(DamagedIndex, match="restore a backup"):
        Store.open(tmp_path)


def test_a_newer_format_is_refused_by_name(index):
    with closing(sqlite3.connect(index / FILE_NAME)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(NotAnIndex, match=f"format {FORMAT + 1}.*upgrade"):
        Store.open(index)


def test_the_format_that_no_release_wrote_is_refused_with_the_way_out(index):
    with closing(sqlite3.connect(index / FILE_NAME)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(NotAnIndex, match=r"format 2.*index its source again"):
        Store.open(index)


def test_any_folder_name_will_do(index, tmp_path):
    moved = index.rename(tmp_path / "ş 100%?#x")
    assert change(moved, Hide("otter")).changed == 1


def test_a_snapshot_stays_as_it_began(index):
    with Store.open(index) as store:
        with store.read() as before:
            apply_changes(store, [page("heron")])
            assert (before.find("heron"), before.changed_since(0)) == (None, [])
        with store.read() as after:
            assert after.changed_since(0) == [after.find("heron")]
            assert after.state().head == 1


def test_a_cursor_left_open_does_not_hold_the_next_snapshot_back(index):
    with Store.open(index) as store:
        with store.read() as snapshot:
            unfinished = snapshot._db.execute("SELECT key FROM pages")
            unfinished.fetchone()
        apply_changes(store, [page("heron")])
        with store.read() as snapshot:
            assert snapshot.find("heron")


def test_names_are_found_exactly_then_without_case_then_without_accents(index):
    change(index, *map(page, ["Café", "cafe", "Résumé", "007", "7"]), Hide("kiln"))
    asked = {"cafe": "cafe", "café": "Café", "resume": "Résumé", "007": "007", "DEN": "holt"}
    with Store.open(index) as store, store.read() as snapshot:
        assert ids_of(snapshot, [snapshot.find(name) for name in asked]) == list(asked.values())
        assert [snapshot.find(name) for name in ("kiln", "", "\ud800", "otter\0")] == [None] * 4


def test_close_titles_leave_out_hidden_pages(index):
    change(index, *map(page, ["otters", "Ötter hound", "sea otter", "otterx"]), Hide("otterx"))
    with Store.open(index) as store, store.read() as snapshot:
        for name, close in (("otterx", ("otter", "otters")), ("form", ("tax form",)), ("zq", ())):
            with pytest.raises(UnknownTitle) as caught:
                snapshot.require(name)
            assert caught.value.close_titles == close


def test_term_ids_write_nothing(index):
    lemmas = query(index, "SELECT count(*) FROM lemmas")
    with Store.open(index) as store, store.read() as snapshot:
        river, rivers, unknown = snapshot.term_ids(["river", "rivers", "zebra"])
        assert (rivers, unknown) == (river, -1)
        assert snapshot.term_ids(["rivers"], analyse=False) == [-1]
    assert query(index, "SELECT count(*) FROM lemmas") == lemmas


def run_python(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


FULL_DISK = """
import os, resource, sys
from seealso.errors import DiskFull
from seealso.pages import Entry, Page
from seealso.storage.store import Store
from seealso.storage.writes.batches import apply_changes

def attempt(store):
    try:
        apply_changes(store, [Page("small"), Page("large", (Entry(os.urandom(600_000).hex()),))])
    except DiskFull:
        print("full")
    with store.read() as snapshot:
        print(bool(snapshot.find("otter")), bool(snapshot.find("small")))

limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]), limits[1]))
with Store.open(sys.argv[1]) as store:
    attempt(store)
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    attempt(store)
"""


@pytest.mark.parametrize("room", [0, 500_000])
def test_on_a_full_disk_reads_go_on_and_writes_resume(index, room):
    assert run_python(FULL_DISK, index, room) == ["full", "True", "False", "True", "True"]


READ_ONLY = """
import os, portalocker, sys
from seealso.changes import Hide
from seealso.errors import SeealsoError
from seealso.indexing import rebuild
from seealso.storage.store import Store
from seealso.storage.writes.batches import apply_changes

if os.getuid() == 0:  # Who may write anywhere.
    os.setuid(65534)
with Store.open(sys.argv[1]) as store:
    with store.read() as snapshot:
        print(bool(snapshot.find("otter")))
    for write in (lambda: apply_changes(store, [Hide("otter")]), lambda: rebuild(store.folder)):
        try:
            write()
        except SeealsoError as error:
            print("is read-only" in str(error))
"""


def test_a_read_only_folder_can_be_read(index):
    with tempfile.TemporaryDirectory() as parent:
        folder = shutil.copytree(index, Path(parent) / "index")
        for path in (folder / FILE_NAME, folder, folder.parent):
            path.chmod(0o555)
        assert run_python(READ_ONLY, folder) == ["True"] * 3


def test_an_old_sqlite_is_refused_with_the_version_that_is_needed(index, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert "needs SQLite 3.35" in run("status", index, fails=True)
