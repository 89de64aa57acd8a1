"""An index that release 0.1.0 wrote has to open whole."""

import json
import math
import tarfile
from pathlib import Path

import pytest

from seealso import Entry, Index, Page
from seealso.changes import DeletePage, JudgeLink, Rename
from seealso.errors import BadInput
from seealso.indexing import Update, add, backup, build_index, check, restore, sync
from seealso.sources.options import ReadOptions
from seealso.storage.store import FILE_NAME, Store
from seealso.study.questionnaire import sheet
from support.store_sites import change, links_in, page, query, run, terms_in, texts_in, visible_in

ARCHIVE = Path(__file__).parent / "released" / "0.1.0.tar.xz"


@pytest.fixture
def home(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def rows(lines):
    return list(map(json.loads, lines.splitlines()))


def test_the_released_index_opens_whole(home):
    folder = home / "index"
    with Index(folder) as index:
        listed = [related.id for related in index.related("otter").related]
        assert listed[0] == "kiln"
        assert not {"willow", "wheel", "Layoffs", "bisque"}.intersection(listed)
        assert index.page("trout").title == "salmon"
        assert index.page("https://wiki.example/heron").title == "heron"
    assert rows(run("dump", folder)) == rows((home / "dump.jsonl").read_text())
    assert run("study", "answers", folder).split() == (home / "answers.csv").read_text().split()
    assert query(folder, "SELECT count(*) FROM ratings") == [(72,)]
    recommended = json.loads(run("ratings", "recommend", folder, "user1", "--json"))
    before = json.loads((home / "recommended.json").read_text())
    assert recommended["items"][0]["item"] == before["items"][0]["item"]
    with Store.open(folder) as store:
        assert sheet(store, (home / "token.txt").read_text())
        with store.read() as snapshot:
            assert snapshot.settings.terms == 77
    assert not check(folder)


def test_its_terms_links_and_requests_go_on(home, monkeypatch):
    monkeypatch.setattr("seealso.changes.REQUEST_ID_SECONDS", math.inf)  # The archive is older.
    folder = home / "index"
    assert terms_in(folder)["p7"] == ["a", "clay", "pot", "fire", "twice"]
    assert {("p7", "kiln", "kiln"), ("willow", "Trout#Uses", "salmon")} < set(links_in(folder))
    mink = Page("mink", (Entry("A mink hunts by the river, like the [[otter]]."),))
    judged = JudgeLink("heron", "weir", "rejected")
    batch = (mink, Rename("trout", "salmon"), DeletePage("bisque"), judged)
    assert change(folder, *batch, request_id="request 1").repeated
    change(folder, page("Nowhere"))
    assert ("otter", "nowhere", "Nowhere") in links_in(folder)
    assert query(folder, "SELECT key FROM pages WHERE id = 'Nowhere'") == [(16,)]


def test_a_sync_asks_for_the_options_that_were_not_recorded(home):
    folder, site = home / "index", home / "site.jsonl"
    add(folder, site, read=ReadOptions(columns={"hidden": "internal"}))
    change(folder, DeletePage("bisque"))
    site.write_text(site.read_text().replace("dismissed", "let go"))
    with pytest.raises(BadInput, match=r"1 of 2 hidden pages.*--column hidden=.*--allow-unhide"):
        sync(folder, site)
    assert sync(folder, site, read=ReadOptions(columns={"hidden": "internal"})).deleted == 0
    assert sync(folder, site) == Update(0, 0, 0, 14)
    assert not {"Layoffs", "bisque"} & visible_in(folder)


def test_the_first_sync_leaves_unchanged_pages_alone_and_drops_hidden_text(home):
    read = ReadOptions(columns={"hidden": "internal"})
    assert sync(home / "index", home / "site.jsonl", read=read) == Update(0, 1, 0, 13)
    texts = texts_in(home / "index")
    assert (texts["Layoffs"], "bisque" in texts, "trout" in texts) == ([""], False, False)


def test_an_upgraded_index_and_a_new_one_restore_each_other(home):
    index = home / "new"
    build_index([page("otter", "swims")], index, language="en")
    old, new = texts_in(home / "index"), texts_in(index)
    backup(index, home / "copy")
    allowed = {"replace": True, "allow_deletes": True, "allow_unhide": True}
    restore(home / "index", index, **allowed)
    restore(home / "copy", home / "index", **allowed)
    assert (texts_in(index), texts_in(home / "index")) == (old, new)
    assert not check(index)


def test_a_backup_or_restore_leaves_a_released_index_as_it_is(home):
    written = (home / "index" / FILE_NAME).read_bytes()
    backup(home / "index", home / "copy")
    restore(home / "index", home / "copy", replace=True)
    assert (home / "index" / FILE_NAME).read_bytes() == written
    assert rows(run("dump", home / "copy")) == rows((home / "dump.jsonl").read_text())
    assert not check(home / "copy")
