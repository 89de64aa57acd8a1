"""An index that release 0.2.0 wrote has to open whole."""

import json
import tarfile
from pathlib import Path

import pytest

from seealso import Index
from seealso.changes import Hide
from seealso.index import engine_of
from seealso.indexing import Update, check, sync
from seealso.study.questionnaire import sheet
from support.store_sites import change, page, run, visible_in

ARCHIVE = Path(__file__).parent / "released" / "0.2.0.tar.xz"


@pytest.fixture
def home(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_the_released_index_opens_whole(home):
    folder = home / "index"

    def now_and_then(file, *command):
        return json.loads(run(*command, "--json")), json.loads((home / file).read_text())

    with Index(folder) as index:
        listed = [related.id for related in index.related("otter").related]
        assert listed[:2] == ["kiln", "clay"]
        assert not {"osier", "wheel", "Layoffs", "Plans", "bisque"}.intersection(listed)
        assert index.page("otter").fields["sightings"] == 12
        assert sheet(engine_of(index).store, (home / "token.txt").read_text())
    dumped, before = run("dump", folder), (home / "dump.jsonl").read_text()
    assert list(map(json.loads, dumped.splitlines())) == list(map(json.loads, before.splitlines()))
    assert run("study", "answers", folder).split() == (home / "answers.csv").read_text().split()

    now, then = now_and_then("ratings.json", "ratings", "recommend", folder, "user1")
    assert now["items"][0]["item"] == then["items"][0]["item"]
    now, then = now_and_then("clicks.json", "events", "clicks", folder)
    assert now["models"] == then["models"]
    now, then = now_and_then("events.json", "events", "status", folder)
    assert now.items() >= then.items()
    now, then = (
        {(one["item"], one["page"], one["visitors"]) for one in answer["items"]}
        for answer in now_and_then("trending.json", "trending", folder, "-k", 20)
    )
    # That release listed the item of a hidden page again once the page was deleted.
    assert now ^ then == {("i-newt", None, 9), ("i-otter", "otter", 3), ("heron", "heron", 4)}
    assert not check(folder)


def test_events_that_the_release_left_without_a_page_count_for_no_other(home):
    trending = json.loads(run("trending", home / "renamed", "-k", 20, "--json"))["items"]
    visitors = {one["page"]: one["visitors"] for one in trending}
    assert [visitors[name] for name in ("salmon", "kiln", "heron", "raku")] == [5, 10, 11, 16]
    with Index(home / "renamed") as index:
        assert index.related("kiln", model="together").related
    assert not check(home / "renamed")


def test_a_hide_still_covers_the_id_from_before_a_rename(home):
    change(home / "index", Hide("osier", on=False), page("willow"), page("newt"))
    assert {"osier", "willow", "newt"} & visible_in(home / "index") == {"osier", "willow"}


def test_its_source_is_read_as_before(home):
    visible = visible_in(home / "index")
    assert sync(home / "index", home / "site.jsonl") == Update(0, 0, 0, 17)
    assert visible_in(home / "index") == visible
