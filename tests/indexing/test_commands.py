import datetime
import json

import pytest

from seealso.changes import Block, Pin
from seealso.indexing import edit
from seealso.storage.store import Store
from support.store_sites import change, page, pages_in, query, row, run, visible_in, write_rows


def test_index_add_and_sync(tmp_path):
    site, out = tmp_path / "site.jsonl", tmp_path / "index"
    write_rows(site, row("a", "[[b]] [[z]]"), row("b"), row("c", hidden=True))
    said = run("index", site, "--out", out, "--language", "EN", "--terms", "77")
    assert "Indexed 3 pages (1 hidden)" in said
    assert said.endswith("Links: 1 resolved, 1 dangling.\nLanguage: en.\n")
    assert "--replace" in run("index", site, "--out", out, fails=True)
    summary = json.loads(run("index", site, "--out", out, "--replace", "--targets", 9, "--json"))
    assert summary["pages"] == 3
    with Store.open(out) as store, store.read() as snapshot:
        assert (snapshot.settings.terms, snapshot.settings.targets) == (77, 9)

    more = write_rows(tmp_path / "more.jsonl", row("z"))
    assert run("add", out, more) == "1 page added, 0 changed, 0 unchanged.\n"
    write_rows(site, row("a"), row("b"))
    assert run("sync", out, site).splitlines() == [
        "0 pages added, 1 changed, 1 deleted, 1 unchanged.",
        "Rebuilt the index, as changes had piled up.",
    ]


def test_editing(index):
    assert "did you mean 'otter'" in run("remove", index, "kiln", "oter", fails=True)
    assert run("remove", index, "Beaver", "tax form") == "Removed 2 pages.\n"
    assert "no entry" in run("remove", index, "--entries", "9", fails=True)
    run("rename", index, "trout", "salmon")
    run("hide", index, "salmon", "kiln")
    run("unhide", index, "kiln")
    run("never-recommend", index, "otter")
    run("pin", index, "otter", "glaze")
    run("block", index, "holt", "kiln")
    assert "Nothing changed" in run("block", index, "kiln", "holt")
    run("block", index, "kiln", "holt", "--undo")
    assert visible_in(index) == {"otter", "holt", "kiln", "glaze"}
    assert pages_in(index)["otter"].marks == (("never_recommend", ""), ("pin", "glaze"))
    assert query(index, "SELECT count(*) FROM pair_marks") == [(1,)]


def test_upkeep(index, tmp_path):
    run("backup", index, "--out", tmp_path / "saved")
    next((index / "generations").glob("*/manifest.json")).unlink()
    assert "--repair" in run("check", index, fails=True)
    assert "repaired" in run("check", index, "--repair")
    run("restore", tmp_path / "saved", "--out", index, "--replace")
    assert "sound" in run("check", index)
    run("dump", index, "--out", tmp_path / "dump.jsonl.gz")
    assert "7 unchanged" in run("add", index, tmp_path / "dump.jsonl.gz")
    assert json.loads(run("dump", index).splitlines()[0])["title"] == "beaver"


def test_status(index):
    run("hide", index, "kiln")
    assert json.loads(run("status", index, "--json"))["pages"] == 6
    assert "Changed since:    1 page" in run("status", index)


@pytest.mark.parametrize("command", ["rebuild", "check", "dump", "status"])
def test_a_folder_that_is_no_index_is_left_alone(tmp_path, command):
    assert "not a seealso index" in run(command, tmp_path, fails=True)
    assert not list(tmp_path.iterdir())


def test_set_fields_types_its_values(index):
    given = ("price=19.90", "in_stock=False", "since=2024-03-31", 'tags=["a"]', 'sku="12"', "x=007")
    assert run("set-fields", index, "otter", *given, "gone=1") == "Set 7 fields of 'otter'.\n"
    run("set-fields", index, "otter", "gone=")
    assert pages_in(index)["otter"].fields == {
        "price": 19.9,
        "in_stock": False,
        "since": datetime.date(2024, 3, 31),
        "tags": ("a",),
        "sku": "12",
        "x": "007",
    }


def test_a_choice_that_leaves_a_pin_without_effect_says_so(index):
    told = []
    change(index, page("animals", disambiguation=True))
    for one in (Pin("otter", "kiln"), Block("kiln", "otter"), Pin("otter", "animals")):
        edit(index, [one], warn=told.append)
    assert len(told) == 2
    assert "'kiln' in the list of 'otter' has no effect while the two pages are blocked" in told[0]
    assert "only leads to other pages" in told[1]
