import pytest

from seealso.changes import DeleteEntry, DeletePage, Hide, NeverRecommend, Pin, Rename
from seealso.errors import BadInput, Busy
from seealso.indexing import add, build_index, check, rebuild, sync
from seealso.settings import Settings
from seealso.storage.store import FILE_NAME, Store
from support.store_sites import (
    RIVER_SITE,
    change,
    entry,
    links_in,
    page,
    pages_in,
    query,
    row,
    state,
    terms_in,
    texts_in,
    visible_in,
    write_rows,
)


def during(step, action):
    """A progress callback that acts once, when the build reaches the step."""
    pending = [action]

    def progress(name, done, total):
        if name == step and pending:
            pending.pop()()

    return progress


def test_what_a_replacement_keeps(index):
    change(
        index,
        page("heron", "A heron stands by the [[otter]].", aliases=("crane",), hidden=True),
        entry("otter", "1", "a comment"),
        entry("otter", "2", "exported since"),
        entry("beaver", "3", "under a title that the files drop"),
        page("holt", "edited, and the files have it too"),
        Hide("trout"),
        NeverRecommend("kiln"),
        Pin("otter", "kiln"),
    )
    with Store.open(index) as store, store.write() as db:
        db.execute("INSERT INTO ratings VALUES (1, 1, 4.5, NULL)")
    inode = (index / FILE_NAME).stat().st_ino

    files = [page("otter", "new"), entry("otter", "2", "as exported"), *RIVER_SITE[1:3]]
    summary = build_index([*files, RIVER_SITE[4]], index, replace=True)

    texts = texts_in(index)
    assert set(texts) == {"otter", "holt", "trout", "kiln", "heron", "beaver"}
    assert texts["otter"] == ["new", "as exported", "a comment"]
    assert texts["beaver"] == ["under a title that the files drop"]
    assert texts["holt"] == [RIVER_SITE[1].entries[0].text]
    assert pages_in(index)["heron"].aliases == ("crane",)
    assert visible_in(index) == set(texts) - {"trout", "heron"}
    assert pages_in(index)["otter"].marks == (("pin", "kiln"),)
    assert query(index, "SELECT rating FROM ratings") == [(4.5,)]
    assert (summary.language, summary.language_detected) == ("en", False)
    assert state(index).head == state(index).built_at
    assert (index / FILE_NAME).stat().st_ino == inode
    assert len(list((index / "generations").iterdir())) == 1
    assert not check(index)

    build_index(files, index, replace=True)
    assert {"heron", "beaver"} <= set(texts_in(index))


@pytest.mark.parametrize("step", ["Reading pages", "Replacing pages"])
def test_writes_during_the_build_come_after_it(index, tmp_path, step):
    change(index, entry("holt", "1", "to delete"), page("mink", "to delete"), Hide("kiln"))
    added = write_rows(tmp_path / "more.jsonl", row("vole", "burrows"))

    def write():
        change(index, page("heron", "wading birds [[otter]]"), page("otter", "rewritten"))
        change(index, DeletePage("beaver"), DeletePage("mink"), DeleteEntry("1"))
        change(index, Hide("trout"), Rename("trout", "salmon"), Hide("kiln", on=False))
        add(index, added)
        for refused in (lambda: rebuild(index), lambda: sync(index, added)):
            with pytest.raises(Busy):
                refused()

    build_index(
        [page("aardvark", "ants"), *RIVER_SITE], index, replace=True, progress=during(step, write)
    )

    shown = {"aardvark", "otter", "holt", "kiln", "glaze", "tax form", "heron", "vole"}
    assert (visible_in(index), set(texts_in(index))) == (shown, shown | {"salmon"})
    assert (texts_in(index)["otter"], len(texts_in(index)["holt"])) == (["rewritten"], 1)
    assert terms_in(index)["heron"] == ["wade", "bird", "otter"]
    assert ("salmon", "heron", "heron") in links_in(index)
    assert query(index, "SELECT count(*) FROM journal") == [(0,)]
    if step == "Replacing pages":  # The generation was finished, so readers need the log.
        logged = query(index, "SELECT id FROM log JOIN pages ON key = page")
        assert {"heron", "otter", "holt", "salmon", "kiln", "vole"} <= {name for (name,) in logged}
    assert not check(index)


def test_a_hide_is_not_lost_when_files_and_index_disagree_on_a_title(index):
    change(index, Hide("holt"), Pin("kiln", "glaze"), Rename("otter", "lutra"), Hide("lutra"))
    change(index, Rename("trout", "salmon"))
    files = [
        page("otter"),  # The files never heard of the rename.
        page("burrow", aliases=("holt",)),  # Moved on the site, leaving a redirect.
        page("glaze", id="pottery/glaze"),
        page("salmon"),
        page("kiln", "[[trout]]"),
    ]
    build_index(files, index, replace=True)
    assert visible_in(index) == {"pottery/glaze", "salmon", "kiln"}
    assert pages_in(index)["kiln"].marks == (("pin", "pottery/glaze"),)
    assert links_in(index) == [("kiln", "trout", "salmon")]


def test_language_and_settings_can_change(index):
    change(index, page("Katze", "Katzen"))
    build_index(
        [page("Hund", "Hunde")], index, replace=True, language="de", settings=Settings(terms=50)
    )
    assert terms_in(index) == {"Hund": ["hund"], "Katze": ["katz"]}
    with Store.open(index) as store, store.read() as snapshot:
        assert (snapshot.language, snapshot.settings.terms) == ("de", 50)


def test_a_failed_or_interrupted_replacement_changes_nothing(index):
    def interrupt():
        raise KeyboardInterrupt

    before = pages_in(index), state(index)
    with pytest.raises(BadInput):
        build_index([page("fine"), page("")], index, replace=True)
    with pytest.raises(KeyboardInterrupt):
        progress = during("Replacing pages", interrupt)
        build_index([page("fine")], index, replace=True, progress=progress)
    assert (pages_in(index), state(index)) == before
    assert not list(index.glob(".*"))
