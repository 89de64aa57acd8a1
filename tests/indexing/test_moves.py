"""A page stays the same page when its file moves, and no move shows a hidden one."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from seealso import Index
from seealso.changes import DeletePage, Hide, NeverRecommend, Pin, Rename, SetFields
from seealso.errors import BadInput
from seealso.events import Event, Events
from seealso.indexing import add, backup, build_index, check, restore, serving, sync
from seealso.ratings import Item, Rating, Ratings
from seealso.storage.store import FILE_NAME
from support.store_sites import (
    change,
    entry,
    page,
    pages_in,
    prose,
    row,
    texts_in,
    visible_in,
    write_rows,
)

NAMES = ("secret", "plans", "otter", "kiln")


class Vault:
    """Notes that share a long template. An editor has hidden one, and pinned another."""

    def __init__(self, home):
        self.notes, self.index = home / "notes", home / "index"

    def write(self, name, text):
        (self.notes / f"{name}.md").write_text(f"{prose('template', 120)}\n\n{text}\n")

    def move(self, old, new, edited=False):
        file = (self.notes / f"{old}.md").rename(self.notes / f"{new}.md")
        if edited:
            file.write_text(f"A new opening. {file.read_text()[:-40]} and a new ending.")

    def pinned(self):
        return [other for _, other in pages_in(self.index)["kiln"].marks]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    vault = Vault(tmp_path_factory.mktemp("vault"))
    (vault.notes / "old").mkdir(parents=True)
    for name in NAMES:
        vault.write(name, prose(name))
    build_index(vault.notes, vault.index, language="en")
    change(vault.index, Hide("secret"), Pin("kiln", "plans"), SetFields("plans", {"stock": 3}))
    return vault


@pytest.fixture
def vault(built, tmp_path):
    vault = Vault(shutil.copytree(built.index.parent, tmp_path / "copy"))
    with serving(vault.index):  # So that nothing is rebuilt.
        yield vault


def replace(index, source, **options):
    return build_index(source, index, replace=True, **options)


def add_the_files(index, notes, **options):
    return add(index, list(notes.glob("old/*")), **options)


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("way", [sync, add, add_the_files, replace])
def test_all_that_belongs_to_a_page_follows_its_file(vault, way, edited):
    change(vault.index, entry("plans", "1", "a comment"))
    vault.move("secret", "old/a", edited)
    vault.move("plans", "old/b", edited)
    vault.write("old/new", prose("new"))
    warnings = []
    way(vault.index, vault.notes, warn=warnings.append)
    assert set(pages_in(vault.index)) == {"old/a", "old/b", "old/new", "otter", "kiln"}
    assert visible_in(vault.index) == {"old/b", "old/new", "otter", "kiln"}
    assert (vault.pinned(), warnings) == (["old/b"], [])
    assert pages_in(vault.index)["old/b"].fields == {"stock": 3}
    assert "a comment" in texts_in(vault.index)["old/b"]
    assert not check(vault.index)


def test_files_are_followed_while_their_template_starts_to_be_cut(vault):
    (vault.notes / "otter.md").unlink()  # Three notes are too few to make it boilerplate.
    sync(vault.index, vault.notes)
    assert prose("template", 120) in texts_in(vault.index)["secret"][0]
    vault.move("secret", "old/a")
    vault.move("plans", "old/b")
    vault.write("new", prose("new"))
    sync(vault.index, vault.notes, allow_deletes=True)
    assert texts_in(vault.index)["old/a"] == [prose("secret")]
    assert (visible_in(vault.index), vault.pinned()) == ({"old/b", "new", "kiln"}, ["old/b"])


def test_a_file_is_known_again_syncs_later(vault):
    for name in ("secret", "plans"):
        vault.move(name, f"../{name}")
    sync(vault.index, vault.notes)
    vault.write("secret", "Another note under the old name.")
    sync(vault.index, vault.notes)
    vault.move("../secret", "old/a", edited=True)
    vault.move("../plans", "old/b", edited=True)
    sync(vault.index, vault.notes)
    assert (visible_in(vault.index), vault.pinned()) == ({"old/b", "otter", "kiln"}, ["old/b"])


@pytest.mark.parametrize("way", [sync, replace])
def test_files_may_swap_their_names(vault, way):
    for old, new in (("plans", "spare"), ("otter", "plans"), ("spare", "otter")):
        vault.move(old, new)
    way(vault.index, vault.notes)
    assert vault.pinned() == ["otter"]


@pytest.mark.parametrize("way", [sync, add, replace])
def test_a_file_that_is_moved_over_another_stays_itself(vault, way):
    change(vault.index, Pin("kiln", "otter"), NeverRecommend("otter"))
    vault.move("plans", "otter")
    way(vault.index, vault.notes)
    assert (vault.pinned(), pages_in(vault.index)["otter"].marks) == (["otter"], ())


@pytest.mark.parametrize("way", [sync, add, replace])
def test_a_copy_of_a_hidden_file_is_hidden_and_that_is_said(vault, way):
    shutil.copy(vault.notes / "secret.md", vault.notes / "secret (conflict).md")
    shutil.copy(vault.notes / "secret.md", vault.notes / "otter.md")
    warnings = []
    way(vault.index, vault.notes, warn=warnings.append)
    assert visible_in(vault.index) == {"plans", "kiln"}
    assert ["'otter', 'secret (conflict)'" in warning for warning in warnings] == [True]
    change(vault.index, Hide("otter", on=False))
    vault.write("otter", f"{prose('secret')} Published after all.")
    way(vault.index, vault.notes)
    assert "otter" in visible_in(vault.index)


def test_a_hidden_page_that_was_deleted_is_known_in_its_renamed_file(vault):
    change(vault.index, DeletePage("secret"))
    vault.move("secret", "renamed")
    sync(vault.index, vault.notes)
    assert "renamed" in set(pages_in(vault.index)) - visible_in(vault.index)


def test_hiding_a_duplicate_does_not_hide_the_original_when_that_moves(vault):
    shutil.copy(vault.notes / "otter.md", vault.notes / "otter copy.md")
    sync(vault.index, vault.notes)
    change(vault.index, Hide("otter copy"))
    for name in ("otter", "otter copy"):
        vault.move(name, f"old/{name}")
    sync(vault.index, vault.notes)
    assert visible_in(vault.index) == {"old/otter", "plans", "kiln"}


def test_a_hidden_page_with_hardly_any_text_of_its_own_stays_hidden(vault):
    vault.write("Bob leaves", "Yes.")
    sync(vault.index, vault.notes)
    change(vault.index, Hide("Bob leaves"))
    (vault.notes / "Bob leaves.md").unlink()
    vault.write("Bob is dismissed", "Now.")
    sync(vault.index, vault.notes)
    assert visible_in(vault.index) == {"plans", "otter", "kiln"}


def test_a_shared_description_moves_no_row_of_a_table(index, tmp_path):
    rows = [row(f"mug {n}", prose("mug"), id=str(n)) for n in range(3)]
    with serving(index):
        sync(
            index, site := write_rows(tmp_path / "shop.jsonl", *rows[:2], row("Jgu", prose("jug")))
        )
        change(index, Pin("kiln", "0"), Pin("kiln", "Jgu"))
        assert sync(index, write_rows(site, *rows[1:], row("Jug", prose("jug")))).moved == 1
    assert pages_in(index)["kiln"].marks == (("pin", "0"), ("pin", "Jug"))


def test_a_restore_does_not_show_a_hidden_page_under_its_old_name(vault, tmp_path):
    backup(vault.index, tmp_path / "saved")
    vault.move("otter", "../otter")
    sync(vault.index, vault.notes)
    vault.move("../otter", "lutra")
    sync(vault.index, vault.notes)
    change(vault.index, Hide("lutra"))
    with pytest.raises(BadInput, match="--allow-unhide"):
        restore(tmp_path / "saved", vault.index, replace=True)


def test_a_restore_keeps_the_hide_of_a_page_that_came_after_the_backup(vault, tmp_path):
    backup(vault.index, tmp_path / "saved")
    vault.write("later", prose("later"))
    sync(vault.index, vault.notes)
    change(vault.index, Hide("later"))
    restore(tmp_path / "saved", vault.index, replace=True)
    vault.move("later", "old/renamed")
    sync(vault.index, vault.notes)
    assert visible_in(vault.index) == {"plans", "otter", "kiln"}


def visitors(index):
    return {one.item: one.visitors for one in Events(index).trending(k=50)}


def test_events_and_ratings_stay_with_a_page_that_takes_a_deleted_ones_id(index):
    with Index(index, keep_fresh=False) as opened:
        Ratings(opened).add_ratings([Rating("ada", "holt", 1), Rating("ada", "kiln", 5)])
        counts = {"holt": 3, "kiln": 4, "glaze": 5}
        Events(opened).add(Event(f"u{n}", name) for name in counts for n in range(counts[name]))
        opened.apply([DeletePage("holt"), Rename("kiln", "holt"), page("kiln")])
        assert visitors(opened) == {"holt": 4, "glaze": 5}
        Ratings(opened).add_ratings([Rating("ada", "kiln", 2)])
        rated = {one.item: one.rating for one in Ratings(opened).ratings_of("ada")}
        assert (rated["holt"], rated["kiln"], len(rated)) == (5, 2, 3)
    assert not check(index)


@pytest.mark.parametrize("hide", [Hide("holt"), page("holt", hidden=True)])
def test_an_item_stays_hidden_when_its_hidden_page_is_deleted(index, hide):
    items = [Item("1", "holt"), Item("2", "kiln")]
    with Index(index, keep_fresh=False) as opened:
        Events(opened).add([Event(f"u{n}", name) for n in range(4) for name in "12"], items=items)
        opened.apply([hide, DeletePage("holt"), DeletePage("kiln")])
        assert visitors(opened) == {"2": 4}
        Ratings(opened).add_items(items)
        assert visitors(opened) == {"2": 4}


def test_a_backup_does_not_name_a_deleted_page_that_visitors_saw_and_rated(index, tmp_path):
    with Index(index, keep_fresh=False) as opened:
        opened.apply([page("Zyzzyva accused")])
        Events(opened).add([Event("ada", "Zyzzyva accused")])
        Ratings(opened).add_ratings([Rating("ada", "Zyzzyva accused", 3)])
        opened.apply([Rename("Zyzzyva accused", "Zyzzyva freed"), DeletePage("Zyzzyva freed")])
    backup(index, tmp_path / "saved")
    assert b"Zyzzyva" not in (tmp_path / "saved" / FILE_NAME).read_bytes()


@pytest.mark.parametrize(
    ("table", "fault"), [("identities", "rows refer to"), ("subjects", "subjects of events")]
)
def test_the_store_keeps_what_events_refer_to_and_check_verifies_that(index, table, fault):
    with Index(index) as opened:
        Events(opened).add([Event("ada", "otter")])
    with closing(sqlite3.connect(index / FILE_NAME)) as db, db:
        with pytest.raises(sqlite3.IntegrityError):
            db.execute(f"DELETE FROM {table}")
        db.executescript(f"DROP TRIGGER {table}_last; DELETE FROM {table}")
    assert [fault in found for found in check(index).store] == [True]
