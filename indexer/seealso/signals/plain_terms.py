"""The paper's TF-IDF: raw counts times a smoothed idf, without the commonest and rarest terms."""

import numpy as np

from seealso.generation.pages import Tokens, Words
from seealso.generation.parts import Batch, Described, PageArray, Query
from seealso.signals.base import Signal
from seealso.sparse import rows
from seealso.sparse.in_place import grown
from seealso.sparse.kernels import Array
from seealso.sparse.postings import Postings, new_postings, reposted
from seealso.sparse.rows import Rows


class PlainTerms(Signal):
    STEP = "Scaling terms"

    idf: Array  # By term; 0 for one that is left out.
    scales: PageArray  # What brings a page's counts times idf to length 1; 0 without such terms.
    postings: Postings  # Of every term: (page, count times the page's scale).

    def fit(self, batch: Batch) -> None:
        settings, stop = self.generation.facts.settings, self.generation[Tokens].stop
        # A small site's most frequent terms are its subject, so there the stop list does their job.
        skipped = min(settings.skip_terms, len(stop) // 50, len(batch.pages) // 10)
        idf = _smoothed_idf(self.generation[Words].pages_with_each(), len(batch.pages))
        idf[:skipped] = idf[skipped + settings.terms :] = 0
        if skipped < settings.skip_terms:
            idf[stop] = 0
        self.store(idf=idf)

    def extend(self, batch: Batch) -> None:
        facts, stop, first = self.generation.facts, self.generation[Tokens].stop, len(self.idf)
        self.idf = grown(self.idf, len(stop))
        if first < facts.settings.terms:
            self.idf[first:] = _smoothed_idf(np.ones(1), max(facts.pages, 2)) * ~stop[first:]

    def describe(self, batch: Query) -> Described:
        norms = rows.norms(*self._weighed(batch))
        scales = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
        return {"scales": scales.astype(np.float32)}

    def vectors(self, query: Query) -> Rows:
        return rows.unit_vectors(*self._weighed(query))

    def _weighed(self, query: Query) -> tuple[Rows, Array]:
        words = rows.take(query.source[Words].counts, query.rows)
        return words, words.cells["value"] * self.idf[words.cells["id"]]

    def vector(self, query: Query) -> tuple[Array, Array]:
        """One page's terms and their weights, of length 1."""
        words = rows.row(query.source[Words].counts, query.row)
        scale = query.source[PlainTerms].scales[query.row]
        weights = words["value"] * self.idf[words["id"]] * scale
        return words["id"][weights > 0], weights[weights > 0]

    def index(self, batch: Batch) -> None:
        self.store(postings=new_postings(self.generation[Words].counts, len(self.idf), self.scales))

    def update(self, pages: Array, described: Described) -> None:
        super().update(pages, described)
        words = rows.take(self.generation[Words].counts, pages)
        words.cells["value"] *= np.repeat(self.scales[pages], rows.lengths(words))
        self.postings = reposted(self.postings, pages, words, len(self.idf))


def _smoothed_idf(page_counts: Array, pages: int) -> Array:
    return (np.log((pages + 1) / (page_counts + 1)) + 1).astype(np.float32)
