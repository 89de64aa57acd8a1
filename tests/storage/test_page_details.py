"""Scopes, languages, fields, vectors and URLs."""

import datetime
import math
from contextlib import contextmanager
from dataclasses import replace

import pytest

from seealso import Index
from seealso.changes import DeletePage, Hide, Rename, SetFields
from seealso.errors import BadInput, TooLarge, UnknownTitle
from seealso.index import engine_of
from seealso.indexing import build_index, dump, rebuild_due, sync
from seealso.pages import Entry, Page
from seealso.storage.reads import corpus, facets
from seealso.storage.store import Store
from seealso.storage.vector_cache import VectorCache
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
    write_rows,
)

FIELDS = {
    "price": 19.5,
    "stock": 3,
    "new": True,
    "brand": "Acme",
    "since": datetime.date(2024, 3, 31),
    "colours": ("red", "blue"),
}
SHOE = page(
    "shoe",
    "A shoe.",
    url="/shoe/",
    scope="v2",
    language="en",
    fields=FIELDS,
    vector=(0.5, -1.0),
    date="2024-01-02",
    image="/shoe.png",
    summary="For walking.",
)


@contextmanager
def reading(folder):
    with Store.open(folder) as store, store.read() as snapshot:
        yield snapshot


def test_details_survive_a_write_an_import_and_a_dump(index, tmp_path):
    change(index, SHOE)
    stored = pages_in(index)["shoe"]
    for name in ("scope", "language", "fields", "vector", "date", "image", "summary"):
        assert getattr(stored, name) == getattr(SHOE, name)
    assert list(map(type, stored.fields.values())) == list(map(type, FIELDS.values()))
    assert change(index, SHOE).changed == 0
    with (tmp_path / "dump.jsonl").open("wb") as file:
        dump(index, file)
    build_index(tmp_path / "dump.jsonl", tmp_path / "again", language="en")
    again = pages_in(tmp_path / "again")["shoe"]
    assert replace(again, entries=()) == replace(stored, entries=())

    with reading(index) as snapshot:
        key, otter = snapshot.find("shoe"), snapshot.find("otter")
        assert facets.cards(snapshot, [key])[key].fields == FIELDS
        assert facets.facets(snapshot)[key] == ("shoe", "v2", "/shoe/", 19724)
        assert facets.field_column(snapshot, "since") == {key: FIELDS["since"]}
        assert (facets.scopes(snapshot), facets.field_names(snapshot)) == (
            {"v2": 1},
            sorted(FIELDS),
        )
        assert corpus.own_vectors(snapshot, [otter, key]).tolist() == [[0, 0], [0.5, -1]]
    change(index, Hide("shoe"))
    with reading(index) as snapshot:
        assert not (facets.cards(snapshot, [key]) or facets.scopes(snapshot))
        assert not (facets.field_names(snapshot) or facets.field_column(snapshot, "price"))


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"vector": (1.0, math.nan)}, "not finite"),
        ({"vector": (1e300, 1.0)}, "not finite"),
        ({"vector": ("a", "b")}, "list of numbers"),
        ({"vector": ()}, "1 to 8,192"),
        ({"vector": (1, 2, 3)}, "'shoe' has 2 numbers and that of 'boot' has 3"),
        ({"fields": {"price": math.inf}}, "'price' is not a finite"),
        ({"fields": {"size": {"eu": 42}}}, "'size' must be text"),
        ({"fields": {"sizes": [41, 42]}}, "list of texts"),
        ({"fields": {"note": "a\0"}}, "NUL"),
        ({"fields": {" ": 1}}, "is empty"),
        ({"language": "Turkish"}, "not a language code"),
        ({"date": "yesterday"}, "ISO 8601"),
    ],
)
def test_wrong_details_name_their_page_and_change_nothing(index, tmp_path, details, message):
    with pytest.raises(BadInput, match=message) as caught:
        change(index, SHOE, page("boot", **details))
    assert "'boot'" in str(caught.value)
    assert "shoe" not in pages_in(index)
    with pytest.raises(BadInput, match=message):
        build_index([SHOE, page("boot", **details)], tmp_path / "new", language="en")


def test_set_fields_shows_at_once_and_asks_nothing_of_the_engine(index):
    change(index, SHOE)
    head = state(index).head
    for stock in range(25):
        assert change(index, SetFields("SHOE", {"stock": stock, "brand": None})).changed == 1
    assert change(index, SetFields("shoe", {"stock": 24})).changed == 0
    expected = {name: value for name, value in FIELDS.items() if name != "brand"} | {"stock": 24}
    assert pages_in(index)["shoe"].fields == expected
    with Store.open(index) as store, store.read() as snapshot:
        assert snapshot.changed_since(head) == []
        assert snapshot.touched_since(head) == [snapshot.find("shoe")]
        assert not rebuild_due(store)
    assert query(index, "SELECT count(*) FROM log WHERE minor") == [(1,)]
    with pytest.raises(UnknownTitle):
        change(index, SetFields("nobody", {"stock": 1}))
    with pytest.raises(TooLarge):
        change(index, *(SetFields("shoe", {name: "x" * 40_000}) for name in "ab"))


def test_a_set_field_outlives_an_import_unless_the_file_has_it(tmp_path):
    site, out = (
        write_rows(tmp_path / "shop.jsonl", row("shoe", fields={"price": 1})),
        tmp_path / "i",
    )
    build_index(site, out, language="en")
    change(out, SetFields("shoe", {"price": 2, "stock": 7}))
    sync(out, site)
    assert pages_in(out)["shoe"].fields == {"price": 2, "stock": 7}
    sync(out, write_rows(site, row("shoe", "edited", fields={"price": 3})))
    assert pages_in(out)["shoe"].fields == {"price": 3, "stock": 7}
    for _ in range(2):
        build_index(write_rows(site, row("shoe")), out, replace=True)
        assert pages_in(out)["shoe"].fields == {"stock": 7}
    change(out, page("shoe"))
    assert pages_in(out)["shoe"].fields == {}


def test_each_page_is_analysed_in_its_own_language(index, tmp_path):
    cats = page("Katzen", "Die Katzen", language="de-AT")
    build_index([*RIVER_SITE, cats, page("dice", "die")], tmp_path / "mixed")
    change(index, cats, page("dice", "die"))
    for folder in (index, tmp_path / "mixed"):
        assert terms_in(folder)["Katzen"] == ["die", "katz"]
        assert query(folder, "SELECT stop FROM terms WHERE text = 'die' ORDER BY 1") == [(0,), (1,)]
    with Index(tmp_path / "mixed") as mixed:
        assert mixed.related(text="Katzen", model="trm", scope="any").related[0].id == "Katzen"
        with engine_of(mixed).store.read() as snapshot:
            assert list(map(snapshot.language_of_text, ["die Katzen", "die", ""])) == [
                "de",
                "en",
                "en",
            ]
    change(index, entry("Katzen", "1", "Hunde"), Rename("Katzen", "Hunde"))
    assert terms_in(index)["Hunde"] == ["die", "katz", "hund"]
    with reading(index) as snapshot:
        key = snapshot.find("Hunde")
        assert (snapshot.language, snapshot.language_of(key)) == ("en", "de")
        (dog,) = snapshot.term_ids(["hunde"], language="de")
        assert corpus.read_corpus(snapshot, [key]).tokens.cells[0] == dog
    change(index, entry("Hunde", "2", "dogs", language="en"))
    assert terms_in(index)["Hunde"] == ["die", "katzen", "hund", "dog"]


def test_the_sites_language_is_the_one_that_most_pages_name(tmp_path):
    pages = [page(title, "x", language="fr") for title in "abc"] + [page("d", language="en")]
    assert build_index(pages, tmp_path / "index").language == "fr"


def test_a_link_stays_in_its_scope(index, tmp_path):
    pages = [
        page(title, "[[setup]]", id=f"{scope}/{title}", scope=scope)
        for scope in ("v1", "v2")
        for title in ("setup", "usage")
    ]
    build_index(pages, tmp_path / "bulk", language="en")
    change(index, *pages)
    for folder in (index, tmp_path / "bulk"):
        assert {("v1/usage", "setup", "v1/setup"), ("v2/usage", "setup", "v2/setup")} < set(
            links_in(folder)
        )
    change(index, replace(pages[3], scope="v1"))
    assert ("v2/usage", "setup", "v1/setup") in links_in(index)
    with pytest.raises(BadInput, match="an id of its own"):
        change(index, page("setup", scope="v1"), page("setup", scope="v2"))


def test_a_page_is_found_by_its_url(index):
    urls = {
        "home": "https://example.org/",
        "tea": "https://example.org/docs/%C3%A7ay/",
        "post": "https://example.org/?p=12",
        "other": "https://other.example/docs/çay/index.html",
        "kiln": "https://example.org/kiln.html",
    }
    change(index, *(page(title, url=url) for title, url in urls.items()), Hide("kiln"))
    asked = {
        "http://www.example.org/docs/çay?utm_source=feed#top": "tea",
        "https://other.example/docs/%c3%a7ay": "other",
        "/index.html": "home",
        "https://example.org/?utm_source=feed&p=12": "post",
        "https://example.org/kiln.html": None,
        "/docs/": None,
        "https://example.org/?p=13": None,
        "https://example.org/?utm_source=feed": "home",
        "http://[/": None,
    }
    with reading(index) as snapshot:
        for url, title in asked.items():
            assert snapshot.find(url) == (title and snapshot.find(title)), url


def test_cached_vectors_go_with_their_text(index):
    def cached(encoder="one"):
        with reading(index) as snapshot:
            return VectorCache(snapshot, encoder).get(keys, names)

    names = ["otter", "holt", "kiln", "glaze", "trout"]
    with reading(index) as snapshot:
        keys = list(map(snapshot.find, names))
        change(index, page("trout", "changed while it was being encoded"))
        VectorCache(snapshot, "one").put(keys, names, [name.encode() for name in names])
    assert cached() == [b"otter", b"holt", b"kiln", b"glaze", None]
    assert cached("two") == [None] * 5
    comment = Page("holt", (Entry("a comment", "1"),))
    change(index, DeletePage("otter"), comment, SetFields("kiln", {"hot": True}))
    assert cached() == [None, None, b"kiln", b"glaze", None]
    assert query(index, "SELECT count(*) FROM encoder_vectors WHERE length(vector) < 9") == [(2,)]
