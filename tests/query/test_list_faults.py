"""Faults that lists of related pages are known for, each in a few forms."""

import json
import math
import os
import subprocess
import sys
import unicodedata

import pytest

from seealso import Page, UnknownTitle
from seealso.queries import MODELS
from support.invented_sites import WORDS, ids, page, unrelated_pages

SHORT = ["otter river", "otter den", "tax form"]
SHORT_SITES = {
    "titles only": [Page(words) for words in SHORT],
    "titles and texts": [page(words, words) for words in SHORT],
    "letters as titles": [page(title, words) for title, words in zip("abc", SHORT, strict=True)],
    "numbered titles": [page(f"page {n}", words) for n, words in enumerate(SHORT)],
    "with stop words": [
        page("Lutra", "The otter is in the river."),
        page("Holt", "The otter is in the den."),
        page("Revenue", "The tax is in the form."),
    ],
    "among others": [page(words, words) for words in SHORT] + unrelated_pages(40),
}


@pytest.mark.parametrize("site", SHORT_SITES)
def test_a_list_is_not_padded_with_unrelated_pages(index_of, site):
    river, den, _ = (short.id for short in SHORT_SITES[site][:3])
    index = index_of(SHORT_SITES[site])
    assert ids(index.related(river)) == [den]
    assert ids(index.related(den)) == [river]


@pytest.mark.parametrize("model", ["trm", "con"])
def test_the_text_models_work_on_three_short_pages(index_of, model):
    index = index_of(SHORT_SITES["titles and texts"])
    assert ids(index.related("otter river", model=model)) == ["otter den"]
    assert ids(index.related("tax form", model=model)) == []


def test_two_pages_that_share_a_word_list_each_other(index_of):
    index = index_of([page("lutra", "otter river"), page("holt", "otter den")])
    assert ids(index.related("lutra")) == ["holt"]


WORDLESS = [
    page("?", ""),
    page("the of and", "the of and"),
    page("of the", "and the"),
    page("!!!", "!!!"),
    page("🙂", "🙂"),
    Page("…"),
]


@pytest.mark.parametrize("others", [0, 3, 40])
def test_pages_without_words_have_empty_lists_that_say_why(index_of, others):
    index = index_of(WORDLESS + unrelated_pages(others))
    wordless = {empty.id for empty in WORDLESS}
    for model in MODELS:
        for listed in index.export(model=model, reasons=True):
            assert all(math.isfinite(related.score) for related in listed.related)
            if model == "rnd":
                continue
            assert wordless.isdisjoint(ids(listed))
            if listed.id in wordless:
                assert listed.related == ()
                assert ("links" if model in ("bck", "ref") else "no words") in listed.note
        pairs = [(a, b) for a in wordless for b in wordless]
        assert all(map(math.isfinite, index.similarity(pairs, model)))
    for text in ("", "the of and", "!!!", "🙂"):
        assert "no words" in index.related(text=text).note


@pytest.mark.parametrize("asked", ["oter river", "otter rivr", "Otter rivre", "otter"])
def test_an_unknown_title_is_an_error_that_offers_close_ones(index_of, asked):
    with pytest.raises(UnknownTitle, match="otter river") as raised:
        index_of(SHORT_SITES["titles only"]).related(asked)
    assert "tax form" not in raised.value.close_titles


def test_every_call_refuses_an_unknown_title(topics):
    known = WORDS[0]
    for call in (
        lambda: topics.related(known, "no such page"),
        lambda: topics.related(known, unlike=["no such page"]),
        lambda: topics.similarity([(known, "no such page")]),
        lambda: topics.back_links("no such page"),
        lambda: topics.page("no such page"),
        lambda: topics.suggest_links_to("no such page"),
        lambda: topics.suggest_links_from("no such page"),
    ):
        with pytest.raises(UnknownTitle, match="no such page"):
            call()


BUILD_AND_EXPORT = """
import dataclasses, json, sys
from seealso import Index, build_index
from seealso.queries import MODELS

build_index([sys.argv[1]], sys.argv[2], language="en")
with Index(sys.argv[2]) as index:
    lists = [list(index.export(model=model, reasons=True)) for model in MODELS]
print(json.dumps(lists, default=dataclasses.asdict))
"""


def test_ties_fall_alike_in_any_order_and_under_any_hash_seed(tmp_path):
    rows = [
        {
            "title": f"page {n}",
            "text": f"{WORDS[n % 5]} {WORDS[5 + n % 2]} stone [[page {n % 7}]] [[page {n % 3}]]",
            "categories": [f"group {n % 4}", f"band {n % 3}"],
        }
        for n in range(50)
    ]
    runs = []
    for seed, ordered in enumerate([rows, rows[1::2] + rows[::2][::-1]], 1):
        source = tmp_path / f"{seed}.jsonl"
        source.write_text("".join(json.dumps(row) + "\n" for row in ordered))
        command = [sys.executable, "-c", BUILD_AND_EXPORT, source, tmp_path / str(seed)]
        environment = os.environ | {"PYTHONHASHSEED": str(seed)}
        runs.append(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE))
    first, second = (json.loads(run.communicate()[0]) for run in runs)
    assert first == second
    assert all(listed["related"] for listed in first[0])


@pytest.mark.parametrize("as_titles", [True, False])
def test_awkward_ids_stay_apart_everywhere(index_of, as_titles):
    names = ["ışık", "C++", "C", "a/b c", "007", "7"]
    before = dict(zip(names, names[-1:] + names, strict=False))
    index = index_of(
        page(
            name if as_titles else f"Lamp {WORDS[n]}",
            f"{WORDS[10 + n]} {WORDS[20 + n]} [[{before[name]}|see]]",
            id=name,
        )
        for n, name in enumerate(names)
    )
    assert [listed.id for listed in index.export()] == sorted(names)
    for later, earlier in before.items():
        assert index.page(later).id == index.related(later).id == later
        assert ids(index.back_links(earlier)) == [later]
        assert later in ids(index.related(earlier, min_score=0.05))
        assert later not in ids(index.related(earlier, min_score=0.05, exclude=[later]))
    assert index.similarity([("007", "7")], "trm")[0] < 1


def crowded_site():
    near = [
        page(
            f"near {WORDS[1400 + n]}",
            f"otter river holt fish {WORDS[600 + n]}",
            categories=("near",),
        )
        for n in range(500)
    ]
    weak = [
        page(
            f"weak {WORDS[1200 + n]}",
            "otter heron " + " ".join(WORDS[1300 + 6 * n :][:6]),
            categories=("weak",),
        )
        for n in range(5)
    ]
    return page("asked", "otter river holt fish heron"), near, weak


@pytest.mark.parametrize("others", [0, 300])
def test_a_filter_does_not_shorten_a_list_that_could_be_full(index_of, others):
    asked, near, weak = crowded_site()
    index = index_of([asked, *near, *weak, *unrelated_pages(others)])
    for filters in (
        {"categories": ["weak"]},
        {"exclude_categories": ["near"]},
        {"exclude": [each.id for each in near]},
    ):
        found = ids(index.related("asked", k=5, **filters))
        assert sorted(found) == sorted(each.id for each in weak), list(filters)


def test_leaving_out_many_linked_pages_does_not_shorten_a_list(index_of):
    _, near, weak = crowded_site()
    links = " ".join(f"[[{each.id}|fish]]" for each in near[:290])
    index = index_of(
        [
            page("asked", f"otter river holt heron {links}"),
            *near[:290],
            *weak,
            *unrelated_pages(100),
        ]
    )
    for filters in ({"exclude_linked": "out"}, {"max_in_links": 0}):
        found = ids(index.related("asked", k=5, **filters))
        assert sorted(found) == sorted(each.id for each in weak), filters


def test_turkish_letters_in_titles_and_terms(index_of):
    decomposed = unicodedata.normalize("NFD", "İstanbul")
    index = index_of(
        [
            page("ışık", "lamba ve mum"),
            page("istanbul", "boğaz ve vapur"),
            page("internet", "modem ve kablo"),
            page("öğrenci", "okul ve sınav"),
            page("kır", "çayır ve çiçek"),
            page("kir", "leke ve sabun"),
            page("başkent", "Ankara"),
            page("anıtkabir", "Ankara'da"),
            page("ayaz", "Ankara’nın"),
            page("fener", "IŞIK"),
            page("trafik", decomposed),
            page("tarayıcı", "INTERNET"),
        ],
        language="tr",
    )
    for asked, found in {
        "IŞIK": "ışık",
        "İstanbul": "istanbul",
        decomposed: "istanbul",
        "INTERNET": "internet",
        "ogrenci": "öğrenci",
        "kır": "kır",
        "KIR": "kır",
        "kir": "kir",
        "KİR": "kir",
    }.items():
        assert index.related(asked).id == found
    assert [title.id for title in index.search("ogr")] == ["öğrenci"]
    assert sorted(ids(index.related("başkent"))) == ["anıtkabir", "ayaz"]
    for asked, found in {"fener": "ışık", "trafik": "istanbul", "tarayıcı": "internet"}.items():
        assert ids(index.related(asked)) == [found]
    assert ids(index.related(text="ogrenci")) == ["öğrenci"]

    by_title = (
        "import sys, seealso; "
        "print(len(seealso.Index(sys.argv[1]).related('BAŞKENT', reasons=True).related), "
        "any(name.startswith('zemberek') for name in sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", by_title, index.folder], text=True)
    assert printed.split() == ["2", "False"], "a query by title must not load Zemberek"


def test_english_capitals_and_apostrophes(index_of):
    index = index_of(
        [
            page("internet", "packets and routers"),
            page("browser", "INTERNET"),
            page("publisher", "O'Reilly"),
            page("manuals", "O’Reilly's"),
            page("surname", "O'Brien"),
        ]
    )
    assert index.related("INTERNET").id == "internet"
    assert ids(index.related("browser")) == ["internet"]
    assert ids(index.related("publisher")) == ["manuals"]
