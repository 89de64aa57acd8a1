"""Where one page's text holds another's title or alias, term for term."""

from collections.abc import Iterator

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable, Tokens
from seealso.generation.parts import Batch, Described, PageArray, PageRows, Query
from seealso.queries import Reason
from seealso.signals.base import Features, Pairs, Signal
from seealso.signals.links import IN, OUT, linked
from seealso.signals.phrases import Phrases, find_mentions, forget_names, new_phrases, with_names
from seealso.signals.plain_terms import PlainTerms
from seealso.signals.terms import Terms
from seealso.sparse import in_place, rows
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import values_at
from seealso.sparse.postings import heaviest_ids
from seealso.sparse.rows import Rows
from seealso.text.tokens import BODY, split_names, up_to

# Until the next build, a new title's mentions are sought in this many pages that hold its terms.
_PAGES_SEARCHED_FOR_A_NAME = 1_000


class Mentions(Signal):
    STEP = "Finding mentions"

    phrases: Phrases
    mentioned: PageRows  # (page that this one mentions, how much)
    mentioned_by: PageRows  # (page that mentions this one, how much), heaviest first.
    degrees: PageArray  # [page, (mentioned, mentioned by)], as when the page last changed.

    def fit(self, batch: Batch) -> None:
        names, idf = up_to(batch.corpus.tokens, BODY), self.generation[Terms].idf
        self.store(phrases=with_names(new_phrases(0), names, batch.pages, idf))

    def extend(self, batch: Batch) -> None:
        old = rows.take(self.generation[Tokens].tokens, batch.pages)
        names = up_to(batch.corpus.tokens, BODY)
        differs = [
            not _begins_with(rows.row(old, at), rows.row(names, at))
            for at in range(len(batch.pages))
        ]
        pages, names = batch.pages[differs], rows.take(names, np.flatnonzero(differs))
        if rows.lengths(old)[differs].any():
            forget_names(self.phrases, pages)
            in_place.remove(self.mentioned, rows.take(self.mentioned_by, pages).cells["id"], pages)
            self.mentioned_by.bounds[pages, 1] = self.mentioned_by.bounds[pages, 0]
        if len(pages):
            self.phrases = with_names(self.phrases, names, pages, self.generation[Terms].idf)
            self._find_in_others(pages, names, batch.pages)

    def _find_in_others(self, pages: Array, names: Rows, changed: Array) -> None:
        """Find these pages' new names in the pages that did not change."""
        each = (name for at in range(len(pages)) for name in split_names(rows.row(names, at)))
        sources = np.setdiff1d(np.concatenate([changed, *map(self._holders, each)]), changed)
        sources = sources[self.generation[PageTable].shown[sources]]
        found = self.describe(self.generation.query(sources))["mentioned"]
        found = rows.where(found, np.isin(found.cells["id"], pages))
        mentioners = sources[rows.owners(found)]
        mirror = rows.cells_of(mentioners, found.cells["value"])
        self.mentioned = in_place.inserted(self.mentioned, mentioners, found.cells)
        self.mentioned_by = in_place.inserted(self.mentioned_by, found.cells["id"], mirror)

    def _holders(self, name: list[int]) -> Array:
        """Pages that hold the name's two rarest terms."""
        if not self.generation[Terms].idf[name].any():
            return np.empty(0, np.int32)
        postings = self.generation[PlainTerms].postings
        rarest, *next_rarest = map(postings.holders, sorted(set(name), reverse=True)[:2])
        if next_rarest:
            rarest = rarest[np.isin(rarest, next_rarest[0])]
        return rarest[:_PAGES_SEARCHED_FOR_A_NAME]

    def describe(self, batch: Query) -> Described:
        tokens, width = batch.source[Tokens].tokens, len(self.generation[PageTable].keys)
        return {"mentioned": find_mentions(self.phrases, tokens, batch.rows, batch.pages, width)}

    def index(self, batch: Batch) -> None:
        self.store(mentioned_by=rows.inverted(self.mentioned, len(batch.pages)))
        self.store(degrees=self._degrees(batch.pages))

    def _degrees(self, pages: Array) -> Array:
        both_ways = self.mentioned, self.mentioned_by
        return np.column_stack([rows.lengths(way, pages) for way in both_ways]).astype(np.int32)

    def update(self, pages: Array, described: Described) -> None:
        old, new = rows.take(self.mentioned, pages), described["mentioned"]
        self.mentioned_by = in_place.mirrored(self.mentioned_by, pages, old, new)
        super().update(pages, described)
        self.degrees[pages] = self._degrees(pages)

    def candidates(self, query: Query, count: int, allowed: Array) -> Array:
        own = query.source[Mentions]
        both_ways = own.mentioned, own.mentioned_by
        return np.hstack([heaviest_ids(way, query.rows, count, allowed) for way in both_ways])

    def features(self, pairs: Pairs) -> Features:
        (query, others), width = pairs, len(self.mentioned.bounds)
        own = query.source[Mentions]
        names, named_by = (
            values_at(way, query.rows, others, width) for way in (own.mentioned, own.mentioned_by)
        )
        return {"names": names, "named_by": named_by, "named": np.tanh((names + named_by) / 3)}

    def traits(self, query: Query) -> Features:
        mentions, mentioners = np.log1p(query.source[Mentions].degrees[query.rows]).T
        return {"mentions": mentions, "mentioners": mentioners}

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        """A link says more than its words, so those are not told again."""
        query = asked.query
        if (
            query.page in rows.row(self.mentioned, other)["id"]
            and other not in linked(query, IN)
            and PageText(asked.snapshot, self.generation.query(other)).names(query.page)
        ):
            yield Reason("mentions_this", "mentions this title")
        if (
            other in rows.row(query.source[Mentions].mentioned, query.row)["id"]
            and other not in linked(query, OUT)
            and asked.names(other)
        ):
            yield Reason("mentioned_here", "mentioned here")


def _begins_with(tokens: Array, names: Array) -> bool:
    return np.array_equal(tokens[: len(names) + 1], np.append(names, BODY))
