import shutil
import threading

import pytest

from seealso.changes import DeletePage, Hide, Rename
from seealso.errors import BadInput
from seealso.indexing import Update, add, build_index, check, serving, sync, watch
from seealso.sources.io import parse_cache
from support.store_sites import (
    change,
    entry,
    links_in,
    page,
    pages_in,
    query,
    row,
    state,
    texts_in,
    visible_in,
    write_rows,
)

NOTES = [row("a", "first [[b]]"), row("b", "second"), row("c", "third", hidden=True)]


@pytest.fixture
def site(index, tmp_path):
    """A source that the index has read, beside its other pages."""
    path = write_rows(tmp_path / "site.jsonl", *NOTES)
    assert add(index, path) == Update(3, 0, 0, 0)
    return path


def test_add_replaces_pages_and_single_entries(index, site, tmp_path):
    more = write_rows(
        tmp_path / "more.jsonl",
        row("a", "replaced"),
        row("b", "one", entry_id="1"),
        row("d", "new"),
        row("a", "in two rows"),
    )
    assert add(index, more) == Update(1, 2, 0, 0)
    head = state(index).head
    assert (add(index, [more]), state(index).head) == (Update(0, 0, 0, 3), head)
    assert [texts_in(index)[name] for name in "ab"] == [
        ["replaced", "in two rows"],
        ["second", "one"],
    ]


def test_a_broken_row_changes_nothing(index, site):
    before = pages_in(index)
    write_rows(site, row("a", "changed"), {"text": "no title"})
    for operation in (add, sync):
        with pytest.raises(BadInput, match="line 2"):
            operation(index, site)
    assert pages_in(index) == before


def test_add_rebuilds_once_changes_pile_up_unless_a_server_runs(index):
    with serving(index):
        assert not add(index, [page(f"page {number}", "river") for number in range(30)]).rebuilt
    assert add(index, [page("one more")]).rebuilt
    assert state(index).head == state(index).built_at


def test_sync_applies_only_what_changed(index, site):
    head, others = state(index).head, set(texts_in(index)) - set("abc")
    assert (sync(index, site), state(index).head) == (Update(0, 0, 0, 3), head)

    write_rows(site, NOTES[0], row("c", "third"), row("d"))
    assert (sync(index, site, dry_run=True), state(index).head) == (Update(1, 1, 1, 1), head)
    assert sync(index, site) == Update(1, 1, 1, 1)
    assert visible_in(index) == others | set("acd")
    assert ("a", "b", "") in links_in(index)
    assert state(index).head == head + 3


def test_sync_gives_what_a_new_index_gives(tmp_path):
    def rows(*entries):
        return [row(title, text, entry_id=name) for title, name, text in entries]

    site = write_rows(
        tmp_path / "site.jsonl",
        *rows(("a", "1", "x"), ("a", "2", "[[b]]"), ("b", "3", "z"), ("c", "4", "[[alias]]")),
        row("d", aliases=["alias"], categories=["old"], url="/d"),
    )
    build_index(site, tmp_path / "synced", language="en")
    write_rows(site, *rows(("c", "2", "[[a]]"), ("c", "4", "[[alias]]"), ("a", "3", "y")), row("d"))
    sync(tmp_path / "synced", site)
    build_index(site, tmp_path / "fresh", language="en")
    assert pages_in(tmp_path / "synced") == pages_in(tmp_path / "fresh")
    assert links_in(tmp_path / "synced") == links_in(tmp_path / "fresh")
    assert not check(tmp_path / "synced")


def test_sync_spares_entries_from_elsewhere_and_says_so(index, site):
    change(index, entry("a", "1", "comment"), entry("b", "2", "comment"))
    write_rows(site, row("a", "edited"), NOTES[2])
    warnings = []
    assert sync(index, site, warn=warnings.append).deleted == 0
    assert [texts_in(index)[name] for name in "ab"] == [["comment", "edited"], ["comment"]]
    assert ["kept for entries from the API" in one and "'b'" in one for one in warnings] == [True]


@pytest.mark.parametrize("way", [sync, lambda out, site: build_index(site, out, replace=True)])
def test_a_row_that_has_left_its_source_goes_though_it_was_edited_live(tmp_path, way):
    rows = [row("a"), row("b"), row("c"), *(row("d", entry_id=n) for n in "12"), row("stays")]
    site, out = write_rows(tmp_path / "site.jsonl", *rows), tmp_path / "index"
    build_index(site, out, language="en")
    change(out, page("a", "edited"), DeletePage("b"), page("b", "sent again"), Rename("c", "z"))
    change(out, page("z", "edited"), entry("d", "1", "edited"), page("only live"))
    way(out, write_rows(site, *rows[4:]))
    assert texts_in(out) == {"d": ["some words"], "stays": ["some words"], "only live": [""]}


def test_later_edits_stand_until_the_source_changes(index, site):
    change(index, Rename("a", "z"), Hide("z"), DeletePage("b"))
    assert sync(index, site) == Update(0, 0, 0, 3)
    assert set(texts_in(index)) & set("abz") == {"z"}
    write_rows(site, row("a", "edited"), row("b", "edited"))
    sync(index, site)
    assert (set(texts_in(index)) & set("abz"), visible_in(index) & set("abz")) == (set("ab"), {"b"})


def test_a_hide_follows_a_moved_file(index, tmp_path):
    vault = tmp_path / "vault"
    (vault / "archive").mkdir(parents=True)
    for name in ("secret", "open"):
        (vault / f"{name}.md").write_text(f"An {name} note.")
    sync(index, vault)
    change(index, Hide("secret"))
    visible = visible_in(index)
    (vault / "secret.md").rename(vault / "archive" / "secret.md")
    sync(index, vault)
    assert visible_in(index) == visible


def test_sync_does_not_empty_an_index_because_files_went_missing(index, tmp_path):
    vault = tmp_path / "vault"
    (vault / "mounted").mkdir(parents=True)
    for name in ("top", *(f"mounted/note {number}" for number in range(12))):
        (vault / f"{name}.md").write_text("Some words.")
    with serving(index):
        sync(index, vault)
        before = pages_in(index)
        shutil.rmtree(vault / "mounted")
        with pytest.raises(BadInput, match=r"12 of 13 pages.*--allow-deletes"):
            sync(index, vault)
        (vault / "top.md").rename(tmp_path / "top.md")
        for missing in (vault, tmp_path / "gone"):
            with pytest.raises(BadInput):
                sync(index, missing, allow_deletes=True)
        assert pages_in(index) == before
        (tmp_path / "top.md").rename(vault / "top.md")
        assert sync(index, vault, allow_deletes=True).deleted == 12


def test_a_source_is_known_again_after_a_move(index, site, tmp_path):
    moved = write_rows(site, *NOTES[:2]).rename(tmp_path / "moved.jsonl")
    assert sync(index, moved) == Update(0, 0, 1, 2)

    copied = shutil.copytree(index, tmp_path / "copy" / "index")
    assert sync(copied, write_rows(copied.parent / moved.name, NOTES[0])) == Update(0, 0, 1, 1)


def test_a_second_file_with_the_same_pages_needs_a_word(index, site, tmp_path):
    newer = write_rows(tmp_path / "newer.jsonl", *NOTES[:2])
    with pytest.raises(BadInput, match=f"--was {site}"):
        sync(index, newer)
    with pytest.raises(BadInput, match="not a source of this index"):
        sync(index, newer, was=tmp_path / "other.jsonl")
    assert sync(index, newer, was=site) == Update(0, 0, 1, 2)
    assert sync(index, newer) == Update(0, 0, 0, 2)


def test_a_watch_follows_its_source_and_outlives_a_broken_save(index, site):
    stop = threading.Event()
    deadline = threading.Timer(60, stop.set)
    deadline.start()
    outcomes = watch(index, site, stop=stop)
    assert next(outcomes) == Update(0, 0, 0, 3)
    site.write_text('{"title": "a", "te')
    assert "line 1" in str(next(outcomes))
    write_rows(site.with_name("saved.tmp"), *NOTES, row("d")).replace(site)
    assert next(one for one in outcomes if isinstance(one, Update)) == Update(1, 0, 0, 3)
    stop.set()
    deadline.cancel()
    assert list(outcomes) == []


def test_text_that_its_source_hides_is_not_stored(tmp_path):
    rows = [row("a", "public"), row("b", "secret", entry_id="1", summary="secret")]
    site, out = write_rows(tmp_path / "site.jsonl", *rows), tmp_path / "index"
    build_index(site, out, language="en")
    sync(out, write_rows(site, *rows, row("b", "secret", entry_id="2", hidden=True)))
    build_index(site, tmp_path / "fresh", language="en")
    assert pages_in(out) == pages_in(tmp_path / "fresh")
    assert "secret" not in repr(pages_in(out)) + repr(
        query(tmp_path / "fresh", "SELECT * FROM terms")
    )
    sync(out, write_rows(site, *rows))
    assert texts_in(out)["b"] == ["secret"]


@pytest.mark.parametrize(
    ("suffix", "form"),
    [("md", "# {0}\n\nAbout {1}, see [it](b.md)."), ("html", "<h1>{0}</h1><p>About {1}.</p>")],
)
def test_a_sync_parses_only_changed_files_and_gives_what_a_new_index_gives(
    tmp_path, monkeypatch, suffix, form
):
    site, out, parsed = tmp_path / "site", tmp_path / "index", []
    site.mkdir()
    for name in "abc":
        (site / f"{name}.{suffix}").write_text(form.format(name, "otters"))
    build_index(site, out, language="en")
    (site / f"b.{suffix}").write_text(form.format("b", "kilns"))
    with monkeypatch.context() as patch:

        def parse_all(parse, items, *_):
            return (parsed.append(item) or parse(item) for item in items)

        patch.setattr(parse_cache, "parse_all", parse_all)
        assert (sync(out, site), len(parsed)) == (Update(0, 1, 0, 2), 1)
        (cache,) = (out / "parsed").iterdir()
        damaged = bytearray(cache.read_bytes())
        damaged[len(damaged) // 2] ^= 4
        cache.write_bytes(damaged)
        assert (sync(out, site), len(parsed)) == (Update(0, 0, 0, 3), 4)
    build_index(site, tmp_path / "fresh", language="en")
    assert pages_in(out) == pages_in(tmp_path / "fresh")


def test_a_note_expires_though_its_file_stays_the_same(index, tmp_path, monkeypatch):
    (site := tmp_path / "site").mkdir()
    (site / "open.md").write_text("For good.")
    (site / "offer.md").write_text("---\nexpiryDate: 2999-01-01\n---\nFor now.")
    sync(index, site)
    assert "offer" in visible_in(index)
    monkeypatch.setattr("seealso.sources.markdown.front_matter.is_future", lambda moment: False)
    sync(index, site)
    assert "offer" not in visible_in(index)
