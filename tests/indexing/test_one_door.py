"""The same pages give the same store, whether they come from a file, Python or the API."""

import io
import json

import pandas as pd
import polars as pl
import pytest

from seealso import Entry, Index, Page, SeealsoError, build_index, indexing
from seealso.changes import DeletePage, Hide
from seealso.sources.options import ReadOptions
from seealso_client import Client
from support.running_server import serving
from support.store_sites import query, visible_in, write_rows

COLUMNS = ("title", "text", "url", "summary", "text_format")
SITE = "https://a.example"
ROWS = [
    dict(zip(COLUMNS, row, strict=True))
    for row in [
        (
            "Otter",
            '<blockquote>In <a href="/t/2">a den</a>, not <a href="https://b.example/t/3">here</a>.'
            '</blockquote><div class="members-only">PAID</div>',
            f"{SITE}/t/1",
            "<p>Sleeps</p><!--members-only-->PAID",
            "",
        ),
        (
            "Holt",
            f"An **[otter]({SITE}/t/1/)** den.\n\n<!-- paywall -->PAID",
            f"{SITE}/t/2",
            "",
            "",
        ),
        ("Kiln", "Hotter than a [[holt]].{{stub}}", f"{SITE}/t/3", "", "wikitext"),
        ("Code", "If a < b, List<T> is a [[kiln]]. [members]PAID[/members]", f"{SITE}/t/4", "", ""),
        ("Tags", "<p>&lt;p&gt;a&lt;/p&gt; &lt;!--members-only--&gt; b</p>", f"{SITE}/t/5", "", ""),
        ("Soon", "---\ndraft: true\n---\nPAID", f"{SITE}/t/6", "", ""),
    ]
]
PAGES = [
    Page(title, (Entry(text, text_format=text_format),), url=url, summary=summary or None)
    for title, text, url, summary, text_format in map(dict.values, ROWS)
]
SEED = Page("Seed", (Entry("A first page."),))


def links_in(folder):
    return set(query(folder, "SELECT a.id, b.id FROM links, pages a, pages b"
                             " WHERE a.key = page AND b.key = resolved"))  # fmt: skip


def stored(folder):
    indexing.dump(folder, out := io.BytesIO())
    rows = [json.loads(line) for line in out.getvalue().splitlines()]
    return [row for row in rows if row["title"] != "Seed"], links_in(folder)


def built(sources, folder, **options):
    build_index(sources, folder, language="en", **options)
    return folder


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("door")
    return stored(built(write_rows(folder / "rows.jsonl", *ROWS), folder / "index"))


@pytest.fixture
def live(tmp_path):
    return built([SEED], tmp_path / "live")


def test_what_is_stored(expected):
    rows, links = expected
    assert {row["title"]: row["text"] for row in rows} == {
        "Otter": "In a den, not here.",
        "Holt": "An otter den.",
        "Kiln": "Hotter than a holt.",
        "Code": "If a < b, List<T> is a [[kiln]].  ",
        "Tags": "<p>a</p> <!--members-only--> b",
        "Soon": "",
    }
    assert "PAID" not in repr(rows)
    assert links == {("Otter", "Holt"), ("Holt", "Otter"), ("Kiln", "Holt"), ("Code", "Kiln")}


@pytest.mark.parametrize(
    "given",
    [PAGES, ROWS, pd.DataFrame(ROWS), pl.DataFrame(ROWS)],
    ids=lambda given: type(given).__name__,
)
def test_python_s_forms_give_the_same(given, expected, tmp_path):
    assert stored(built(given, tmp_path / "index")) == expected


@pytest.mark.parametrize("kind", ["csv", "json", "parquet"])
def test_tables_give_the_same(kind, expected, tmp_path):
    getattr(pl.DataFrame(ROWS), f"write_{kind}")(path := tmp_path / f"rows.{kind}")
    assert stored(built(path, tmp_path / "index")) == expected


@pytest.mark.parametrize("write", [indexing.add, indexing.sync])
def test_add_and_sync_give_the_same(write, expected, live):
    write(live, pd.DataFrame(ROWS))
    assert stored(live) == expected
    assert write(live, ROWS).unchanged == len(ROWS)


def test_single_writes_give_the_same(expected, live):
    with Index(live) as index:
        for row in ROWS:
            index.apply([row])
    assert stored(live) == expected


def test_the_api_gives_the_same(expected, live):
    with serving(live) as server, Client(server.address, timeout=120) as client:
        client.add_pages(ROWS)
    assert stored(live) == expected


def test_a_dump_is_not_cleaned_again(expected, tmp_path):
    dump = write_rows(tmp_path / "dump.jsonl", *expected[0])
    assert stored(built(dump, tmp_path / "index")) == expected


def test_a_link_follows_its_url_from_page_to_page(tmp_path):
    folder = built(ROWS[:3], tmp_path / "index")
    with Index(folder) as index:

        def after(*changes):
            index.apply(changes)
            return [target for source, target in links_in(folder) if source == "Otter"]

        assert after(ROWS[1] | {"url": f"{SITE}/moved"}) == []
        assert after(ROWS[2] | {"url": f"{SITE}/t/2"}, ROWS[1]) == ["Holt"]
        assert after(Hide("Holt")) == ["Kiln"]
        assert after(Hide("Holt", on=False), DeletePage("Kiln")) == ["Holt"]
        assert after(DeletePage("Holt")) == []


def test_a_free_text_is_read_as_a_page_is(tmp_path):
    with Index(built(ROWS, tmp_path / "index")) as index:

        def scores(text):
            found = index.related(text=text, min_score=0)
            return {page.title: page.score for page in found.related}

        linked = scores("An [[Kiln|otter]] den")
        assert linked != scores("An otter den")
        assert scores('<p class="list">An <a href="/t/3">otter</a> den</p>') == linked
        assert scores("An [otter](https://b.example/t/3) den") == scores("An otter den")


def test_a_sync_of_a_frame_deletes_the_rows_that_have_left_it(tmp_path):
    folder = built([("a", "one"), ("b", "two"), ("c", "three")], tmp_path / "index")
    indexing.add(folder, [("live", "four")])
    update = indexing.sync(folder, pd.DataFrame({"title": ["a", "b"], "text": ["one", "new"]}))
    assert (update.unchanged, update.changed, update.deleted) == (1, 1, 1)
    assert visible_in(folder) == {"a", "b", "live"}


def test_a_frame_s_columns_have_a_table_s_roles(tmp_path):
    frame = pd.DataFrame({
        "Page ID": [7.0, 8.0], "name": ["a", "b"], "Gövde": ["*one*", None], "tags": ["x|y", None],
        "vector": list(pl.Series([[0.5, 1], [1, 0]], dtype=pl.Array(pl.Float32, 2)).to_numpy()),
        "price": [1.5, None], "cost": [1, 2], "date": pd.to_datetime(["2024-01-31", None]),
    })  # fmt: skip
    read = ReadOptions(columns={"text": "Gövde"}, fields=["price"], text_format="markdown")
    first, second = stored(built(frame, tmp_path / "index", read=read))[0]
    assert first.pop("date").startswith("2024-01-31")
    assert first == {
        "id": "7", "title": "a", "text": "one", "categories": ["x", "y"], "vector": [0.5, 1],
        "fields": {"price": 1.5},
    }  # fmt: skip
    assert second == {"id": "8", "title": "b", "text": None, "vector": [1, 0]}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (None, "expected a data frame, or a list of pages, dicts or tuples, not NoneType"),
        ([7], "int"),
        ([SEED, {"title": "a"}], "the pages, row 2: the field 'text' is missing"),
        ([("7", "a", "b")], r"row 1: it has 3 values, where \(title, text\) were expected"),
        ([{"title": "a", "text": {"b"}}], "row 1: the field 'text' must be a string"),
        (pd.DataFrame({"id": [1]}), "the pages: the column 'title' is missing"),
        ([Page("a", "text")], "an entry must be an Entry"),
    ],
    ids=lambda given: type(given).__name__,
)
def test_anything_else_is_refused(given, message, index, tmp_path):
    with pytest.raises(SeealsoError, match=message):
        build_index(given, tmp_path / "new")
    with Index(index) as opened, pytest.raises(SeealsoError, match=message):
        opened.apply(given)
