"""The ranker learns what a site's own links follow."""

import random

import numpy as np

from seealso import Entry, Link, Page
from support.invented_sites import WORDS, ids, page, topic_site


def test_a_site_with_few_links_keeps_the_shipped_weights(index_of):
    index = index_of(topic_site(pages=60, topics=4, links=1))
    index.related(WORDS[0], model="links")
    assert index.status().ranker == "default"


def test_the_ranker_learns_that_links_follow_categories_and_not_text(index_of):
    """Texts follow one grouping and links another, which only the categories give away."""
    rng, pages = random.Random(0), []
    for number, misleading in enumerate(topic_site(pages=400, topics=13, links=0)):
        group = WORDS[number // 8 * 8 :][:8]
        links = tuple(map(Link, rng.sample(group, 2)))
        entry = Entry(misleading.entries[0].text, links=links)
        pages.append(Page(misleading.title, (entry,), categories=(group[0],)))
    index = index_of(pages)
    assert index.status().ranker == "default"
    index.related(WORDS[0], model="links")
    assert index.status().ranker == "site"

    index.apply([page("newcomer", pages[100].entries[0].text, categories=(WORDS[0],))])
    assert set(ids(index.related("newcomer", k=4, model="links"))) <= set(WORDS[:8])
    in_group = [
        WORDS.index(listed.related[0].id) // 8 == WORDS.index(listed.id) // 8
        for listed in index.export(k=1, model="links", exclude_linked="both")
        if listed.related and "newcomer" not in (listed.id, listed.related[0].id)
    ]
    assert len(in_group) > 380
    assert np.mean(in_group) > 0.9


def test_no_page_stands_in_every_list_and_orphans_are_reached(topics):
    lists = [ids(listed) for listed in topics.export(model="links", exclude_linked="both")]
    shown = [found for listed in lists for found in listed]
    assert max(map(shown.count, set(shown))) <= 0.08 * len(lists)
    assert np.mean([orphan.id in shown for orphan in topics.orphans(k=360)]) >= 0.95
