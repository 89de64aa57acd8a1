"""Shared words: TF-IDF with sublinear counts, names tripled, and only the heaviest terms."""

from collections.abc import Iterator

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Batch, Described, PageArray, PageRows, Query
from seealso.queries import Reason
from seealso.signals.base import Features, Pairs, Signal, naming
from seealso.sparse import rows
from seealso.sparse.in_place import grown
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import products
from seealso.sparse.postings import Postings, nearest, new_postings, reposted
from seealso.sparse.rows import Rows
from seealso.text.tokens import BODY, BREAK, count_terms, up_to

_TERMS_KEPT = 128
_LEAD_WORDS, _LEAD_TERMS_KEPT = 30, 12
_POSTINGS_A_CANDIDATE = 400
_NAME_WEIGHT = 3
_TEMPLATE_SHARE = 0.8  # A word in this share of the titles, such as "Article", names nothing.
_WORDS_IN_A_REASON = 5
_WEAKEST_WORD = 0.15  # As a share of what the strongest adds to the score.


def rarity(page_counts: Array, pages: int) -> Array:
    """An idf that is nearly 0 for what every page has, so that a template relates nothing."""
    return np.log((pages + 1) / (page_counts + 0.5)).astype(np.float32)


def _cell_keys(table: Rows) -> Array:
    return rows.owners(table).astype(np.int64) << 32 | table.cells["id"]


class Terms(Signal):
    STEP = "Weighing terms"

    idf: Array  # By term; 0 for a stop word.
    name_idf: Array  # The same where the term stands in a title or alias.
    vectors: PageRows  # (term, weight), by term, of length 1.
    titles: PageRows  # Likewise.
    named: PageRows  # The cells of `vectors` whose terms are in the title.
    body_norms: PageArray  # The length of the rest.
    leads: PageRows  # Likewise, of the first words, where a page tends to say what it is about.
    postings: Postings  # Of `vectors`.

    def fit(self, batch: Batch) -> None:
        tokens, pages = self.generation[Tokens], len(batch.pages)
        idf = rarity(self.generation[Words].pages_with_each(), pages) * ~tokens.stop
        in_titles = rows.counts(count_terms(up_to(tokens.tokens, BREAK)).cells["id"], len(idf))
        self.store(idf=idf, name_idf=idf * (in_titles < max(_TEMPLATE_SHARE * pages, 3)))

    def extend(self, batch: Batch) -> None:
        """A new term weighs as if it were seen once."""
        stop, first = self.generation[Tokens].stop, len(self.idf)
        self.idf, self.name_idf = grown(self.idf, len(stop)), grown(self.name_idf, len(stop))
        once = rarity(np.ones(1), max(self.generation.facts.pages, 2))
        self.idf[first:] = self.name_idf[first:] = once * ~stop[first:]

    def describe(self, batch: Query) -> Described:
        tokens = batch.source[Tokens].tokens
        names = up_to(rows.take(tokens, batch.rows), BODY)
        starts = tokens.bounds[batch.rows, 0]
        sizes = np.minimum(rows.lengths(names) + _LEAD_WORDS, rows.lengths(tokens, batch.rows))
        leads = count_terms(rows.packed(sizes, tokens.cells[rows.positions(starts, sizes)]))
        titles = count_terms(up_to(names, BREAK))
        words = rows.take(batch.source[Words].counts, batch.rows)
        vectors = self._weighed(words, count_terms(names))
        named = rows.where(vectors, np.isin(_cell_keys(vectors), _cell_keys(titles)))
        rest = (1 - rows.norms(named, named.cells["value"]) ** 2).clip(0)
        return {
            "vectors": vectors,
            "named": named,
            "body_norms": np.sqrt(rest).astype(np.float32),
            "titles": rows.unit_vectors(titles, self.name_idf[titles.cells["id"]]),
            "leads": rows.unit_vectors(leads, self.idf[leads.cells["id"]], _LEAD_TERMS_KEPT),
        }

    def _weighed(self, words: Rows, names: Rows) -> Rows:
        frequency = words.cells["value"].copy()
        telling = self.name_idf[names.cells["id"]] > 0
        frequency[np.searchsorted(_cell_keys(words), _cell_keys(names))] += np.where(
            telling, _NAME_WEIGHT - 1, -names.cells["value"]
        )
        weights = (1 + np.log(np.maximum(frequency, 1))) * (frequency > 0)
        return rows.unit_vectors(words, weights * self.idf[words.cells["id"]], _TERMS_KEPT)

    def index(self, batch: Batch) -> None:
        self.store(postings=new_postings(self.vectors, len(self.idf)))

    def update(self, pages: Array, described: Described) -> None:
        self.postings = reposted(self.postings, pages, described["vectors"], len(self.idf))
        super().update(pages, described)

    def candidates(self, query: Query, count: int, allowed: Array) -> Array:
        own, budget = query.source[Terms].vectors, _POSTINGS_A_CANDIDATE * count
        return nearest(self.postings, own, query.rows, budget, 2 * count, allowed)

    def features(self, pairs: Pairs) -> Features:
        (query, others), own = pairs, pairs.asking.source[Terms]

        def shared(mine: Rows, theirs: Rows) -> Array:
            return products(mine, query.rows, theirs, others, len(self.idf))

        text, top_term = shared(own.vectors, self.vectors)
        mine, its = shared(own.named, self.vectors)[0], shared(own.vectors, self.named)[0]
        # Two films with "night" in their titles share it in their texts too, and nothing else.
        body = np.maximum(text - mine - its + shared(own.named, self.named)[0], 0)
        return {
            "text": text,
            "top_term": top_term,
            "body": body,
            "body_cosine": body / (own.body_norms[query.rows] * self.body_norms[others] + 0.02),
            "lead": shared(own.leads, self.leads)[0],
            "title_words": shared(own.titles, self.titles)[0],
            "title_in_its_text": mine,
            "its_title_in_text": its,
        }

    def traits(self, query: Query) -> Features:
        return {
            "length": np.log1p(query.source[PageTable].lengths[query.rows]),
            "title_length": np.log1p(rows.lengths(query.source[Terms].titles, query.rows)),
        }

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        mine = rows.row(asked.query.source[Terms].vectors, asked.query.row)
        its = rows.row(self.vectors, other)
        terms, here, there = np.intersect1d(mine["id"], its["id"], return_indices=True)
        shares = mine["value"][here] * its["value"][there]
        order = np.argsort(-shares, kind="stable")[:_WORDS_IN_A_REASON]
        strong = terms[order][shares[order] >= _WEAKEST_WORD * shares.max(initial=0)]
        words = dict.fromkeys(map(asked.word, strong))
        return naming("shared_words", "shared words", [word for word in words if word])
