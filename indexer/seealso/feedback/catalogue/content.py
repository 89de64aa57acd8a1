"""What the models read of pages: the engine's vectors, and sets of categories and links."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy import sparse

from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Generation
from seealso.signals.meaning import Meaning
from seealso.signals.terms import Terms
from seealso.sparse import rows, tables
from seealso.sparse.dense import dots, quantised
from seealso.sparse.kernels import Array
from seealso.storage.feedback import item_pages
from seealso.storage.snapshot import Snapshot
from seealso.text.terms import stop_terms

PAGE_KINDS = ("categories", "category_words", "links", "plot_links")
PAGES_AT_ONCE = 2_000

_PLOT_OR_CAST = re.compile(
    r"\b(plot|synopsis|cast|konu(su)?|oyuncular|oyuncu kadrosu)\b", re.IGNORECASE
)
_CATEGORY_LINK = re.compile(r":?(category|kategori):")


class PageVectors:
    """A row for each of these keys of visible pages; an empty row for None."""

    def __init__(self, generation: Generation, pages: Sequence[int | None]) -> None:
        numbers = generation[PageTable].numbers_of(np.array([page or -1 for page in pages], int))
        self._stop, meaning = generation[Tokens].stop.copy(), generation[Meaning]
        self._words = tables.copied(generation[Words].counts, numbers)  # Few calls need them.
        terms = tables.take(tables.copied(generation[Terms].vectors, numbers))
        self.terms = rows.as_matrix(terms, len(self._stop))  # TF-IDF, of length 1.
        self.meaning = np.zeros((len(numbers), len(meaning.mean)), np.int8)  # From the encoder.
        self.meaning[numbers >= 0] = quantised(
            meaning.centred(meaning.vectors[numbers[numbers >= 0]])
        )

    def counts(self, places: Array | slice = slice(None)) -> sparse.csr_array:
        """The pages' counts of terms, without stop words."""
        found = rows.summed(tables.take(self._words, places))
        return rows.as_matrix(rows.where(found, ~self._stop[found.cells["id"]]), len(self._stop))

    def words(self) -> Array:
        """The sum of each row of `counts`."""
        return dots(self._words, np.arange(len(self.meaning)), (~self._stop).astype(np.float32))


class Columns:
    """Numbers features in the order in which they are met."""

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}

    def bag(self, sets: Iterable[Iterable[Hashable]]) -> sparse.csr_array:
        """A matrix with a row for each set, and 1 in the column of each of its features."""
        numbers, columns, starts = self.numbers, [], [0]
        for features in sets:
            if features:
                columns += [numbers.setdefault(feature, len(numbers)) for feature in features]
            starts.append(len(columns))
        parts = (
            np.ones(len(columns), np.float32),
            np.array(columns, np.int32),
            np.array(starts, np.int32),
        )
        bag = sparse.csr_array(parts, shape=(len(starts) - 1, max(len(numbers), 1)))
        bag.sum_duplicates()
        bag.data[:] = 1
        return bag


class PageBags:
    """The pages' sets of categories and links. It serves one generation, and follows its log."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.origin = (snapshot.epoch, snapshot.state().generation)
        self._head = snapshot.state().head
        self.columns = defaultdict[str, Columns](Columns)  # Plot links use those of all links.
        self._rows: dict[int, int] = {}  # Row 0 is empty, for no page.
        self._bags = {kind: sparse.csr_array((1, 1), dtype=np.float32) for kind in PAGE_KINDS}
        self._stop_words = stop_terms(snapshot.language)

    def follow(self, snapshot: Snapshot) -> list[int]:
        """Forget the pages that have changed, or that link to one that has; return their keys."""
        if snapshot.state().head == self._head:
            return []
        changed = snapshot.changed_since(self._head)
        self._head = snapshot.state().head
        stale = {*changed, *item_pages.linking_to(snapshot, changed)}
        numbers = self.columns["links"].numbers
        if targets := [numbers[key] for key in changed if key in numbers]:
            linking = self._bags["links"][:, targets].sum(axis=1)
            stale.update(key for key, row in self._rows.items() if linking[row])
        for key in stale:
            self._rows.pop(key, None)
        return list(stale)

    def of(self, snapshot: Snapshot, pages: Sequence[int | None]) -> dict[str, sparse.csr_array]:
        """A row for each page, which must be visible; an empty row for None."""
        missing = sorted({page for page in pages if page is not None and page not in self._rows})
        if missing:
            parts = [self._bags] + [
                self._read(snapshot, missing[at : at + PAGES_AT_ONCE])
                for at in range(0, len(missing), PAGES_AT_ONCE)
            ]
            first = self._bags["links"].shape[0]
            self._bags = {kind: _stacked([part[kind] for part in parts]) for kind in PAGE_KINDS}
            self._rows.update({page: first + place for place, page in enumerate(missing)})
        places = np.array([0 if page is None else self._rows[page] for page in pages], np.int32)
        return {kind: bag[places] for kind, bag in self._bags.items()}

    def _read(self, snapshot: Snapshot, pages: list[int]) -> dict[str, sparse.csr_array]:
        categories, links, plot_links = defaultdict(list), defaultdict(list), defaultdict(list)
        for page, name in item_pages.categories(snapshot, pages):
            categories[page].append(name)
        for page, target, section in item_pages.links(snapshot, pages):
            if not (isinstance(target, str) and _CATEGORY_LINK.match(target)):
                links[page].append(target)
                if section and _PLOT_OR_CAST.search(section):
                    plot_links[page].append(target)
        features = {
            "categories": (categories.get(page, ()) for page in pages),
            "category_words": (self._words(categories.get(page)) for page in pages),
            "links": (links.get(page, ()) for page in pages),
        }
        bags = {kind: self.columns[kind].bag(sets) for kind, sets in features.items()}
        plots = (plot_links.get(page) or links.get(page, ()) for page in pages)
        return bags | {
            "plot_links": self.columns["links"].bag(plots) if plot_links else bags["links"]
        }

    def _words(self, names: list[str] | None) -> list[str]:
        words = re.findall(r"\w+", " ".join(names)) if names else []
        return [word for word in words if word not in self._stop_words]


def _stacked(bags: list[sparse.csr_array]) -> sparse.csr_array:
    width = max(bag.shape[1] for bag in bags)
    wide = [
        sparse.csr_array((b.data, b.indices, b.indptr), shape=(b.shape[0], width)) for b in bags
    ]
    return sparse.vstack(wide, format="csr")
