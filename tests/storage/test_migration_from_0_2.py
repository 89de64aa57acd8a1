"""An index that release 0.2.0 wrote has to open whole."""

import json
import tarfile
from pathlib import Path

import pytest

from seealso import Index
from seealso.indexing import Update, check, sync
from seealso.study.questionnaire import sheet
from support.store_sites import run, visible_in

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
        assert sheet(index.store, (home / "token.txt").read_text())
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
    assert now >= {one for one in then if one[0] != "i-newt"}
    assert not check(folder)


def test_its_source_is_read_as_before(home):
    visible = visible_in(home / "index")
    assert sync(home / "index", home / "site.jsonl") == Update(0, 0, 0, 17)
    assert visible_in(home / "index") == visible
