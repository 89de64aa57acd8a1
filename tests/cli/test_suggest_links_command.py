import csv
import json

import pytest

from seealso.index import Index


@pytest.fixture
def proposals(seealso):
    def ask(index, *arguments):
        links = json.loads(seealso("suggest-links", index, "--json", *arguments).stdout)
        return {(link["source"]["id"], link["target"]["id"]): link for link in links}

    return ask


def test_the_report_is_about_orphans_and_quotes_mentions(proposals, wiki):
    links = proposals(wiki)
    with Index(wiki) as index:
        orphans = [page.id for page in index.orphans()]
    assert {target for _, target in links} <= set(orphans)
    assert links["Otter", "Holt"]["words"] == "holt"
    assert links["Otter", "Holt"]["sentence"].startswith("A female raises her cubs in a holt")
    assert next(iter(links.values()))["score"] == max(link["score"] for link in links.values())
    assert {target for _, target in proposals(wiki, "--limit", 2)} == set(orphans[:2])


def test_links_to_a_page_from_a_page_and_from_a_draft(proposals, wiki):
    assert {target for _, target in proposals(wiki, "Kiln")} == {"Kiln"}
    lacking = proposals(wiki, "--from", "Otter")
    assert ("Otter", "Holt") in lacking and ("Otter", "River") not in lacking
    assert proposals(wiki, "--text", "The potter loads the kiln.")["", "Kiln"]["words"] == "kiln"


def test_a_list_that_is_cut_says_so(seealso, wiki):
    text = "The potter takes clay and glaze to the kiln."
    assert "-k shows more" in seealso("suggest-links", wiki, "--text", text, "-k", 1).stderr
    assert "-k shows more" not in seealso("suggest-links", wiki, "--text", text, "-k", 99).stderr


def test_a_rejected_link_is_not_proposed_until_taken_back(seealso, proposals, own_wiki):
    seealso("suggest-links", own_wiki, "--reject", "Otter", "Holt")
    assert ("Otter", "Holt") not in proposals(own_wiki, "Holt")
    seealso("suggest-links", own_wiki, "--unreject", "Otter", "Holt")
    assert ("Otter", "Holt") in proposals(own_wiki, "Holt")


def test_table_csv_and_json_agree(seealso, proposals, wiki, tmp_path):
    links = proposals(wiki, "Holt")
    seealso("suggest-links", wiki, "Holt", "--out", tmp_path / "links.csv")
    with (tmp_path / "links.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["source_id"], row["target_id"]) for row in rows] == list(links)
    table = seealso("suggest-links", wiki, "Holt").stdout
    assert len(table.splitlines()) == 1 + len(links)
    assert links["Otter", "Holt"]["sentence"] in table


@pytest.mark.parametrize(
    "arguments", ["--json --csv", "Holt --limit 1", "Holt --reject Otter Holt", "--limit 0"]
)
def test_options_that_contradict_are_refused(seealso, wiki, arguments):
    assert "Error:" in seealso("suggest-links", wiki, *arguments.split(), code=2).stderr
