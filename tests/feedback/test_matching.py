import pytest

from seealso import Index
from seealso.errors import BadInput
from seealso.indexing import build_index
from seealso.pages import Entry, Link, Page
from seealso.ratings import Item, Rating, Ratings


def page(title, year=None, kind="film", lead=None, **fields):
    text = lead or f"It is a {year or ''} {kind}."
    return Page(title, (Entry(text),), categories=(f"Good {kind}s",), **fields)


PAGES = [
    page("Ember", kind="fuel"),
    page("Ember (1972 film)", 1972),
    page("Ember (1995 film)", 1995),
    page("The Long Tide", 1990),
    page("Long Tide", 1990, "novel"),
    page("Les Voisins", 1993),
    page("7 Bridges & a Kite", 2001),
    page("Café Noir", 1984),
    page("Nightjar II: The Return", 1988),
    page("Nightjar", 1986),
    page("Harbour Lights", 1960, aliases=("Hafenlichter",)),
    page("The Glass Hill", lead="The Glass Hill (Italian: La collina di vetro) is a 1975 film."),
    page("1999: Last Orbit", lead="1999: Last Orbit is a 1968 film."),
    page("Winter Marshals", 1998),
    Page(
        "Quarry",
        (Entry("Quarry may refer to:", links=(Link("Granite"), Link("The Hunted Man"))),),
        disambiguation=True,
    ),
    page("Granite", kind="rock"),
    page("The Hunted Man", 1955),
]


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matching") / "index"
    build_index(PAGES, folder, language="en")
    with Index(folder) as index:
        yield Ratings(index)


@pytest.mark.parametrize(
    ("title", "expected", "status"),
    [
        ("Ember (1995)", "Ember (1995 film)", "matched"),
        ("EMBER (1973)", "Ember (1972 film)", "matched"),
        ("Ember", "Ember (1972 film)", "doubtful"),
        ("Long Tide, The (1990)", "The Long Tide", "matched"),
        ("Long Tide (1990)", "The Long Tide", "matched"),
        ("Neighbours, The (Voisins, Les) (1993)", "Les Voisins", "matched"),
        ("Seven Bridges and a Kite (2001)", "7 Bridges & a Kite", "matched"),
        ("Dark Coffee (a.k.a. Cafe Noir) (1984)", "Café Noir", "matched"),
        ("Nightjar 2 (1988)", "Nightjar II: The Return", "doubtful"),
        ("Nightjar 3 (1987)", None, "unmatched"),
        ("Nightjar (2020)", None, "unmatched"),
        ("Nightjar (1983)", "Nightjar", "doubtful"),
        ("Hafenlichter (1960)", "Harbour Lights", "matched"),
        ("Collina di vetro, La (1975)", "The Glass Hill", "doubtful"),
        ("1999: Last Orbit (1968)", "1999: Last Orbit", "matched"),
        ("Winter Marshalls (1998)", "Winter Marshals", "doubtful"),
        ("Winter Marshals 2 (1999)", None, "unmatched"),
        ("Quarry (1955)", "The Hunted Man", "matched"),
        ("(1995)", None, "unmatched"),
        ("!!!", None, "unmatched"),
        ("(" * 999, None, "unmatched"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_titles(matcher, title, expected, status):
    (match,) = matcher.match([Item(1, title)])
    assert (match.page, match.status) == (expected, status)
    assert bool(match.note) == (status != "matched")


def test_the_kind_is_a_setting(matcher):
    assert matcher.match([Item(1, "Long Tide, The", 1990)], kind="novel")[0].page == "Long Tide"


def test_a_catalogue_of_books_finds_novels_whatever_the_year_of_its_editions(index_of):
    books = [page(f"Book {letter}", 1900, "novel") for letter in "abcdefghjklm"]
    ratings = index_of([*books, page("Emma (novel)", 1815, "novel"), page("Emma (film)", 1920)])
    titles = [*(book.title for book in books), "Emma"]
    found = ratings.match([Item(n, title, 2003) for n, title in enumerate(titles)])
    assert [match.page for match in found] == [*titles[:-1], "Emma (novel)"]


def test_corrections_outlive_fits_and_bad_ones_change_nothing(listed, tmp_path):
    def pages():
        return {match.item: match.page for match in listed.match()}

    file = tmp_path / "fixes.tsv"
    file.write_text("item\tpage\n100\tcrime 7\n101\t\n")
    listed.match(corrections=file)
    listed.fit(
        [Rating("a", 100, 3)],
        items=[Item(100, "Space 0"), Item(101, "Space 1")],
        replace=True,
        allow_deletes=True,
    )
    assert pages() == {"100": "Crime 7", "101": None}
    for row, message in (
        ("100\tCrim 7", "line 3: no page"),
        ("555\tCrime 7", "line 3: there is no item"),
    ):
        file.write_text(f"item\tpage\n101\tSpace 1\n{row}\n")
        with pytest.raises(BadInput, match=message):
            listed.fit(corrections=file)
    assert pages() == {"100": "Crime 7", "101": None}


def test_a_later_fit_does_not_match_what_the_years_ruled_out(index_of):
    titles = [f"Film {first}{second}" for first in "abcdef" for second in "ghjklm"]
    ratings = index_of([page(title, 1990) for title in titles])
    items = [Item(n, title, 1990 if n % 3 else 1950) for n, title in enumerate(titles)]
    assert ratings.fit([Rating("ada", 1, 3)], items=items).items_with_page == 24
    assert ratings.fit().items_with_page == 24
