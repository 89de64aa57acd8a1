import pytest

from seealso import Index
from seealso.indexing import build_index
from seealso.pages import Entry, Page

TITLES = [
    "otter",
    "otters",
    "Ötter hound",
    "sea otter",
    "potter",
    "Dennis Ritchie",
    "TCP/IP",
    "C",
    "C++",
    "Visual C++",
    "recep tayyip erdoğan",
    "a*b [x]",
    "東京タワー",
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    pages = [Page(title, (Entry("text"),)) for title in TITLES + [f"part {n}" for n in range(700)]]
    pages.append(Page("Holt", (Entry("text"),), aliases=("Den of otters", "Holt (den)")))
    pages.append(Page("otter secret", (Entry("text"),), hidden=True))
    build_index(pages, folder := tmp_path_factory.mktemp("search") / "index", language="en")
    with Index(folder) as opened:
        yield opened


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("OTT", ["otter", "otters", "Ötter hound", "sea otter", "Holt"]),
        ("ött", ["Ötter hound", "otter", "otters", "sea otter", "Holt"]),
        ("otter ", ["Ötter hound", "otter", "sea otter"]),
        ("Ritchie", ["Dennis Ritchie"]),
        ("ritchie, den", ["Dennis Ritchie"]),
        ("erdogan", ["recep tayyip erdoğan"]),
        ("tcp ip", ["TCP/IP"]),
        ("c++", ["C++", "Visual C++"]),
        ("[x]", ["a*b [x]"]),
        ("タワー", ["東京タワー"]),
        *((nothing, []) for nothing in ("%", "*", "?", "/", "secret", "\0")),
    ],
)
def test_titles_are_found_by_any_of_their_words(index, typed, found):
    assert [page.title for page in index.search(typed)] == found


def test_a_match_through_an_alias_says_so(index):
    assert [(page.title, page.alias) for page in index.search("den of")] == [
        ("Holt", "Den of otters")
    ]
    assert [(page.title, page.alias) for page in index.search("holt")] == [("Holt", "")]


def test_paging_gives_every_title_once(index):
    paged = [page for offset in range(0, 720, 90) for page in index.search("part", 90, offset)]
    assert paged == index.search("part", 1000) and len(set(paged)) == 700
