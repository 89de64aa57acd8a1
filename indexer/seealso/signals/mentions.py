"""Where one page's text holds another's title or alias, term for term."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Batch, Described, PageArray, PageRows, Query
from seealso.queries import Reason
from seealso.signals.base import Features, Pairs, Signal
from seealso.signals.links import IN, OUT, linked
from seealso.signals.mention_counts import find_mentions, with_names
from seealso.signals.terms import Terms
from seealso.sparse import in_place, rows, tables
from seealso.sparse.dense import dots
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import values_at
from seealso.sparse.phrases import PhraseTable, forget, new_table, resized
from seealso.sparse.postings import heaviest_ids
from seealso.sparse.rows import Rows
from seealso.text.tokens import BODY, split_names, up_to

# Until the next build, a new title's mentions are sought in this many pages that hold its terms.
_PAGES_FOR_A_NAME, _PAGES_FOR_ALL_NAMES, _FEWEST_PAGES = 1_000, 10_000, 20
_TERMS_KEPT = 64
_STEP = 1 / 32**2


class Mentions(Signal):
    STEP = "Finding mentions"
    READS_TEXT = True
    FEATURES = ("names", "named_by", "named")
    TRAITS = ("mentions", "mentioners")

    phrases: PhraseTable
    names: PageArray  # A checksum of the page's names; 0 for a new page.
    mentioned: PageRows  # (page that this one mentions, how much)
    mentioned_by: PageRows  # (page that mentions this one, how much), heaviest first.

    def fit(self, batch: Batch) -> None:
        names = up_to(batch.corpus.tokens, BODY)
        roomy = with_names(new_table(), names, batch.pages, self.generation[Terms].idf)
        self.store(phrases=resized(roomy, int(roomy.used[0])))  # Many names begin alike.

    def extend(self, batch: Batch) -> None:
        names = up_to(batch.corpus.tokens, BODY)
        differs = _checksums(names) != self.names[batch.pages]
        pages, names = batch.pages[differs], rows.take(names, differs)
        if self.names[pages].any():
            forget(self.phrases, pages)
            mentioners = tables.take(self.mentioned_by, pages).cells["id"]
            in_place.remove(self.mentioned, mentioners, pages)
            self.mentioned_by.ends[pages] = self.mentioned_by.starts[pages]
        if len(pages):
            self.phrases = with_names(self.phrases, names, pages, self.generation[Terms].idf)
            self._find_in_others(pages, names, batch)

    def _find_in_others(self, pages: Array, names: Rows, changed: Batch) -> None:
        """Find these pages' new names in the pages that did not change."""
        each = [name for at in range(len(pages)) for name in split_names(rows.row(names, at))]
        if not len(sources := np.setdiff1d(self._holders(each), changed.pages)):
            return
        others = self.generation[Tokens].read(changed.snapshot, sources)
        found = self._found_in(others)
        found = rows.where(found, np.isin(found.cells["id"], pages))
        mentioners = others.pages[rows.owners(found)]
        mirror = rows.cells_of(mentioners, found.cells["value"])
        self.mentioned = in_place.inserted(self.mentioned, mentioners, found.cells)
        self.mentioned_by = in_place.inserted(self.mentioned_by, found.cells["id"], mirror)

    def _holders(self, names: list[list[int]]) -> Array:
        """Pages that hold the two rarest terms of a name."""
        terms, counts = self.generation[Terms], self.generation[Words].counts
        telling = (sorted({term for term in name if terms.idf[term]}) for name in names)
        rarest = sorted({(name[-1], name[-2:][0]) for name in telling if name})
        most = np.clip(_PAGES_FOR_ALL_NAMES // (len(rarest) or 1), _FEWEST_PAGES, _PAGES_FOR_A_NAME)
        marked = np.zeros(len(terms.idf), np.float32)
        marked[[term for term, _ in rarest]] = 1
        if self.generation.facts.large:  # Only where the rarest is among a page's heaviest terms.
            indexed = np.flatnonzero(marked[: len(terms.postings.built.starts)])
            heads = (terms.postings.holders(term)[: 4 * most] for term in indexed.tolist())
            pages = np.unique(np.concatenate([np.empty(0, np.int32), *heads]))
        else:
            pages = np.flatnonzero(dots(counts, np.arange(len(counts.starts)), marked))
        marked[[term for _, term in rarest]] = 1
        held = tables.take(counts, pages)
        wanted = tables.of(rows.where(held, marked[held.cells["id"]] > 0), tables.COUNTS)
        by_term, found = tables.take(tables.inverted(wanted, len(marked))), set[int]()
        # Not in NumPy: thousands of short calls that each free the GIL starve other threads.
        holders = lru_cache(_TERMS_KEPT)(
            lambda t: dict.fromkeys(rows.row(by_term, t)["id"].tolist())
        )
        for first, second in rarest:
            found.update(islice(filter(holders(second).__contains__, holders(first)), most))
        return pages[sorted(found)]

    def describe(self, batch: Batch) -> Described:
        described = {"mentioned": tables.of(self._found_in(batch), _STEP)}
        if batch.is_draft:
            return described
        return described | {"names": _checksums(up_to(batch.corpus.tokens, BODY))}

    def _found_in(self, batch: Batch) -> Rows:
        idf, width = self.generation[Terms].idf, len(self.generation[PageTable].keys)
        return find_mentions(self.phrases, batch.corpus.tokens, batch.pages, idf, width)

    def index(self, batch: Batch) -> None:
        self.store(mentioned_by=tables.inverted(self.mentioned, len(batch.pages)))

    def update(self, pages: Array, described: Described) -> None:
        old, new = tables.take(self.mentioned, pages), tables.take(described["mentioned"])
        self.mentioned_by = in_place.mirrored(self.mentioned_by, pages, old.cells["id"], new)
        super().update(pages, described)

    def candidates(self, query: Query, count: int, allowed: Array) -> list[Array]:
        own = query.source[Mentions]
        both_ways = own.mentioned, own.mentioned_by
        return [heaviest_ids(way, query.rows, count, allowed) for way in both_ways if way.size]

    def features(self, pairs: Pairs) -> Features:
        (query, others), own = pairs, pairs.asking.source[Mentions]
        found = values_at(own.mentioned, query.rows, others, len(self.names), own.mentioned_by)
        names, named_by = found[0], found[1]
        return {"names": names, "named_by": named_by, "named": np.tanh((names + named_by) / 3)}

    def traits(self, query: Query) -> Features:
        own = query.source[Mentions]
        ways = {"mentions": own.mentioned, "mentioners": own.mentioned_by}
        return {name: tables.lengths(way, query.rows) for name, way in ways.items() if way.size}

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        """A link says more than its words, so those are not told again."""
        query = asked.query
        if (
            query.page in tables.row(self.mentioned, other)["id"]
            and other not in linked(query, IN)
            and PageText(asked.snapshot, self.generation.query(other)).names(query.page)
        ):
            yield Reason("mentions_this", "mentions this title")
        if (
            other in tables.row(query.source[Mentions].mentioned, query.row)["id"]
            and other not in linked(query, OUT)
            and asked.names(other)
        ):
            yield Reason("mentioned_here", "mentioned here")


def _checksums(names: Rows) -> Array:
    bounds = zip(names.starts.tolist(), names.ends.tolist(), strict=True)
    return np.array(
        [zlib.crc32(names.cells[start:end].data) or 1 for start, end in bounds], np.uint32
    )
