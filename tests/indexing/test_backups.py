import shutil
import sqlite3
from contextlib import closing

import pytest

from seealso import Index
from seealso.changes import (
    Block,
    DeleteEntry,
    DeletePage,
    Hide,
    JudgeLink,
    NeverRecommend,
    Pin,
    Rename,
)
from seealso.errors import BadInput, DamagedIndex
from seealso.events import Event, Events
from seealso.generation import parts
from seealso.indexing import backup, build_index, check, dump, rebuild, restore, verify_or_rebuild
from seealso.indexing.rebuilds import is_sound
from seealso.pages import Entry, Link, Page
from seealso.ratings import Rating, Ratings
from seealso.storage.blocks import unpack_texts
from seealso.storage.store import FILE_NAME, Store
from seealso.storage.writes.batches import apply_changes
from support.store_sites import (
    change,
    entry,
    links_in,
    page,
    pages_in,
    query,
    run,
    state,
    visible_in,
)


def derived_files(index):
    return sorted(path for path in (index / "generations").rglob("*") if path.is_file())


def test_a_rebuild_keeps_the_writes_that_it_did_not_see(index):
    change(index, page("before"))
    pending = [page("during")]
    rebuild(index, progress=lambda *_: pending and change(index, pending.pop()))
    assert (state(index).built_at, state(index).head) == (1, 2)
    assert query(index, "SELECT id FROM log JOIN pages ON key = page") == [("during",)]
    assert [path.name for path in (index / "generations").iterdir()] == [state(index).generation]


def test_a_generation_stays_while_a_reader_may_open_it(index):
    with Store.open(index) as store, store.read() as snapshot:
        rebuild(index)
        assert snapshot.generation_folder(snapshot.state().generation).is_dir()


def test_damage_to_any_derived_file_is_caught(index):
    with Store.open(index) as store:
        for file in derived_files(index):
            good = file.read_bytes()
            middle = len(good) // 2
            flipped = good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :]
            for bad in (good[:-1], flipped):
                file.write_bytes(bad)
                assert not is_sound(store), file
            file.unlink()
            assert [file.name in fault for fault in check(index).derived] == [True]
            file.write_bytes(good)
    assert not verify_or_rebuild(index)
    shutil.rmtree(index / "generations")
    assert verify_or_rebuild(index)
    assert not check(index)


def test_a_generation_of_another_layout_is_rebuilt(index, monkeypatch):
    monkeypatch.setattr(parts, "LAYOUT", parts.LAYOUT + 1)
    assert "layout" in check(index).derived[0]
    assert verify_or_rebuild(index)
    assert not check(index)


def test_damage_to_the_store_is_caught_and_not_backed_up(index, tmp_path):
    with closing(sqlite3.connect(index / FILE_NAME)) as db, db:
        db.execute("DELETE FROM term_blocks")
    assert check(index).store == ("7 entries lack their terms",)
    with pytest.raises(DamagedIndex):
        backup(index, tmp_path / "saved")
    assert not (tmp_path / "saved").exists()
    with (index / FILE_NAME).open("r+b") as file:
        file.truncate(50_000)
    assert check(index).store


def test_backup_and_restore_of_an_index_in_use(index, tmp_path):
    with Store.open(index) as live:
        apply_changes(live, [page("only in the write-ahead log"), Hide("kiln")])
        with live.write() as db:
            db.execute("INSERT INTO ratings VALUES (1, 1, 4.5, NULL)")
        backup(index, tmp_path / "saved")
        saved, names = pages_in(index), {state(index).generation}
        apply_changes(live, [DeletePage("otter")])

        restore(tmp_path / "saved", tmp_path / "new")
        for out in (index, index / "inner"):
            with pytest.raises(BadInput):
                backup(index, out)
        with pytest.raises(BadInput, match="--replace"):
            restore(tmp_path / "saved", index)
        for _ in range(2):
            restore(tmp_path / "saved", index, replace=True)
            with live.read() as snapshot:
                assert snapshot.find("otter")
                names.add(snapshot.state().generation)
        assert len(names) == 3
    for folder in (index, tmp_path / "new"):
        assert pages_in(folder) == saved
        assert query(folder, "SELECT rating FROM ratings") == [(4.5,)]
        assert not check(folder)


def test_a_restore_keeps_users_erased_and_says_what_comes_back(index, tmp_path):
    saved, warnings = tmp_path / "saved", []
    with Index(index, keep_fresh=False) as opened:
        opened.apply([entry("otter", "1", "a comment")])
        Ratings(opened).add_ratings(Rating(user, "otter", 4) for user in ("ada", "bob"))
        Events(opened).add(Event(user, "otter") for user in ("ada", "bob"))
        backup(index, saved)
        Events(opened).erase_user("ada")
        opened.apply([DeletePage("kiln"), DeleteEntry("1"), Rename("trout", "salmon")])
    back = "pages ('kiln'), entries (1)"
    assert back in run("restore", saved, "--out", index, "--replace", "--dry-run")
    assert restore(saved, index, replace=True, warn=warnings.append).erased_again == 1
    assert warnings == [f"what had been deleted is back: {back}"]
    with Index(index) as opened:
        assert (Events(opened).status().events, Ratings(opened).ratings_of("ada")) == (1, [])
    restore(saved, tmp_path / "elsewhere", warn=warnings.append)
    assert "any such user or page is back" in warnings[1]


@pytest.mark.parametrize("start", [0, 4096])
def test_a_wrecked_index_can_be_restored(index, tmp_path, start):
    backup(index, tmp_path / "saved")
    with (index / FILE_NAME).open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 100_000)
    restore(tmp_path / "saved", index, replace=True)
    assert not check(index)
    assert pages_in(index) == pages_in(tmp_path / "saved")


def test_a_backup_of_damaged_derived_files_is_sound(index, tmp_path):
    derived_files(index)[0].write_bytes(b"")
    backup(index, tmp_path / "saved")
    assert not check(tmp_path / "saved")


def test_a_dump_is_read_back_whole(index, tmp_path):
    odd = Entry("[[not a link]]\r\n\u2028", "e", "2020-02-29", (Link("den", "it", "Plot"),), False)
    change(
        index,
        Page("007", (odd, Entry("")), "7", ("a, b",), ("x|y",), "/7", disambiguation=True),
        Page("empty"),
        entry("otter", "1", "a comment"),
        page("draft", hidden=True),
        page("both", hidden=True),
        Rename("glaze", "slip"),
        *(Hide("both"), Hide("trout"), NeverRecommend("kiln"), Block("kiln", "slip")),
        *(Pin("otter", "slip"), Pin("otter", "kiln"), JudgeLink("holt", "otter", "rejected")),
    )
    with (tmp_path / "dump.jsonl").open("wb") as file:
        assert dump(index, file) == 11
    again = tmp_path / "again"
    build_index(tmp_path / "dump.jsonl", again, language="en")
    assert (pages_in(again), links_in(again)) == (pages_in(index), links_in(index))
    change(again, Hide("trout", on=False), Hide("both", on=False))
    assert visible_in(again) == visible_in(index) | {"trout"}


def test_a_backup_holds_no_trace_of_text_that_went(index, tmp_path):
    secret = "The gate code is xyzzyplugh. [[xyzzyplugh]] " * 200
    change(index, page("plan", secret), page("memo", secret), entry("otter", "1", secret))
    change(index, page("note", secret, summary=secret), page("xyzzyplugh draft"))
    rebuild(index)
    gone = (DeletePage("plan"), DeleteEntry("1"), DeletePage("xyzzyplugh draft"))
    change(index, *gone, page("memo", "edited"), page("note", secret, summary=secret, hidden=True))
    saved = tmp_path / "saved"
    backup(index, saved)
    assert state(saved).built_at == state(saved).head
    files = [path.read_bytes() for path in saved.rglob("*") if path.is_file()]
    blocks = query(saved, "SELECT data FROM text_blocks")
    texts = [bytes(text) for (data,) in blocks for text in unpack_texts(data)]
    assert not any(b"xyzzy" in data for data in files + texts)
    assert pages_in(saved) == pages_in(index)
    change(saved, page("again", "xyzzyplugh gate"))
    assert not check(saved)


def test_clearing_the_log_holds_up_no_writer(index, monkeypatch):
    monkeypatch.setattr("seealso.storage.store._CLEAR_LOG_SECONDS", 0.2)
    with Store.open(index) as store:
        with store.read():
            change(index, Hide("kiln"))
            assert not store.clear_log()  # It gives up, where waiting would block writers.
        assert store.clear_log()
        assert (index / f"{FILE_NAME}-wal").stat().st_size == 0
