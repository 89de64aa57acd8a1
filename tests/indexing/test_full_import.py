import os
import subprocess
import sys
from random import Random

import pytest

from seealso.errors import BadInput, Busy
from seealso.indexing import build_index, check
from seealso.storage.writes import analysis
from seealso.text import bulk
from support.store_sites import (
    RIVER_SITE,
    entry,
    links_in,
    page,
    pages_in,
    query,
    row,
    terms_in,
    texts_in,
    visible_in,
    write_rows,
)


def test_rows_of_a_page_need_not_be_adjacent(tmp_path):
    first = write_rows(
        tmp_path / "1.jsonl",
        row("otter", "swims [[holt]]", aliases=["lutra"]),
        row("holt", "den [[lutra]] [[nowhere]]", entry_id="1"),
        row("draft", "secret", hidden=True),
        row("otter", "dives", categories=["animals"]),
        row("holt", "will move", entry_id="2", links=["draft"]),
    )
    second = write_rows(
        tmp_path / "2.jsonl", row("otter", "has moved", entry_id="2"), row("draft", hidden=False)
    )
    out = tmp_path / "new" / "index"
    summary = build_index([first, second], out, language="en")
    assert (summary.pages, summary.hidden, summary.entries) == (3, 1, 6)
    assert (summary.links_resolved, summary.links_dangling) == (2, 1)
    assert texts_in(out)["otter"] == ["swims [[holt]]", "dives", "has moved"]
    assert terms_in(out)["otter"] == ["swim", "holt", "dive", "has", "move"]
    assert visible_in(out) == {"otter", "holt"}
    assert not check(out)
    assert [path.name for path in out.parent.iterdir()] == ["index"]


def test_order_and_the_size_of_parts_change_nothing(index, tmp_path, monkeypatch):
    monkeypatch.setattr(analysis, "PART_CHARACTERS", 200)
    monkeypatch.setattr(bulk, "_FEW_CHARACTERS", 1)
    other = tmp_path / "other"
    build_index(Random(0).sample(RIVER_SITE, len(RIVER_SITE)), other, language="en")
    for view in (pages_in, links_in, terms_in, lambda folder: query(folder, "SELECT * FROM terms")):
        assert view(other) == view(index)


def test_the_language_is_not_that_of_the_first_page(tmp_path):
    german = page("Otter", "Der Otter schwimmt im Fluss und schläft in seinem Bau. " * 500)
    summary = build_index([german, *RIVER_SITE], tmp_path / "index")
    assert (summary.language, summary.language_detected) == ("en", True)


def test_a_wrong_first_guess_at_the_language_leaves_no_trace(index, tmp_path):
    german = [page("Otter", "Der Otter schwimmt im Fluss und schläft in seinem Bau.")] * 300
    assert build_index([*german, *RIVER_SITE], tmp_path / "mixed").language == "en"
    assert terms_in(index).items() < terms_in(tmp_path / "mixed").items()


def test_only_a_new_or_empty_folder_is_filled(index, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "diary.txt").write_text("mine")
    for out, message in (("notes", "not an index"), ("notes/diary.txt", "is a file")):
        with pytest.raises(BadInput, match=message):
            build_index(RIVER_SITE, tmp_path / out, replace=True)
    assert [path.read_text() for path in (tmp_path / "notes").iterdir()] == ["mine"]
    with pytest.raises(BadInput, match="--replace"):
        build_index([page("other")], index)

    empty = tmp_path / "empty"
    empty.mkdir()
    inode = empty.stat().st_ino
    build_index(RIVER_SITE, empty, language="en")
    assert (empty.stat().st_ino, pages_in(empty)) == (inode, pages_in(index))


def test_a_failed_build_leaves_nothing(tmp_path):
    for sources, message in (
        ([*RIVER_SITE, entry("otter", "1", "\0")], "NUL"),
        ([], "no pages"),
        ([tmp_path / "missing.jsonl"], "missing.jsonl"),
    ):
        with pytest.raises(BadInput, match=message):
            build_index(sources, tmp_path / "index")
    assert not list(tmp_path.iterdir())


def test_two_builds_of_one_new_index_do_not_mix(tmp_path):
    def pages():
        yield from RIVER_SITE
        with pytest.raises(Busy):
            build_index([page("other")], tmp_path / "index")

    assert build_index(pages(), tmp_path / "index", language="en").pages == len(RIVER_SITE)


def test_a_full_disk_is_one_line_of_error(index, tmp_path):
    source = write_rows(tmp_path / "site.jsonl", row("long", Random(0).randbytes(600_000).hex()))
    script = (
        "import resource; from seealso_cli.main import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)); main()"
    )
    before = pages_in(index)
    for arguments in (
        ("index", source, "--out", tmp_path / "new"),
        ("index", source, "--out", index, "--replace"),
        ("add", index, source),
    ):
        command = [sys.executable, "-c", script, *map(os.fspath, arguments)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 1
        assert done.stderr.splitlines()[-1].startswith("Error: no room to write")
    assert pages_in(index) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index", "site.jsonl"]
