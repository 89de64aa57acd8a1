import csv
import io
import json

import pytest

from seealso.index import Index
from seealso.queries import Related, RelatedList
from seealso_cli.list_formats import list_json
from seealso_cli.output import to_json


def ids(record):
    return [page["id"] for page in record["related"]]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_related_prints_the_documented_json(seealso, wiki):
    record = json.loads(seealso("related", wiki, "otters", "-k", 5, "--json").stdout)
    assert list(record) == ["id", "title", "url", "related"]
    assert record["id"] == record["title"] == "Otter"
    assert "Holt" in ids(record)
    assert list(record["related"][0]) == ["id", "title", "url", "score"]


@pytest.mark.parametrize(
    ("flags", "fields"),
    [
        ("-k 2 --offset 1", {"k": 2, "offset": 1}),
        ("--model con --exact", {"model": "con", "exact": True}),
        ("--exclude-linked both", {"exclude_linked": "both"}),
        ("--exclude Moon --exclude Sun", {"exclude": ("Moon", "Sun")}),
        ("--category Rivers", {"categories": "Rivers"}),
        ("--exclude-category Rivers", {"exclude_categories": "Rivers"}),
        ("--max-in-links 2", {"max_in_links": 2}),
        ("--targets", {"targets": True}),
        ("--model trm --min-score 0.2", {"model": "trm", "min_score": 0.2}),
        ("--diversity 1 --keep-copies", {"diversity": 1.0, "keep_copies": True}),
        ("--unlike Moon", {"unlike": ["Moon"]}),
        ("--text salmon", {"text": "salmon"}),
    ],
)
def test_each_option_gives_what_the_library_gives(seealso, wiki, flags, fields):
    record = json.loads(seealso("related", wiki, "Tide", "--json", *flags.split()).stdout)
    with Index(wiki) as index:
        expected = index.related("Tide", **fields).related
        assert expected != index.related("Tide").related
    assert ids(record) == [page.id for page in expected]
    scores = [page["score"] for page in record["related"]]
    assert scores == pytest.approx([page.score for page in expected], abs=1e-6)


def test_the_table_gives_reasons_on_request(seealso, wiki):
    header, *lines = seealso("related", wiki, "Otter", "--reasons").stdout.splitlines()
    assert header.split() == ["Score", "Title", "Why"]
    assert "links here" in next(line for line in lines if line.split()[1] == "Holt")


def test_text_comes_from_an_option_a_file_or_standard_input(seealso, wiki, tmp_path):
    text = "a glaze melts in the kiln"
    (tmp_path / "draft.txt").write_text(text, encoding="utf-16")
    given = seealso("related", wiki, "--text", text).stdout
    assert "Glaze" in given
    assert seealso("related", wiki, "--text-file", tmp_path / "draft.txt").stdout == given
    assert seealso("related", wiki, "--text-file", "-", stdin=text).stdout == given


def test_an_empty_list_says_why(seealso, awkward):
    note = json.loads(seealso("related", awkward[0], "!!!", "--json").stdout)["note"]
    result = seealso("related", awkward[0], "!!!")
    assert note
    assert (result.stdout, result.stderr) == ("", f"No related pages: {note}\n")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["Ottr"], 1, "did you mean 'Otter'"),
        (["Otter", "-k", "0"], 1, "k must be at least 1"),
        (["Otter", "--min-score", "nan"], 1, "must be at least 0"),
        (["--text-file", "absent.txt"], 1, "absent.txt: no such file"),
        ([], 2, "give a TITLE"),
    ],
)
def test_a_wrong_query_is_an_error_on_stderr(seealso, wiki, arguments, code, message):
    result = seealso("related", wiki, *arguments, code=code)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_wrong_folder_is_named_and_not_made(seealso, tmp_path):
    assert "absent" in seealso("related", tmp_path / "absent", "Otter", code=1).stderr
    assert not any(tmp_path.iterdir())


def test_missing_derived_files_are_rebuilt(seealso, own_wiki):
    before = seealso("related", own_wiki, "Otter").stdout
    for file in own_wiki.rglob("*.npy"):
        file.unlink()
    after = seealso("related", own_wiki, "Otter")
    assert after.stdout == before
    assert "rebuilding" in after.stderr


def test_the_three_export_formats_hold_the_same_lists(seealso, wiki, tmp_path):
    for name in ("a.jsonl", "a.json", "a.CSV"):
        assert seealso("export", wiki, "-k", 3, "--out", tmp_path / name).stdout == ""
    lines = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    with Index(wiki) as index:
        assert len(lines) == index.status().pages
    assert json.loads((tmp_path / "a.json").read_text()) == {line["id"]: line for line in lines}
    assert [
        (row["id"], row["related_id"], row["related_url"], float(row["score"]))
        for row in rows_of((tmp_path / "a.CSV").read_text())
    ] == [(line["id"], r["id"], r["url"], r["score"]) for line in lines for r in line["related"]]
    assert json.loads(seealso("related", wiki, "Kiln", "-k", 3, "--json").stdout) in lines


def test_export_refuses_an_unknown_ending_and_the_index(seealso, wiki, tmp_path):
    assert ".jsonl" in seealso("export", wiki, "--out", tmp_path / "a.xlsx", code=1).stderr
    assert "inside the index" in seealso("export", wiki, "--out", wiki / "a.json", code=1).stderr


def test_awkward_titles_stay_themselves(seealso, awkward, tmp_path):
    index, titles = awkward
    lines = seealso("export", index, "--out", "-").stdout.splitlines()
    assert {json.loads(line)["id"] for line in lines} == {*titles, "!!!"}
    table = seealso("related", index, "--model", "trm", "--", "-oid").stdout
    assert r"[red]x\x1b[2J" in table

    lists = tmp_path / "lists.csv"
    seealso("export", index, "--model", "trm", "--out", lists)
    exported = rows_of(lists.read_text())
    assert {"'=SUM(A1)", "'-oid", "007", "7"} <= {row["id"] for row in exported}
    columns = ["--column", "a=id", "--column", "b=related_id"]
    scored = rows_of(seealso("similarity", index, lists, "--model", "trm", *columns).stdout)
    assert [(row["a"], row["b"]) for row in scored] == [
        (r["id"], r["related_id"]) for r in exported
    ]
    assert [float(row["score"]) for row in scored] == pytest.approx(
        [float(row["score"]) for row in exported], abs=1e-5
    )


@pytest.mark.parametrize(
    "table",
    [
        b"a,b\nOtter,Holt\nOtter,Kiln\n",
        b"Pairs to check\r\n\r\nB;A\r\nHolt;Otter\r\n\r\nKiln;Otter\r\n",
        "source\ttarget\nOtter\tHolt\nOtter\tKiln\n".encode("utf-16"),
    ],
)
def test_similarity_scores_pairs_in_order(seealso, wiki, tmp_path, table):
    (tmp_path / "pairs.csv").write_bytes(table)
    seealso("similarity", wiki, tmp_path / "pairs.csv", "--out", tmp_path / "out.csv")
    with Index(wiki) as index:
        near, far = index.similarity([("Otter", "Holt"), ("Otter", "Kiln")])
    assert near > far
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "a,b,score",
        f"Otter,Holt,{round(near, 6)}",
        f"Otter,Kiln,{round(far, 6)}",
    ]


def test_similarity_names_the_line_of_an_unknown_title(seealso, wiki, tmp_path):
    pairs = tmp_path / "pairs.csv"
    pairs.write_text("a,b\nOtter,Holt\n\nKiln,Glase\n")
    errors = seealso("similarity", wiki, pairs, "--out", tmp_path / "out.csv", code=1).stderr
    assert "pairs.csv, line 4" in errors and "'Glaze'" in errors
    assert list(tmp_path.iterdir()) == [pairs]
    assert "is an input" in seealso("similarity", wiki, pairs, "--out", pairs, code=1).stderr


def test_a_large_export_is_the_same_from_processes(seealso, wiki, monkeypatch):
    from_threads = seealso("export", wiki, "--out", "-").stdout
    monkeypatch.setattr("seealso.export._PAGES_A_PARTITION", 7)
    monkeypatch.setattr("seealso.export._PAGES_FOR_PROCESSES", 0)
    assert seealso("export", wiki, "--out", "-").stdout == from_threads


def test_json_escapes_what_a_terminal_would_obey():
    text = '100% "score" \u2028'
    page = {"id": text, "title": text, "url": text}
    answer = page | {"score": 0.5, "fields": {text: text}, "summary": text}
    found = RelatedList(**page, related=(Related(**answer),), note=text)
    assert list_json(found) == to_json(page | {"related": [answer], "note": text})
