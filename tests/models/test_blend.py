"""The default model: its stored lists, its reasons, and what its scores mean."""

import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from seealso.changes import DeletePage, Hide, NeverRecommend
from seealso.index import engine_of
from seealso.models.blend.features import pairs_in
from seealso.models.blend.scoring import relatedness
from seealso.models.blend.stored_lists import StoredLists
from support.invented_sites import WORDS, ids, page, scores, topic_site, unrelated_pages


@pytest.mark.parametrize("seed", range(3))
def test_a_stored_answer_equals_a_computed_one_under_random_edits(index_of, seed):
    rng, pages = random.Random(seed), topic_site(pages=300, topics=20, links=1, seed=seed)
    index, stored = index_of(pages), 0
    for step, victim in enumerate(rng.sample(pages, 8)):
        other = rng.choice(pages)
        new = replace(other, title=WORDS[2000 + step], id=WORDS[2000 + step])
        changes = [new, replace(victim, entries=other.entries), DeletePage(victim.id)]
        index.apply([rng.choice([*changes, Hide(victim.id), NeverRecommend(victim.id)])])
        with engine_of(index).reading() as reader:
            lists = reader.generation[StoredLists]
            for number in np.flatnonzero(reader.table.shown)[step % 2 :: 2]:
                query = reader.generation.query(number)
                found, logits = lists.ranked(query)
                computed = relatedness(reader.generation, pairs_in(query, found[None]))
                assert logits.tolist() == computed.tolist()
                stored += not reader.table.changed[[number, *found]].any()
    assert stored > 200


def test_a_change_shows_in_the_very_next_list(index_of):
    pages = topic_site(pages=120, topics=8, links=0)
    index, asked = index_of(pages), pages[5]
    index.apply([page("twin", asked.entries[0].text)])
    assert ids(index.related(asked.id))[0] == "twin"
    index.apply([page("twin", "tax form")])
    assert "twin" not in ids(index.related(asked.id))


def test_the_stored_list_is_nearly_that_of_ranking_every_page(topics):
    overlaps = []
    for title in WORDS[:360:12]:
        quick, exact = (scores(topics.related(title, k=5, exact=e)) for e in (False, True))
        assert all(exact[key] == quick[key] for key in quick.keys() & exact.keys())
        overlaps.append(len(quick.keys() & exact.keys()) / len(exact))
    assert np.mean(overlaps) > 0.95


def test_a_stored_list_loads_no_compiler_and_no_search_library(topics):
    program = (
        "import sys, seealso; found = seealso.Index(sys.argv[1]).related(sys.argv[2]).related; "
        "print(len(found), [name for name in ('numba', 'faiss', 'scipy') if name in sys.modules])"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, topics.folder, WORDS[0]])
    assert printed.strip() == b"10 []"


def test_two_new_pages_that_share_their_only_word_list_each_other_alone(index_of):
    index = index_of(topic_site(pages=200, topics=10))
    index.apply([page("Vell one", "drimsock"), page("Other ponk", f"drimsock [[{WORDS[0]}]]")])
    assert ids(index.related("Vell one")) == ["Other ponk"]


def test_pages_from_one_template_are_siblings_and_no_copies(index_of):
    text = "The {0} function returns the {0} of an angle in radians, or an error. Call {0} so."
    family = [page(name, text.format(name)) for name in ("sine", "cosine", "tangent")]
    index = index_of([*family, *unrelated_pages(40)])
    assert sorted(ids(index.related("sine"))) == ["cosine", "tangent"]


def test_a_folder_counts_as_a_category_does_but_a_date_does_not(index_of):
    def site(*urls):
        titles = ["Lutra", "Chart", "Sett"]
        texts = ["otter river holt", "otter river map", "otter river den"]
        own = [page(titles[n], text, url=urls[n]) for n, text in enumerate(texts)]
        found = scores(index_of([*own, *unrelated_pages(40)]).related("Lutra"))
        return found["Sett"] - found["Chart"]

    without_folders = site("/a/", "/b/", "/c/")
    assert site("/animals/a/", "/places/b/", "/animals/c/") > without_folders + 0.05
    assert site("/2024/05/a/", "/2023/01/b/", "/2024/05/c/") == without_folders


def test_every_answer_has_reasons_and_asking_for_them_changes_no_score(topics):
    for title in WORDS[:360:30]:
        listed = topics.related(title, reasons=True)
        assert scores(listed) == scores(topics.related(title))
        assert all(other.reasons for other in listed.related)
