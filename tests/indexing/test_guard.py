"""No routine command publishes a hidden page, or drops much of a site."""

import json

import pytest

from seealso.changes import Hide
from seealso.errors import BadInput
from seealso.indexing import backup, build_index, restore, serving, sync
from seealso.sources.options import ReadOptions
from seealso.storage.store import Store
from support.store_sites import change, pages_in, row, run, visible_in, write_rows

ROWS = [
    row(f"p{n}", f"The otter swims down river number {n} and sleeps. " * 3, links=[f"p{n + 1}"])
    for n in range(30)
]
DRAFTS = [row(f"draft {n}", hidden=True) for n in range(4)]
MISHAPS = {
    "28 of 30 pages": (ROWS[:2] + DRAFTS, "--allow-deletes"),
    "30 of 30 pages": ([r | {"title": f"other {r['title']}"} for r in ROWS], "--allow-deletes"),
    "characters of text": ([r | {"text": r["text"][:20]} for r in ROWS], "--allow-deletes"),
    "30 of 30 links": ([r | {"links": []} for r in ROWS] + DRAFTS, "--allow-deletes"),
    "4 of 4 hidden pages": (ROWS + [r | {"hidden": False} for r in DRAFTS], "--allow-unhide"),
}


@pytest.fixture
def site(index, tmp_path):
    with serving(index):  # So that nothing is rebuilt.
        sync(index, path := write_rows(tmp_path / "site.jsonl", *ROWS, *DRAFTS))
        yield path


@pytest.mark.parametrize("said", MISHAPS)
def test_sync_and_replace_stop_say_why_and_name_the_flag(index, site, said):
    rows, flag = MISHAPS[said]
    before = pages_in(index)
    write_rows(site, *rows)
    refusal = run("sync", index, site, fails=True)
    tried = run("sync", index, site, "--dry-run")
    assert all(said in output and flag in output for output in (refusal, tried))
    assert flag in run("index", site, "--out", index, "--replace", fails=True)
    assert flag in run("index", site, "--out", index, "--replace", "--dry-run")
    other = "--allow-unhide" if flag == "--allow-deletes" else "--allow-deletes"
    run("sync", index, site, other, fails=True)
    assert pages_in(index) == before
    run("sync", index, site, flag)
    assert pages_in(index) != before


@pytest.mark.parametrize(
    "rows",
    [
        ROWS[8:] + DRAFTS[:1],
        [r | {"id": f"moved/{r['title']}"} for r in ROWS],
        [r | {"hidden": True} for r in ROWS],
        [*ROWS, row("draft 0"), row("draft 1"), *DRAFTS[2:]],
    ],
    ids=["some deleted", "all moved", "all hidden", "two published"],
)
def test_routine_changes_pass(index, site, rows):
    assert sync(index, write_rows(site, *rows)).unchanged < 34


def test_a_restore_that_would_lose_ratings_or_show_a_hidden_page_stops(index, tmp_path):
    saved = tmp_path / "saved"
    backup(index, saved)
    with Store.open(index) as store, store.write() as db:
        db.executemany("INSERT INTO ratings VALUES (?, 1, 4, NULL)", [(n,) for n in range(20)])
    change(index, Hide("kiln"))
    said = run("restore", saved, "--out", index, "--replace", "--dry-run")
    assert "20 of 20 ratings would go; 1 of 1 hidden pages would become public" in said
    for flags in ({}, {"allow_deletes": True}, {"allow_unhide": True}):
        with pytest.raises(BadInput, match="nothing was changed"):
            restore(saved, index, replace=True, **flags)
    assert "kiln" not in visible_in(index)
    run("restore", saved, "--out", index, "--replace", "--allow-deletes", "--allow-unhide")
    assert "kiln" in visible_in(index)


def test_a_source_remembers_how_it_was_read(tmp_path):
    def write(path, *secrets):
        names = {"a": False, "b": False} | dict.fromkeys(secrets, True)
        return write_rows(path, *(row(name, internal=flag) for name, flag in names.items()))

    site, out = write(tmp_path / "site.jsonl", "s1"), tmp_path / "index"
    read = ReadOptions(columns={"hidden": "internal"}, exclude_paths=["private/"])
    build_index(site, out, language="en", read=read)
    run("sync", out, write(site, "s1", "s2"), "--column", "title=title", "--exclude-path", "old/")
    run("add", out, write(site, "s1", "s2", "s3"))
    moved = write(site, "s1", "s2", "s3", "s4").rename(tmp_path / "moved.jsonl")
    run("sync", out, moved)
    newer = write(tmp_path / "newer.jsonl", "s1", "s5")
    run("sync", out, newer, "--was", moved)
    assert (len(pages_in(out)), visible_in(out)) == (4, {"a", "b"})
    run("index", newest := write(tmp_path / "newest.jsonl", "s1", "s6"), "--out", out, "--replace")
    assert visible_in(out) == {"a", "b"}
    options = json.loads(run("status", out).partition("read with")[2].splitlines()[0])
    assert options["exclude_paths"] == ["private/", "old/"]

    assert "--allow-unhide" in run("sync", out, newest, "--forget-options", fails=True)
    run("sync", out, newest, "--forget-options", "--allow-unhide")
    assert visible_in(out) == {"a", "b", "s1", "s6"}


def test_a_table_of_links_is_remembered_and_moves_with_its_source(index, tmp_path):
    site = write_rows(tmp_path / "site" / "pages.jsonl", row("a"), row("b"))
    (site.parent / "links.csv").write_text("source,target\na,b\n")
    sync(index, site, read=ReadOptions(links=site.parent / "links.csv"))
    moved = site.parent.rename(tmp_path / "moved") / site.name
    assert sync(index, moved).unchanged == 2
