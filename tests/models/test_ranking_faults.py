"""Faults that rankings of related pages are known for, each in a few forms."""

import random
from dataclasses import replace

import pytest

from seealso import Entry, Link, Page
from seealso.changes import JudgeLink
from seealso.index import engine_of
from seealso.models.digests import digests
from support.invented_sites import WORDS, ids, page, unrelated_pages


def fifty_pages(group_size, shared, own):
    """Groups whose pages share some words and have some of their own."""
    return [
        page(
            WORDS[n],
            " ".join(
                WORDS[100 + n // group_size * shared :][:shared] + WORDS[800 + n * own :][:own]
            ),
        )
        for n in range(50)
    ]


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("group_size", "shared", "own", "with_titles"),
    [(2, 6, 6, False), (2, 3, 12, False), (5, 4, 8, True), (10, 10, 20, False), (2, 2, 2, True)],
)
def test_a_page_that_holds_all_others_is_first_for_none(
    index_of, group_size, shared, own, with_titles, shuffled
):
    pages = fifty_pages(group_size, shared, own)
    words = " ".join(f"{p.title * with_titles} {p.entries[0].text}" for p in pages).split()
    if shuffled:
        random.Random(0).shuffle(words)
    index = index_of([*pages, page("everything", " ".join(words))])
    firsts = [ids(index.related(each.id))[0] for each in pages]
    assert firsts.count("everything") == 0


@pytest.mark.parametrize(("own_words", "is_digest"), [(10, True), (600, False)])
def test_a_long_page_that_quotes_others_is_no_digest(index_of, own_words, is_digest):
    pages = fifty_pages(2, 3, 12)
    quoted = " ".join(each.entries[0].text for each in pages[::4])
    index = index_of([*pages, page("long", " ".join([quoted, *WORDS[1_600:][:own_words]]))])
    with engine_of(index).reading() as reader:
        assert [each.id for each in reader.titles(digests(reader.generation))] == [
            "long"
        ] * is_digest


@pytest.mark.parametrize("titles", ["words", "numbered"])
@pytest.mark.parametrize("own_words", [0, 3, 25])
def test_a_template_relates_nothing(index_of, own_words, titles):
    footer = " ".join(WORDS[100:200])
    names = WORDS[:20] if titles == "words" else [f"Article {n}" for n in range(20)]
    kilns = names[3], names[11]
    index = index_of(
        page(
            name,
            f"Overview\n{' '.join(WORDS[300 + n * own_words :][:own_words])} "
            f"{'kiln' * (name in kilns)}\nHistory\nFurther reading\n{footer}",
        )
        for n, name in enumerate(names)
    )
    for asked, other in (kilns, kilns[::-1]):
        first, *rest = index.related(asked).related
        assert first.id == other
        assert max((related.score for related in rest), default=0) < 0.6 * first.score


OTTER = (
    "The otter hunts trout and eels in the river at night, and sleeps by day in a holt under the "
    "roots of a willow, where the female raises her cubs."
)
COPIES = {
    "same text": [OTTER] * 3,
    "a word added": [OTTER, f"{OTTER} Updated.", f"{OTTER} Draft."],
    "a word changed": [OTTER, OTTER.replace("willow", "poplar"), OTTER.replace("eels", "crabs")],
    "numbered": [f"{OTTER} Version {n}." for n in (1, 2, 3)],
    "short": ["otter river holt trout willow"] * 3,
}


@pytest.mark.parametrize("others", [2, 40])
@pytest.mark.parametrize("kind", COPIES)
def test_near_copies_take_one_slot(index_of, kind, others):
    names = ["Lutra", "Lutra (copy)", "Printable view"]
    index = index_of(
        [
            page("Wildlife", "By the river you may see an otter chase a trout, or a heron."),
            page("Heron", "The heron stands in the river and waits for frogs."),
            *map(page, names, COPIES[kind]),
            *unrelated_pages(others),
        ]
    )
    found = ids(index.related("Wildlife"))
    assert len(set(found) & set(names)) == 1
    assert "Heron" in found
    assert set(names) <= set(ids(index.related("Wildlife", keep_copies=True)))


@pytest.mark.parametrize(
    "entry",
    [
        Entry("The otter sleeps by the river in a [[couch]]."),
        Entry("The otter sleeps by the river in its [[Couch|home]]."),
        Entry("The otter sleeps by the river.", links=(Link("couch"),)),
    ],
)
def test_a_page_linked_through_a_redirect_is_left_out_too(index_of, entry):
    index = index_of(
        [
            Page("otter", (entry,)),
            page("holt", "Where an otter sleeps, by the river.", aliases=("couch",)),
            page("mink", "It lives by the river, like the [[otter]]."),
            page("trout", "A river fish that the otter eats."),
            page("tax form", "It lists income."),
        ]
    )
    assert sorted(ids(index.related("otter"))) == ["holt", "mink", "trout"]
    assert sorted(ids(index.related("otter", exclude_linked="out"))) == ["mink", "trout"]
    assert ids(index.related("otter", exclude_linked="both")) == ["trout"]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (page("one", "otter river holt"), page("two", "otter holt map"), {"otter", "holt"}),
        (Page("otter river holt"), Page("otter holt map"), {"otter", "holt"}),
        (page("one", "Otters, rivers, holts"), page("two", "otter holt map"), {"Otters", "holts"}),
        (page("one", "studies of ponies"), page("two", "a pony study"), {"studies", "ponies"}),
    ],
)
@pytest.mark.parametrize("others", [0, 1, 30])
def test_a_reason_names_the_shared_words_as_written(index_of, first, second, words, others):
    index = index_of([first, second, *unrelated_pages(others)])
    (related,) = index.related(first.id, reasons=True).related
    (reason,) = [reason for reason in related.reasons if reason.kind == "shared_words"]
    assert set(reason.items) == words
    assert all(word in reason.text for word in words)


@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize("words", ["holt", "Holts"])
@pytest.mark.parametrize("ending", ["linked", "rejected"])
def test_a_mention_of_an_orphan_becomes_a_suggestion(index_of, others, words, ending):
    sentence = f"By day it hides in {words} under the bank."
    otter = page("otter", f"It swims well. {sentence} It eats fish.")
    pages = [otter, page("holt", "A burrow among roots."), *unrelated_pages(others)]
    random.Random(others).shuffle(pages)
    index = index_of(pages)

    assert "holt" in [title.id for title in index.orphans()]
    (suggestion,) = index.suggest_links_to("holt")
    assert (suggestion.source.id, suggestion.target.id) == ("otter", "holt")
    assert (suggestion.sentence, suggestion.words) == (sentence, words)
    assert [each.target.id for each in index.suggest_links_from("otter")] == ["holt"]

    linked = Entry(otter.entries[0].text.replace(words, f"[[holt|{words}]]"))
    rejected = JudgeLink("otter", "holt", "rejected")
    index.apply([replace(otter, entries=(linked,)) if ending == "linked" else rejected])
    for _ in ("live", "rebuilt"):
        assert index.suggest_links_to("holt") == index.suggest_links_from("otter") == []
        index.rebuild()


@pytest.mark.parametrize("how", ["built", "added", "edited"])
@pytest.mark.parametrize("count", [20, 100])
def test_a_crowd_of_copies_takes_one_slot(index_of, count, how):
    text = " ".join(WORDS[100:180])
    copies = [
        page(f"{WORDS[n // 12]} notice {n}", text, aliases=(f"notice-{n}",)) for n in range(count)
    ]
    others = [page("Asker", " ".join(WORDS[100:140] + WORDS[200:230])), *unrelated_pages(400)]
    index = index_of(others if how == "added" else others + copies)
    if how == "added":
        index.apply(copies)
    if how == "edited":
        index.apply([page(one.title, f"{text} Updated.") for one in copies[::3]])
    assert sum("notice" in name for name in ids(index.related("Asker"))) == 1


def test_siblings_whose_shared_examples_name_them_all_are_no_copies(index_of):
    names, shared = ["add", "sub", "mul"], " ".join(WORDS[100:160])
    examples = " ".join(f"frame.{name}(1)" for name in names)
    siblings = [
        page(f"Frame.{name}", f"The operator {name}. {shared} {examples}") for name in names
    ]
    index = index_of([*siblings, page("Frame", shared[:200]), *unrelated_pages(30)])
    assert sorted(ids(index.related("Frame"))) == sorted(one.id for one in siblings)


@pytest.mark.parametrize("title", ["Month {n}", "Month {n}: {word}", "Our van, part {n} of 30"])
def test_a_series_lists_the_next_part_and_the_last(index_of, title):
    draw, titles = random.Random(0), {n: title.format(n=n, word=WORDS[n]) for n in range(1, 31)}
    parts = [page(name, " ".join(draw.sample(WORDS[100:160], 30))) for name in titles.values()]
    index = index_of([*parts, *unrelated_pages(60)])
    for n in (7, 16, 24):
        assert set(ids(index.related(titles[n]))[:2]) == {titles[n - 1], titles[n + 1]}


def test_one_passing_word_does_not_make_a_text_related(index_of):
    index = index_of([page("Hats in winter", "Shall we give out hats?"), *fifty_pages(5, 4, 8)])
    (alone,) = index.related(text="winter hats").related
    found = index.related(text="My diesel car will not start in winter, is the battery dead?")
    assert all(each.score < 0.4 < alone.score for each in found.related)


@pytest.mark.parametrize(("text", "found"), [("wirele", True), ("wirele?", False), ("wir", False)])
def test_an_unfinished_last_word_is_completed(index_of, text, found):
    index = index_of([page("No wireless", "The wireless card is off."), *unrelated_pages(30)])
    assert ids(index.related(text=f"my {text}")) == ["No wireless"] * found
