"""Gives numbers to the pages, terms and categories that came after the build."""

import numpy as np

from seealso.ranking.generation import Generation
from seealso.sparse.in_place import grown, with_rows
from seealso.sparse.kernels import Array
from seealso.storage.reads.corpus import stop_marks
from seealso.storage.snapshot import Snapshot
from seealso.vectors import tfidf


def add_pages(generation: Generation, keys: Array) -> None:
    """They start empty, and not shown."""
    if not len(keys):
        return
    site, texts, roster = generation.site, generation.texts, generation.roster
    first = len(site.pages)
    count = first + len(keys)
    generation.site = site._replace(
        pages=grown(site.pages, count),
        shown=grown(site.shown, count),
        words=with_rows(site.words, count),
        vectors=with_rows(site.vectors, count),
        postings=site.postings._replace(changed=grown(site.postings.changed, count)),
        titles=with_rows(site.titles, count),
        categories=with_rows(site.categories, count),
        links=with_rows(site.links, count),
        mentions=with_rows(site.mentions, count),
        mentioned_by=with_rows(site.mentioned_by, count),
        exposure=grown(site.exposure, count),
    )
    generation.texts = texts._replace(
        tokens=with_rows(texts.tokens, count),
        trm_scales=grown(texts.trm_scales, count),
        concept_floors=grown(texts.concept_floors, count),
    )
    generation.roster = roster = roster._replace(
        keys=grown(roster.keys, count),
        numbers=grown(roster.numbers, int(keys.max()) + 1),
        recommendable=grown(roster.recommendable, count),
        targets=grown(roster.targets, count),
    )
    roster.keys[first:] = keys
    roster.numbers[keys] = np.arange(first, count) + 1


def add_terms(generation: Generation, snapshot: Snapshot, term_ids: Array) -> None:
    """Number those of the store's terms that no page had, and weigh them as seen once."""
    ids = np.unique(term_ids[term_ids >= 0])
    ids = ids[generation.term_numbers(ids) < 0]
    if not len(ids):
        return
    site, texts, lexicon = generation.site, generation.texts, generation.lexicon
    first = len(lexicon.vocabulary.idf)
    count = first + len(ids)
    numbers = grown(lexicon.numbers, int(ids.max()) + 1)
    numbers[len(lexicon.numbers) :] = -1
    numbers[ids] = np.arange(first, count)

    counted = ~stop_marks(snapshot, ids)
    idf, name_idf, trm_idf = (grown(weights, count) for weights in lexicon.vocabulary)
    once, pages = np.ones(len(ids)), max(generation.built_pages, 2)
    idf[first:] = name_idf[first:] = tfidf.blend_idf(once, pages) * counted
    if first < snapshot.settings.terms:
        trm_idf[first:] = tfidf.smoothed_idf(once, pages) * counted

    generation.lexicon = lexicon._replace(
        numbers=numbers, vocabulary=tfidf.Vocabulary(idf, name_idf, trm_idf)
    )
    generation.site = site._replace(
        postings=site.postings._replace(
            built=with_rows(site.postings.built, count), fresh=with_rows(site.postings.fresh, count)
        )
    )
    generation.texts = texts._replace(
        postings=with_rows(texts.postings, count),
        fresh_postings=with_rows(texts.fresh_postings, count),
    )


def add_categories(generation: Generation, hashes: set[int]) -> dict[int, int]:
    """Return the number of each of these categories."""
    known = generation.roster.categories
    new = np.setdiff1d(np.array(list(hashes), np.int64), known)
    every = grown(known, len(known) + len(new))
    every[len(known) :] = new
    generation.roster = generation.roster._replace(categories=every)
    members = with_rows(generation.site.members, len(every))
    generation.site = generation.site._replace(members=members)
    numbers = np.flatnonzero(np.isin(every, list(hashes)))
    return dict(zip(every[numbers].tolist(), numbers.tolist(), strict=True))
