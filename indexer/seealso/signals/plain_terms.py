"""The paper's TF-IDF: raw counts times a smoothed idf, without the commonest and rarest terms."""

import numpy as np

from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.partitions import pieces_of
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.search.postings import Postings, new_postings, reposted
from seealso.sparse import rows, tables
from seealso.sparse.dense import dots
from seealso.sparse.in_place import grown
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows

_TERMS_POSTED, _LARGE_SITE_TERMS_POSTED = 128, 32


class PlainTerms(Part):
    STEP = "Scaling terms"

    idf: Array  # By term; 0 for one that is left out.
    scales: PageArray  # What brings a page's counts times idf to length 1; 0 without such terms.
    postings: Postings  # Of each page's heaviest terms. The others add too little to propose it.

    def fit(self, batch: Batch) -> None:
        settings, stop = self.generation.facts.settings, self.generation[Tokens].stop
        # The most frequent terms of a small site, or of one of bare titles, are its subject, so
        # there the stop list does their job.
        pages = len(batch.pages)
        words_a_page = int(self.generation[PageTable].lengths.sum()) // max(pages, 1)
        skipped = min(settings.skip_terms, len(stop) // 50, pages // 10, 2 * words_a_page)
        idf = _smoothed_idf(self.generation[Words].pages_with_each(), pages)
        idf[:skipped] = idf[skipped + settings.terms :] = 0
        if skipped < settings.skip_terms:
            idf[stop] = 0
        self.store(idf=idf)

    def extend(self, batch: Batch) -> None:
        facts, stop, first = self.generation.facts, self.generation[Tokens].stop, len(self.idf)
        self.idf = grown(self.idf, len(stop))
        if self.generation[Tokens].count_at_build[0] < facts.settings.terms:
            self.idf[first:] = _smoothed_idf(np.ones(1), max(facts.pages, 2)) * ~stop[first:]

    def describe(self, batch: Query) -> Described:
        norms = np.sqrt(dots(batch.source[Words].counts, batch.rows, self.idf, squared=True))
        return {"scales": (norms > 0) / np.maximum(norms, 1)}  # No idf is between 0 and 1.

    def counts(self, query: Query) -> Rows:
        """Of the terms that are not left out."""
        words = query.source[Words].of(query.rows)
        return rows.where(words, self.idf[words.cells["id"]] > 0)

    def heaviest(self, query: Query, most: int) -> Rows:
        """Of the pages' vectors, which have length 1 with all their terms."""
        words = query.source[Words].of(query.rows)
        words.cells["value"] *= self.idf[words.cells["id"]]
        kept = rows.heaviest(words, most, words.cells["value"])
        kept.cells["value"] *= (
            query.source[PlainTerms].scales[query.rows].repeat(rows.lengths(kept))
        )
        return kept

    def index(self, batch: Batch) -> None:
        posted = tables.joined(list(pieces_of(batch, "Posting terms", _posted)))
        self.store(postings=new_postings(posted, len(self.idf), self.generation.facts.large))

    def update(self, pages: Array, described: Described) -> None:
        super().update(pages, described)
        posted = tables.take(_posted(self.generation.query(pages)))
        self.postings = reposted(self.postings, pages, posted, len(self.idf))


def _posted(partition: Query) -> tables.Table:
    most = _LARGE_SITE_TERMS_POSTED if partition.source.facts.large else _TERMS_POSTED
    return tables.of(partition.source[PlainTerms].heaviest(partition, most))


def _smoothed_idf(page_counts: Array, pages: int) -> Array:
    return (np.log((pages + 1) / (page_counts + 1)) + 1).astype(np.float32)
