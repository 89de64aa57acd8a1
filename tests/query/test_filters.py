"""Scopes, sections, conditions on fields and the preference for recent pages."""

import datetime
import random
from dataclasses import replace

import pytest

from seealso import Entry, Index, Page, Settings, build_index
from seealso.changes import Hide, Pin, SetFields
from seealso.errors import BadInput
from seealso.query.conditions import parse_conditions

BRANDS = ("Acme", "IŞIK", "a|b", "@home")
TEXTS = ("trail running shoe with a grippy sole", "wool winter coat with a deep hood")
EVERY = {"k": 1000, "min_score": 0, "model": "rnd", "keep_copies": True}


def product(number, version):
    rng = random.Random(number)
    fields = {
        "price": rng.choice([9.5, 20, 49.99, 50, 120]),
        "in_stock": number % 3 > 0,
        "brand": BRANDS[number % 4],
        "colours": tuple(rng.sample(["red", "dark blue", "green"], 2)),
        "added": datetime.date(2023 + number % 2, 1 + number % 12, 28),
    }
    folder = ("shoes/trail", "coats")[number % 2]
    words = " ".join(rng.choices([f"word{n}" for n in range(40)], k=8))
    return Page(
        f"Item {number}",
        (Entry(f"{TEXTS[number % 2]} {words}"),),
        id=f"version-{version}/{folder}/{number}.md",
        url=f"https://shop.example/{version}/{folder}/item-{number}/",
        scope=version,
        fields={} if number % 10 == 9 else fields,
        date=None if number % 7 == 6 else f"{2000 + number % 20}-06-01",
        image=f"/{number}.png",
        summary=f"The item {number}",
    )


PAGES = [product(number, version) for version in ("1.0", "2.0") for number in range(60)]
NEWER = PAGES[60:]
ASKED = NEWER[0]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop") / "index"
    build_index(PAGES, folder, language="en", settings=Settings(encoder="none"))
    with Index(folder) as index:
        yield index


def ids(found):
    return [page.id for page in found.related]


@pytest.mark.parametrize(
    ("condition", "field", "passes"),
    [
        ("price<50", "price", lambda v: v < 50),
        (" price <= 50 ", "price", lambda v: v <= 50),
        ("price>49.99", "price", lambda v: v > 49.99),
        ("price==20|9.5", "price", lambda v: v in (20, 9.5)),
        ("price>=@price", "price", lambda v: v >= ASKED.fields["price"]),
        ("in_stock=true", "in_stock", lambda v: v),
        ("in_stock=No", "in_stock", lambda v: not v),
        ("in_stock=EVET", "in_stock", lambda v: v),
        ("in_stock=hayır", "in_stock", lambda v: not v),
        ("in_stock=0", "in_stock", lambda v: not v),
        ("price=9,5", "price", lambda v: v == 9.5),
        ("price<49,99 €", "price", lambda v: v < 49.99),
        ("price>1, price<1.249,90", "price", lambda v: True),
        ("added>28.02.2024", "added", lambda v: v > datetime.date(2024, 2, 28)),
        ("brand=ışık", "brand", lambda v: v == "IŞIK"),
        ('brand="a|b" | "@home"', "brand", lambda v: v in ("a|b", "@home")),
        ("brand=@brand", "brand", lambda v: v == ASKED.fields["brand"]),
        ("colours=Dark Blue", "colours", lambda v: "dark blue" in v),
        ("colours=@colours", "colours", lambda v: set(v) & set(ASKED.fields["colours"])),
        ("added=2024", "added", lambda v: v.year == 2024),
        ("added<=2023-03", "added", lambda v: v < datetime.date(2023, 4, 1)),
        ("added>2024-02-28", "added", lambda v: v > datetime.date(2024, 2, 28)),
    ],
)
def test_a_condition_passes_what_plain_python_passes(shop, condition, field, passes):
    wanted = {p.id for p in NEWER[1:] if field in p.fields and passes(p.fields[field])}
    assert wanted
    assert set(ids(shop.related(ASKED.id, where=condition, **EVERY))) == wanted
    if not {"<", ">"} & set(condition):  # A page without the field meets `!=`.
        opposite = condition.replace("==", "=").replace("=", "!=")
        others = {page.id for page in NEWER[1:]} - wanted
        assert set(ids(shop.related(ASKED.id, where=opposite, **EVERY))) == others


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "brand=Alder, price<9,5; in stock = evet;",
            ["brand=Alder", "price<9,5", "in stock = evet"],
        ),
        ("name=Salt and Pepper AND price<10", ["name=Salt and Pepper", "price<10"]),
        ("ad=Tuz ve Biber ve fiyat!=3", ["ad=Tuz ve Biber", "fiyat!=3"]),
        ("""a=x|"y, b=1",c=Hello, it's me!""", ['a=x|"y, b=1"', "c=Hello, it's me!"]),
    ],
)
def test_one_text_may_hold_several_conditions(text, parts):
    assert [each.text for each in parse_conditions((text,))] == parts


def test_date_is_the_pages_own_and_a_missing_own_value_equals_nothing(shop):
    found = shop.related(NEWER[17].id, where="date>@date", **EVERY)
    assert {page.date[:4] for page in found.related} == {"2018", "2019"}
    assert "filters" in shop.related(NEWER[9].id, where="brand=@brand").note


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"where": "price"}, "no condition"),
        ({"where": "price=>5"}, "no condition"),
        ({"where": "prise<5"}, "'prise'.*added, brand, colours, in_stock, price"),
        ({"where": "price=@prise"}, "'prise'"),
        ({"where": "price<cheap"}, "holds numbers"),
        ({"where": "price<1,249"}, "holds numbers"),
        ({"where": "price<nan"}, "holds numbers"),
        ({"where": "in_stock=maybe"}, "true or false"),
        ({"where": "added>2024-13"}, "holds dates"),
        ({"where": "brand<5"}, "holds text"),
        ({"scope": "3.0"}, "1.0, 2.0"),
        ({"section": "shoe"}, "coats.*shoes"),
        ({"prefer_recent": -1}, "at least 0"),
    ],
)
def test_a_mistyped_filter_is_an_error_that_says_what_there_is(shop, options, words):
    with pytest.raises(BadInput, match=words):
        shop.related(ASKED.id, **options)


@pytest.mark.parametrize("model", ["blend", "links", "trm"])
def test_a_list_stays_in_its_scope_unless_told_otherwise(shop, model):
    def scopes(*titles, **options):
        found = shop.related(*titles, model=model, k=40, keep_copies=True, **options)
        return {page.url.split("/")[3] for page in found.related}

    assert scopes(ASKED.id) == {"2.0"}
    assert scopes(ASKED.id, scope="1.0") == {"1.0"}
    assert scopes(ASKED.id, scope="any") == scopes(text=TEXTS[0]) == {"1.0", "2.0"}


def test_a_page_is_found_by_its_url_and_a_shared_title_by_the_scope(shop):
    assert shop.related(f"{ASKED.url}?utm_source=x").id == ASKED.id
    assert shop.related("Item 0", scope="2.0").id == ASKED.id
    assert shop.related("Item 0", scope="1.0").id == PAGES[0].id


@pytest.mark.parametrize("section", ["coats", "/2.0/coats/", "https://shop.example/2.0/Coats"])
def test_a_section_is_a_path_with_or_without_the_scopes_folder(shop, section):
    assert set(ids(shop.related(ASKED.id, section=section, **EVERY))) == {p.id for p in NEWER[1::2]}
    others = ids(shop.related(ASKED.id, exclude_section=[section, "gone"], **EVERY))
    assert set(others) == {p.id for p in NEWER[::2]} - {ASKED.id}


@pytest.mark.parametrize("model", ["blend", "trm"])
def test_a_filter_shortens_no_list_that_could_be_full_and_changes_no_score(shop, model):
    for page in NEWER[:6]:
        whole = shop.related(page.id, k=1000, model=model, keep_copies=True).related
        cheap = {one.id: one.score for one in whole if one.fields.get("price", 99) < 10}
        found = shop.related(page.id, k=4, model=model, keep_copies=True, where="price<10").related
        assert len(found) >= min(4, len(cheap)) > 0
        assert all(one.score == pytest.approx(cheap.get(one.id, one.score)) for one in found)


def test_recent_pages_rise_and_keep_between_half_and_all_of_their_scores(shop):
    options = {"k": 100, "model": "trm"}
    plain = {page.id: page.score for page in shop.related(ASKED.id, **options).related}
    found = shop.related(ASKED.id, prefer_recent=365.25, **options).related
    assert [page.score for page in found] == sorted((page.score for page in found), reverse=True)
    for page in found:
        age = 2019 - int(page.date[:4]) if page.date else float("inf")
        assert page.score == pytest.approx(plain[page.id] * (1 + 0.5**age) / 2, rel=0.01)


def test_answers_carry_what_their_pages_publish(shop):
    by_id = {page.id: page for page in PAGES}
    for shown in (*shop.related(ASKED.id).related, shop.page(ASKED.id)):
        for name in ("fields", "date", "image", "summary"):
            assert getattr(shown, name) == getattr(by_id[shown.id], name)


def test_every_change_shows_in_the_next_filtered_list(index_of):
    index = index_of(PAGES[40:], settings=Settings(encoder="none"))
    rng, prices = random.Random(0), {p.id: p.fields.get("price") for p in NEWER[1:]}
    for step in range(30):
        page, price = rng.choice(sorted(prices)), rng.choice([None, 5, 500])
        if step % 10 == 4:
            index.apply([Hide(page)])
            del prices[page]
        elif step % 10 == 7:
            index.apply([replace(ASKED, id=f"new {step}", fields={"price": 5})])
            prices[f"new {step}"] = 5
        else:
            index.apply([SetFields(page, {"price": price})])
            prices[page] = price
        cheap = {page for page, price in prices.items() if price and price < 50}
        assert set(ids(index.related(ASKED.id, where="price<50", **EVERY))) == cheap
    index.apply([Pin(ASKED.id, PAGES[41].id)])
    assert ids(index.related(ASKED.id))[0] == PAGES[41].id
    assert PAGES[41].id not in ids(index.related(ASKED.id, scope="2.0"))
