"""What a row leaves to its page stays right when that page changes."""

from seealso.changes import DeletePage, Rename
from seealso.indexing import Update, build_index, check, sync
from support.store_sites import change, links_in, page, query, row, texts_in, write_rows


def test_a_link_keeps_its_target_as_written(tmp_path):
    folder = tmp_path / "index"
    site = [page("otter", "[[1]] [[holt]] [[Holt]] [[0]]"), page("holt", id="1")]
    build_index(site, folder, language="en")

    def expect(by_id, by_title):
        ends = {"0": "", "1": by_id, "Holt": by_title, "holt": by_title}
        assert links_in(folder) == [("otter", *end) for end in ends.items()]
        assert not check(folder)

    stored = "SELECT target FROM stored_links ORDER BY position"
    expect("1", "1")
    assert query(folder, stored) == [(0,), (1,), ("Holt",), ("0",)]
    change(folder, Rename("1", "den"))
    expect("1", "1")
    change(folder, page("holt"))
    expect("1", "holt")
    assert query(folder, stored) == [(0,), (0,), ("Holt",), ("0",)]
    change(folder, DeletePage("1"), DeletePage("holt"))
    expect("", "")


def test_a_source_knows_its_renamed_and_deleted_pages(tmp_path):
    folder, rows = tmp_path / "index", [row(title) for title in ("otter", "holt", "weir")]
    site = write_rows(tmp_path / "site.jsonl", *rows)
    build_index(site, folder, language="en")
    change(folder, Rename("holt", "den"), DeletePage("weir"))
    assert sync(folder, site) == Update(0, 0, 0, 3, rebuilt=True)  # Two of three pages changed.
    assert sync(folder, write_rows(site, rows[0]), allow_deletes=True) == Update(
        0, 0, 1, 1, rebuilt=True
    )
    assert query(folder, "SELECT id FROM imports") == [("otter",)]


def test_an_entry_stays_its_sources_when_the_page_changes_hands(tmp_path):
    folder = tmp_path / "index"
    first = write_rows(tmp_path / "1.jsonl", row("otter", "swims", entry_id="1"), row("holt"))
    second = write_rows(tmp_path / "2.jsonl", row("weir"))
    build_index([first, second], folder, language="en")
    (before,) = query(folder, "SELECT source FROM entries WHERE id = '1'")
    sync(folder, write_rows(second, row("weir"), row("otter", "dives")))
    assert query(folder, "SELECT source FROM pages WHERE id = 'otter'") != [before]
    assert query(folder, "SELECT source FROM entries WHERE id = '1'") == [before]
    sync(folder, write_rows(first, row("holt")), allow_deletes=True)
    assert texts_in(folder)["otter"] == ["dives"]
