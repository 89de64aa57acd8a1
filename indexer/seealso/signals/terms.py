"""Shared words: TF-IDF with sublinear counts, names tripled, and only the heaviest terms."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.drafts import Draft
from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Batch, Described, PageArray, PageRows, Query
from seealso.queries import Reason
from seealso.search.postings import Postings, nearest, new_postings, reposted
from seealso.signals.base import Features, Pairs, Signal, naming
from seealso.sparse import rows, tables
from seealso.sparse.dense import dots
from seealso.sparse.in_place import grown
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.pairs import products, values_at
from seealso.sparse.rows import Rows
from seealso.sparse.tables import Table
from seealso.sparse.vectors import vectors_of
from seealso.text.tokens import BODY, BREAK, by_token, up_to

_TERMS_KEPT = 128
_LEAD_WORDS, _LEAD_TERMS_KEPT = 30, 12
_POSTINGS_A_CANDIDATE = 400
_BY_TEXT, _BY_LEAD = 5, 2  # As multiples of the candidates that a signal is asked for.
_STRESS = 0.6  # About the share of a title term's weight that it has for being in the title.
_NAME_WEIGHT = 3
_TEMPLATE_SHARE = 0.8  # A word in this share of the titles, such as "Article", names nothing.
_WHOLE = np.ones(1, np.float32)
_WORDS_IN_A_REASON = 5
_WEAKEST_WORD = 0.15  # As a share of what the strongest adds to the score.
_ASKED = Slot[tuple[Array, Callable[[int], str]]](Lifetime.STATE)


def rarity(page_counts: Array, pages: int) -> Array:
    """An idf that is nearly 0 for what every page has, so that a template relates nothing."""
    return np.log((pages + 1) / (page_counts + 0.5)).astype(np.float32)


def _keys(packed: Rows, ids: Array) -> Array:
    """One number for each pair of a row and an id."""
    return (rows.owners(packed).astype(np.int64) << 32) + ids


class Terms(Signal):
    STEP = "Weighing terms"
    READS_TEXT = True
    FEATURES = (
        *("text", "top_term", "body", "body_cosine", "lead"),
        *("title_words", "title_in_its_text", "its_title_in_text"),
    )
    TRAITS = ("length", "title_length")

    idf: Array  # By term; 0 for a stop word.
    name_idf: Array  # The same where the term stands in a title or alias.
    vectors: PageRows  # (term, weight), of length 1.
    titles: PageRows  # Likewise.
    named: PageRows  # The cells of `vectors` whose terms are in the title.
    body_norms: PageArray  # The length of the rest.
    leads: PageRows  # Likewise, of the first words, where a page tends to say what it is about.
    names: PageRows  # (term, count) of the title and the aliases.
    postings: Postings  # Of `vectors`.

    def fit(self, batch: Batch) -> None:
        tokens, pages = self.generation[Tokens], len(batch.pages)
        idf = rarity(self.generation[Words].pages_with_each(), pages) * ~tokens.stop
        in_titles = rows.counts(
            rows.counted(rows.take(up_to(batch.corpus.tokens, BREAK)), len(idf)).cells["id"],
            len(idf),
        )
        self.store(idf=idf, name_idf=idf * (in_titles < max(_TEMPLATE_SHARE * pages, 3)))

    def extend(self, batch: Batch) -> None:
        """A new term weighs as if it were seen once."""
        stop, first = self.generation[Tokens].stop, len(self.idf)
        self.idf, self.name_idf = grown(self.idf, len(stop)), grown(self.name_idf, len(stop))
        self.idf[first:] = self.name_idf[first:] = self._rarest() * ~stop[first:]

    def _rarest(self) -> Array:
        return rarity(np.ones(1), max(self.generation.facts.pages, 2))

    def describe(self, batch: Batch) -> Described:
        tokens, width = batch.corpus.tokens, len(self.idf)
        names, idf = up_to(tokens, BODY), by_token(self.idf, tokens)
        first_words = Rows(
            tokens.starts, np.minimum(names.ends + _LEAD_WORDS, tokens.ends), tokens.cells
        )
        described = {"leads": vectors_of(first_words, idf, width, _LEAD_TERMS_KEPT)}
        if isinstance(draft := batch.source, Draft):  # It has no names.
            unknown = self._rarest() * draft.unknown_words**0.5
            vectors = vectors_of(tokens, idf, width, _TERMS_KEPT, damped=True, norms=unknown)
            return described | {"vectors": vectors, "body_norms": _WHOLE}
        vectors = vectors_of(tokens, idf, width, _TERMS_KEPT, True, self._stressed(names))
        titles = rows.take(up_to(tokens, BREAK))
        described["names"] = tables.of(rows.counted(rows.take(names), width), tables.COUNTS)
        return described | {"vectors": vectors} | self._titled(vectors, titles)

    def _stressed(self, names: Rows) -> Array:
        """How often each token counts, where these are the names among them."""
        own, times = rows.take(names), np.ones(len(names.cells), np.float32)
        _, firsts = np.unique(_keys(own, own.cells), return_index=True)
        places = rows.positions(names.starts, rows.lengths(names))
        times[places[firsts]] = _NAME_WEIGHT
        times[places] *= by_token(self.name_idf, own) > 0
        return times

    def _titled(self, vectors: Table, titles: Rows) -> Described:
        """A page's vector begins with the terms of its title."""
        ends = np.minimum(vectors.starts + rows.lengths(titles), vectors.ends)
        first = tables.take(vectors._replace(ends=ends))
        in_title = np.isin(_keys(first, first.cells["id"]), _keys(titles, titles.cells))
        named, ones = rows.where(first, in_title), np.ones(len(self.idf), np.float32)
        squares = dots(vectors, np.arange(len(ends)), ones, squared=True)
        rest = (squares - rows.norms(named, named.cells["value"]) ** 2).clip(0)
        return {
            "named": tables.of(named),
            "body_norms": np.sqrt(rest).astype(np.float32),
            "titles": vectors_of(titles, by_token(self.name_idf, titles), len(self.idf)),
        }

    def index(self, batch: Batch) -> None:
        self.store(postings=new_postings(self.vectors, len(self.idf), self.generation.facts.large))

    def update(self, pages: Array, described: Described) -> None:
        new = tables.take(described["vectors"])
        self.postings = reposted(self.postings, pages, new, len(self.idf))
        super().update(pages, described)

    def candidates(self, query: Query, count: int, allowed: Array) -> list[Array]:
        own, budget = query.source[Terms], _POSTINGS_A_CANDIDATE * count
        telling = self._without_stress(own, query.rows)
        return [
            nearest(self.postings, *telling, budget, _BY_TEXT * count, allowed),
            nearest(self.postings, own.leads, query.rows, budget // 3, _BY_LEAD * count, allowed),
        ]

    def _without_stress(self, own: "Terms", numbers: Array) -> tuple[Table, Array]:
        """The vectors with the title's terms lighter, or else namesakes crowd out other pages."""
        if not own.named.size:
            return own.vectors, numbers
        vectors = tables.take(own.vectors, numbers)
        asking, terms = numbers.repeat(rows.lengths(vectors)), vectors.cells["id"].copy()
        stressed = values_at(own.named, asking, terms, len(own.idf))[0]
        vectors.cells["value"] -= _STRESS * stressed
        return tables.of(vectors), np.arange(len(numbers))

    def features(self, pairs: Pairs) -> Features:
        (query, others), own = pairs, pairs.asking.source[Terms]

        def shared(mine: Table, theirs: Table, also: Table = tables.NO_ROWS) -> Array:
            return products(mine, query.rows, theirs, others, len(self.idf), also)

        by_all = shared(own.vectors, self.vectors, own.named)
        by_title = shared(own.vectors, self.named, own.named)
        _body(own.body_norms, query.rows, self.body_norms, others, by_all, by_title)
        found = {
            "text": by_all[0],
            "top_term": by_all[1],
            "body": by_all[3],
            "body_cosine": by_title[3],
            "lead": shared(own.leads, self.leads)[0],
            "title_in_its_text": by_all[2],
            "its_title_in_text": by_title[0],
        }
        if own.titles.size:
            found["title_words"] = shared(own.titles, self.titles)[0]
        return found

    def traits(self, query: Query) -> Features:
        return {
            "length": query.source[PageTable].lengths[query.rows],
            "title_length": tables.lengths(query.source[Terms].titles, query.rows),
        }

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        own, its = asked.query.source[Terms].vectors, tables.row(self.vectors, other)
        mine, word = asked.cache.get(
            _ASKED, lambda: (tables.row(own, asked.query.row), cache(asked.word))
        )
        terms, here, there = np.intersect1d(mine["id"], its["id"], True, return_indices=True)
        shares = mine["value"][here] * its["value"][there]
        order = np.argsort(-shares, kind="stable")[:_WORDS_IN_A_REASON]
        strong = terms[order][shares[order] >= _WEAKEST_WORD * shares.max(initial=0)]
        words = dict.fromkeys(map(word, strong.tolist()))
        return naming("shared_words", "shared words", list(filter(None, words)))


@kernel
def _body(
    own: Array, numbers: Array, theirs: Array, others: Array, by_all: Array, by_title: Array
) -> None:
    """Fill the spare rows with the product without the titles' terms, and with its cosine.

    Two films with "night" in their titles share it in their texts too, and nothing else.
    """
    for pair in range(len(others)):
        body = max(by_all[0, pair] - by_all[2, pair] - by_title[0, pair] + by_title[2, pair], 0)
        by_all[3, pair] = body
        by_title[3, pair] = body / (own[numbers[pair]] * theirs[others[pair]] + 0.02)
