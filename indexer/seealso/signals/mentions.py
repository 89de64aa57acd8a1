"""Where one page's text holds another's title or alias, term for term.

Until the next build, a new name is sought in the changed pages and in some of the others that hold
its terms. Those pages are watched: each is scanned again when a name that it may hold comes or
goes. Every other page keeps its mentions as built, less those of names that have gone.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Batch, Described, Generation, PageArray, PageRows, Query
from seealso.queries import Reason
from seealso.search.postings import heaviest_ids
from seealso.signals.base import Features, Pairs, Signal
from seealso.signals.links import IN, OUT, linked
from seealso.signals.mention_counts import find_mentions, with_names
from seealso.signals.terms import Terms
from seealso.sparse import in_place, rows, tables
from seealso.sparse.dense import dots
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import values_at
from seealso.sparse.phrases import PhraseTable, forget, new_table, resized
from seealso.sparse.rows import Rows
from seealso.sparse.tables import Table
from seealso.text.tokens import BODY, split_names, up_to

_PAGES_FOR_A_NAME = 100  # Unchanged ones that a new name is sought in.
_STEP = 1 / 32**2
_NONE = np.empty(0, np.int32)

_Keywords = tuple[int, int]  # The rarest term of a name, and the next.


class Mentions(Signal):
    STEP = "Finding mentions"
    READS_TEXT = True
    FEATURES = ("names", "named_by", "named")
    TRAITS = ("mentions", "mentioners")
    BETWEEN_PAGES = True

    phrases: PhraseTable
    names: PageArray  # A checksum of the page's names; 0 for a new page.
    mentioned: PageRows  # (page that this one mentions, how much)
    mentioned_by: PageRows  # (page that mentions this one, how much), heaviest first.

    def fit(self, batch: Batch) -> None:
        names = up_to(batch.corpus.tokens, BODY)
        roomy = with_names(new_table(), names, batch.pages, self.generation[Terms].idf)
        self.store(phrases=resized(roomy, int(roomy.used[0])))  # Many names begin alike.

    @cached_property
    def _sought_in(self) -> dict[int, Array]:
        """For each page whose names are not as built: the built pages that hold their terms."""
        return {}

    def extend(self, batch: Batch) -> None:
        names = up_to(batch.corpus.tokens, BODY)
        differs = _checksums(names) != self.names[batch.pages]
        pages, names = batch.pages[differs], rows.take(names, differs)
        if not len(pages):
            return
        mentioners = tables.take(self.mentioned_by, pages).cells["id"]
        if self.names[pages].any():
            forget(self.phrases, pages)
            in_place.remove(self.mentioned, mentioners, pages)
            self.mentioned_by.ends[pages] = self.mentioned_by.starts[pages]
        self.phrases = with_names(self.phrases, names, pages, self.generation[Terms].idf)

        keywords = [self._keywords(rows.row(names, at)) for at in range(len(pages))]
        affected = self._watch(pages, _checksums(names), keywords)
        watched = self.generation[PageTable].changed.copy()
        watched[np.concatenate([batch.pages, *self._sought_in.values()])] = True
        self._restore(affected[~watched[affected]])
        watched[batch.pages] = False  # They are about to be described.
        holders = _holders(self.generation, watched.nonzero()[0], set().union(*keywords))
        holding = np.array([*set().union(*holders.values())], np.int32)
        again = np.unique(np.concatenate([affected, mentioners, holding]))
        if len(again := again[watched[again]]):
            others = self.generation[Tokens].read(batch.snapshot, again)
            self._assign(others.pages, tables.of(self._found_in(others), _STEP))

    def _keywords(self, names: Array) -> set[_Keywords]:
        idf = self.generation[Terms].idf
        telling = (sorted({term for term in name if idf[term]}) for name in split_names(names))
        return {(name[-1], name[-2:][0]) for name in telling if name}

    def _watch(self, pages: Array, checksums: Array, keywords: list[set[_Keywords]]) -> Array:
        """Note where these pages' new names are sought. Returns the pages that this bears on."""
        built = self.generation.as_built
        known = {pair for pair in set().union(*keywords) if pair[0] < len(built[Terms].idf)}
        holders = _built_holders(built, known)
        affected = [_NONE]
        for page, checksum, own in zip(pages.tolist(), checksums, keywords, strict=True):
            affected.append(self._sought_in.pop(page, _NONE))
            if page < built.facts.pages and checksum == built[Mentions].names[page]:
                affected.append(tables.row(built[Mentions].mentioned_by, page)["id"])
            else:
                found = [holder for pair in own & known for holder in holders[pair]]
                self._sought_in[page] = np.array(found, np.int32)
                affected.append(self._sought_in[page])
        return np.unique(np.concatenate(affected))

    def _restore(self, pages: Array) -> None:
        if len(pages):
            built = tables.take(self.generation.as_built[Mentions].mentioned, pages)
            kept = rows.where(built, ~np.isin(built.cells["id"], list(self._sought_in)))
            self._assign(pages, tables.of(kept, _STEP))

    def _assign(self, pages: Array, mentioned: Table) -> None:
        old, new = tables.take(self.mentioned, pages), tables.take(mentioned)
        self.mentioned_by = in_place.mirrored(self.mentioned_by, pages, old.cells["id"], new)
        self.mentioned = in_place.assigned(self.mentioned, pages, mentioned)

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
        self._assign(pages, described["mentioned"])
        self.names[pages] = described["names"]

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


def _holders(
    generation: Generation, pages: Array, wanted: set[_Keywords]
) -> dict[_Keywords, set[int]]:
    """Those of these pages that hold both terms, as a set for each pair."""
    counts, marked = generation[Words].counts, np.zeros(len(generation[Tokens].stop), np.float32)
    marked[[rarest for rarest, _ in wanted]] = 1
    pages = pages[dots(counts, pages, marked) > 0]
    marked[[second for _, second in wanted]] = 1
    held = tables.take(counts, pages)
    held = rows.where(held, marked[held.cells["id"]] > 0)
    # Not in NumPy: thousands of short calls that each free the GIL starve other threads.
    by_term = defaultdict[int, set[int]](set)
    for term, page in zip(
        held.cells["id"].tolist(), pages[rows.owners(held)].tolist(), strict=True
    ):
        by_term[term].add(page)
    return {pair: by_term[pair[0]] & by_term[pair[1]] for pair in wanted}


def _built_holders(built: Generation, wanted: set[_Keywords]) -> dict[_Keywords, list[int]]:
    """Up to `_PAGES_FOR_A_NAME` for each pair, whatever other pairs are wanted."""
    if not built.facts.large:
        holders = _holders(built, np.arange(built.facts.pages), wanted)
        return {pair: sorted(pages)[:_PAGES_FOR_A_NAME] for pair, pages in holders.items()}
    # A large site looks only at the pages in which the rarest term weighs most.
    postings = built[Terms].postings.built
    heads = {term: tables.row(postings, term)["id"][:_PAGES_FOR_A_NAME] for term, _ in wanted}
    holders = _holders(built, np.unique(np.concatenate([_NONE, *heads.values()])), wanted)
    return {pair: [*pages.intersection(heads[pair[0]].tolist())] for pair, pages in holders.items()}


def _checksums(names: Rows) -> Array:
    bounds = zip(names.starts.tolist(), names.ends.tolist(), strict=True)
    return np.array(
        [zlib.crc32(names.cells[start:end].data) or 1 for start, end in bounds], np.uint32
    )
