import json

from seealso import Index, indexing
from seealso_cli.commands.demo import DATA

ROWS = "title,text\notter,river mammal\nheron,river bird\n"


def test_standard_input_is_one_source_that_is_not_remembered(seealso, tmp_path):
    site = tmp_path / "site"
    assert "Indexed 2 pages" in seealso("index", "-", "--out", site, stdin=ROWS).stdout
    synced = seealso("sync", site, "-", stdin=ROWS.replace("heron", "egret"))
    assert "1 page added, 0 changed, 1 deleted, 1 unchanged" in synced.stdout
    refused = seealso("add", site, "-", stdin='{"title": "a", "text": ""}\n{"title": }\n', code=1)
    assert refused.stderr.startswith("Error: standard input, line 2: not valid JSON")
    assert "follows no file" in seealso("sync", site, code=1).stderr


def test_sync_without_a_source_syncs_all_and_goes_on_after_an_error(seealso, tmp_path):
    site, first, second = tmp_path / "site", tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text(ROWS)
    second.write_text("title,text\nweir,low dam\n")
    seealso("index", first, second, "--out", site)
    first.unlink()
    second.write_text("title,text\nweir,high dam\n")
    result = seealso("sync", site, code=1)
    assert f"{second}: 0 pages added, 1 changed" in result.stdout
    assert "1 of 2 sources could not be synced" in result.stderr

    state = json.loads(seealso("status", site, "--json").stdout)
    assert (state["pages"], [one["failing"] for one in state["sources"]]) == (3, [True, False])
    assert "no such file" in seealso("status", site).stdout.partition("Last error:")[2]
    seealso("sync", site, first, "--unfollow")
    assert "1 unchanged" in seealso("sync", site).stdout


def test_a_file_that_holds_batch_after_batch_is_not_followed(seealso, own_wiki, tmp_path):
    batch = tmp_path / "batch.csv"
    for title in ("weir", "sluice"):
        batch.write_text(f"title,text\n{title},it holds the water\n")
        seealso("add", own_wiki, batch)
    assert "deleted" not in seealso("sync", own_wiki).stdout
    assert f"{batch}, not followed" in seealso("status", own_wiki).stdout


def test_an_empty_index_takes_the_language_of_its_first_pages(seealso, tmp_path):
    seealso("index", "--empty", "--out", tmp_path / "site")
    german = "Der Otter lebt an den Flüssen und frisst die Fische, die er dort findet. "
    with Index(tmp_path / "site", keep_fresh=False) as index:
        assert index.status().pages == 0
        index.apply([("Katzen", "Katzen")])
        index.apply([("Otter", german * 30)])
        assert index.status().language == "de"
        assert index.related(text="Katze").related[0].id == "Katzen"
        indexing.add(index.folder, [DATA / "wiki.jsonl"])
        assert index.status().language == "de"
