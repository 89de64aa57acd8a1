"""Gives pages of an open generation another text."""

import numpy as np

from seealso.building.describing import Description, describe
from seealso.ranking.generation import Lexicon, Texts
from seealso.ranking.site import Site
from seealso.sparse import rows
from seealso.sparse.in_place import assigned, mirrored
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.text.tokens import count_terms


def rewrite(
    site: Site, texts: Texts, pages: Array, tokens: Rows, lexicon: Lexicon
) -> tuple[Site, Texts]:
    """Change the pages' rows, and every inverted index of them."""
    words = count_terms(tokens)
    new = describe(tokens, words, pages, len(site.pages), lexicon)
    scaled = words.cells["value"] * np.repeat(new.trm_scales, rows.lengths(words))
    again = pages[site.postings.changed[pages]]
    texts = texts._replace(
        tokens=assigned(texts.tokens, pages, tokens),
        fresh_postings=mirrored(
            texts.fresh_postings,
            pages,
            rows.take(site.words, again),
            Rows(words.bounds, rows.cells_of(words.cells["id"], scaled)),
        ),
    )
    fresh = mirrored(site.postings.fresh, pages, rows.take(site.vectors, again), new.vectors)
    site.postings.changed[pages] = True
    site = with_mentions(site, pages, new.mentions)
    site = site._replace(postings=site.postings._replace(fresh=fresh))
    return with_own_rows(site, texts, pages, words, new), texts


def with_mentions(site: Site, pages: Array, mentions: Rows) -> Site:
    return site._replace(
        mentioned_by=mirrored(site.mentioned_by, pages, rows.take(site.mentions, pages), mentions),
        mentions=assigned(site.mentions, pages, mentions),
    )


def with_own_rows(site: Site, texts: Texts, pages: Array, words: Rows, new: Description) -> Site:
    """Change only what a page needs to ask with."""
    texts.trm_scales[pages], texts.concept_floors[pages] = new.trm_scales, new.concept_floors
    return site._replace(
        words=assigned(site.words, pages, words),
        vectors=assigned(site.vectors, pages, new.vectors),
        titles=assigned(site.titles, pages, new.titles),
    )
