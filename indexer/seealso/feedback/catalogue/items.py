"""The items at one moment, numbered from 0, with their pages' content."""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from seealso.feedback.catalogue.content import Columns, PageBags, PageVectors
from seealso.feedback.catalogue.features import KINDS, ItemFeatures, principal_parts, weighted
from seealso.feedback.catalogue.paper_similarity import PaperFeatures
from seealso.feedback.catalogue.titles import split_year
from seealso.feedback.learning.user_items import Array, UserHistory, UserItems
from seealso.query.reader import Reader
from seealso.storage.feedback import item_rows, rating_rows
from seealso.storage.feedback.item_pages import keys_named, page_named
from seealso.storage.snapshot import Snapshot
from seealso.text.normal_forms import fold_accents, fold_case

# Years are put in overlapping bins of these widths, so that near years share more features.
YEAR_BINS = (2, 6, 16, 40)
LARGE_PAGES = 30_000
SAMPLE_PAGES = 2_800


class PagesNeeded(Exception):
    """A partial catalogue lacks the pages with these keys; with None, all pages are needed."""

    def __init__(self, keys: Array | None = None) -> None:
        self.keys = keys


class Catalogue:
    """Where each page of a large site is an item, reading them all takes seconds.

    So with `only`, it holds just the stored items, a sample, and the pages with these keys. No
    answer depends on that, since the sample alone decides how features are weighted.
    """

    def __init__(
        self, reader: Reader, pages: PageBags | None = None, only: Array | None = None
    ) -> None:
        snapshot, table = reader.snapshot, reader.table
        self.language = snapshot.language
        self.pages = pages or PageBags(snapshot)
        self.by_page, self.holds_all_pages = item_rows.item_sources(snapshot)
        self.rows = item_rows.stored(snapshot, self.by_page)
        self._keys = np.array([row.key for row in self.rows], np.int64)  # Ascending,
        self._key_places = np.arange(len(self.rows))  # and where each one's row is.
        self.site_pages = int(np.count_nonzero(table.shown))
        self.large = self.holds_all_pages and self.site_pages >= LARGE_PAGES
        self._sample_keys = table.keys[table.sample(SAMPLE_PAGES) if self.large else []]
        self._held = (
            np.union1d(only, self._sample_keys) if self.large and only is not None else None
        )
        if self.holds_all_pages:
            taken = {name for row in self.rows for name in (row.id, row.page)}
            found = item_rows.pages_as_items(
                snapshot, None if self._held is None else self._held.tolist()
            )
            self.rows += [row for row in found if row.id not in taken]
        self._by_id = {row.id: place for place, row in enumerate(self.rows)}
        self.hidden = np.array([row.hidden for row in self.rows], bool)
        self.barred = self.hidden | np.array([row.never_recommend for row in self.rows], bool)
        shown = [None if row.hidden else row.page_key for row in self.rows]
        self.bags, self.vectors = (
            self.pages.of(snapshot, shown),
            PageVectors(reader.generation, shown),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def need(self, page_keys: Array | None = None) -> None:
        """Raise PagesNeeded unless it holds these pages, or without keys all."""
        if self._held is not None and (
            page_keys is None or not np.isin(page_keys, np.append(self._held, self.page_keys)).all()
        ):
            raise PagesNeeded(page_keys)

    def need_named(self, snapshot: Snapshot, names: Iterable[str]) -> None:
        if self._held is not None:
            others = (name for name in names if name not in self._by_id)
            self.need(np.array([key for name in others for key in keys_named(snapshot, name)], int))

    def concerns(self, snapshot: Snapshot, page_keys: list[int]) -> bool:
        """Whether a change of these pages may have changed an item."""
        if self.by_page or np.isin(page_keys, self.page_keys).any():
            return bool(page_keys)
        return item_rows.have_items(snapshot, page_keys)

    def take_in_named(self, snapshot: Snapshot) -> bool:
        """Take in the items that ratings have named since. False unless all are pages held here."""
        rows = item_rows.stored(snapshot, self.by_page, after=int(self._keys.max(initial=0)))
        places = [self._by_page.get(row.page or "", -1) for row in rows]
        if not all(
            place >= 0 and not self.rows[place].key and self.rows[place].id == row.id
            for row, place in zip(rows, places, strict=True)
        ):
            return False
        for row, place in zip(rows, places, strict=True):
            self.rows[place] = row
        self._keys = np.append(self._keys, np.array([row.key for row in rows], np.int64))
        self._key_places = np.append(self._key_places, np.array(places, np.int64))
        return True

    def find(self, snapshot: Snapshot, name: str, *, loosely: bool = False) -> int | None:
        """The place of a visible item, found by its id or, where ratings name pages, by its page.

        With `loosely`, its title or its page always serves, but a number is still an id.
        """
        place = self._by_id.get(name)
        loosely = loosely and not name.isdecimal()
        if place is None and loosely:
            place = self._by_title.get(fold_case(name, self.language))
        if place is None and (loosely or self.by_page):
            place = self._by_page.get(page_named(snapshot, name) or "")
        return None if place is None or self.hidden[place] else place

    def search(self, snapshot: Snapshot, text: str, k: int) -> list[tuple[str, str]]:
        """The id and title of the item that the text names, and of those with its words."""
        starts = [f" {word}" for word in _title_words(text, self.language).split()]
        holding = (at for at, title in self._searched if starts and all(s in title for s in starts))
        named = self._by_id.get(text), self.find(snapshot, text, loosely=True)
        places = dict.fromkeys(
            [*(at for at in named if at is not None and not self.hidden[at]), *islice(holding, k)]
        )
        return [(self.rows[at].id, self.rows[at].title) for at in list(places)[:k]]

    def find_all(self, snapshot: Snapshot, names: Iterable[str]) -> Array:
        """The places of the items with these ids, titles or pages. Other names are left out."""
        found = (self.find(snapshot, name, loosely=True) for name in names)
        return np.array([place for place in found if place is not None], np.int32)

    def place_of(self, item: str | None, page: str | None) -> int:
        """The place of the item with this id, or else of one with this page, or else -1."""
        return self._by_id.get(item or "", self._by_page.get(page or "", -1))

    def offered(
        self,
        snapshot: Snapshot,
        taken: Array,
        exclude: Sequence[str] = (),
        genres: Sequence[str] = (),
        among: Array | None = None,
    ) -> Array:
        """The items that a personal list may hold: no edition of a `taken` or excluded one."""
        allowed = ~self.barred & self.of_genres(genres) if genres else ~self.barred
        items = np.flatnonzero(allowed) if among is None else among[allowed[among]]
        left_out = np.append(taken, self.find_all(snapshot, exclude))
        return items[~np.isin(self.works[items], self.works[left_out])]

    def best(self, items: Array, scores: Array, wanted: slice, ties: Array | float = 0) -> Array:
        """Places in `items`, the best first, with one edition of each work. `ties` break ties."""
        scores = scores.astype(np.float32)  # So that the order of a sum decides no tie.
        reach = wanted.stop + np.count_nonzero(self.works != np.arange(len(self)))
        order = np.arange(len(items))
        if len(items) > reach:
            order = order[scores >= np.partition(scores, -reach)[-reach]]
        keys = self.id_ranks[items], -np.broadcast_to(ties, len(items)), -scores
        order = order[np.lexsort([key[order] for key in keys])]
        return order[np.sort(np.unique(self.works[items[order]], return_index=True)[1])][wanted]

    def with_page(self, page_key: int) -> Array:
        return np.flatnonzero(self.page_keys == page_key)

    def with_pages(self, page_keys: Array) -> Array:
        """One item for each of these pages that has any."""
        self.need(page_keys)
        found = self._by_page_key[page_keys[page_keys < len(self._by_page_key)]]
        return found[found >= 0]

    def places(self, keys: Array) -> Array:
        """The place of each stored item; -1 for one that is gone."""
        at = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where(self._keys[at] == keys, self._key_places[at], -1).astype(np.int32)

    def read_table(self, snapshot: Snapshot) -> tuple[UserItems, Array]:
        """All ratings, and the key of each user."""
        found = rating_rows.all_ratings(snapshot)
        first = np.diff(found["rater"], prepend=-1) != 0
        users, shape = np.cumsum(first, dtype=np.int32) - 1, (int(first.sum()), len(self))
        table = UserItems(users, self.places(found["item"]), found["rating"].copy(), shape)
        return table, found["rater"][first]

    def of_genres(self, genres: Sequence[str]) -> Array:
        """Which items have one of these as a genre, or as a category of their page."""
        wanted = {fold_case(genre, self.language) for genre in genres}
        found = np.zeros(len(self), bool)
        for bag, columns in (
            self._genres,
            (self.bags["categories"], self.pages.columns["categories"]),
        ):
            numbers = [columns.numbers[name] for name in wanted if name in columns.numbers]
            found |= bag[:, [n for n in numbers if n < bag.shape[1]]].sum(axis=1) > 0
        return found

    def history(self, snapshot: Snapshot, user: str | None) -> UserHistory:
        keys, values, fitted = rating_rows.history(snapshot, user)
        return UserHistory(self.places(keys), values, fitted)

    @cached_property
    def works(self) -> Array:
        """For each item, the first that has its page; without a page, its title and year."""
        first: dict[object, int] = {}
        names = (row.page_key or (row.title.casefold(), row.year) for row in self.rows)
        return np.array([first.setdefault(name, at) for at, name in enumerate(names)], np.int32)

    @cached_property
    def described(self) -> Array:
        """Which items have a page, a genre or a year."""
        blocks = self.features.blocks
        return np.any([np.diff(rows.indptr) for kind, rows in blocks.items() if kind != "size"], 0)

    @cached_property
    def sample(self) -> Array:
        """Items from all over a large site in a random order, the same in every process."""
        return self.with_pages(self._sample_keys)

    @cached_property
    def id_ranks(self) -> Array:
        """Each item's rank by id, which breaks ties whatever the order of loading."""
        return np.argsort(sorted(range(len(self)), key=lambda place: self.rows[place].id))

    @cached_property
    def features(self) -> ItemFeatures:
        years = [row.year or split_year(row.title)[1] for row in self.rows]
        counts = [
            self.vectors.words(),
            *(self.bags[kind].sum(axis=1) for kind in ("categories", "links")),
        ]
        doublings = list(zip(*np.frexp(counts)[1].tolist(), strict=True))
        derived = {
            "genres": self._genres[0],
            "years": _bag_of(years, _year_bins)[0],
            "size": _bag_of(doublings, _size_steps)[0],
        }
        sample, bags = self.sample if self.large else slice(None), self.bags | derived
        sets = {kind: weighted(bag, sample) for kind, bag in bags.items() if kind in KINDS}
        meaning = principal_parts(self.vectors.meaning, sample)
        return ItemFeatures(sets | {"text": self.vectors.terms, "meaning": meaning})

    @cached_property
    def paper_features(self) -> PaperFeatures:
        return self.paper_features_of(np.arange(len(self)))

    def paper_features_of(self, items: Array) -> PaperFeatures:
        bags = {kind: bag[items] for kind, bag in self.bags.items()}
        keys = np.where(self.hidden, -1, self.page_keys)[items]
        return PaperFeatures(bags | {"text": self.vectors.counts(items)}, keys)

    @cached_property
    def _genres(self) -> tuple[sparse.csr_array, Columns]:
        def folded(genres: str) -> list[str]:
            return [fold_case(name, self.language) for name in json.loads(genres)]

        return _bag_of([row.genres for row in self.rows], folded)

    @cached_property
    def _by_page(self) -> dict[str, int]:
        return {row.page: at for at, row in reversed(list(enumerate(self.rows))) if row.page}

    @cached_property
    def _by_page_key(self) -> Array:
        places = np.full(self.page_keys.max(initial=0) + 2, -1)  # The last is for no page.
        places[self.page_keys] = self.works
        return places[:-1]

    @cached_property
    def _by_title(self) -> dict[str, int]:
        shown = [(place, row) for place, row in enumerate(self.rows) if not row.hidden]
        return {fold_case(row.title, self.language): place for place, row in reversed(shown)}

    @cached_property
    def _searched(self) -> list[tuple[int, str]]:
        shown = ((at, row.title) for at, row in enumerate(self.rows) if not row.hidden)
        titles = ((at, _title_words(title, self.language)) for at, title in shown)
        return sorted(titles, key=lambda one: (len(one[1]), one[1]))

    @cached_property
    def page_keys(self) -> Array:
        """The key of each item's page, or -1."""
        return np.array([row.page_key or -1 for row in self.rows], int)


def aligned(arrays: Mapping[str, Array], places: Array, items: int) -> dict[str, Array]:
    """Move the rows of a fit's item arrays to these places among so many. Others get zeros."""
    found = dict(arrays)
    for name, rows in arrays.items():
        if name.startswith("item_"):
            found[name] = np.zeros((items, *rows.shape[1:]), rows.dtype)
            found[name][places[places >= 0]] = rows[places >= 0]
    return found


def _title_words(title: str, language: str) -> str:
    return re.sub(r"\W+", " ", f" {fold_accents(title, language)}")


def _year_bins(year: int | None) -> list[tuple[int, int, int]]:
    if year is None:
        return []
    return [
        (width, shift, (year + shift) // width) for width in YEAR_BINS for shift in (0, width // 2)
    ]


def _size_steps(doublings: tuple[int, ...]) -> list[tuple[int, int]]:
    """A feature for each doubling of each size: much is written about notable things."""
    return [(kind, step) for kind, count in enumerate(doublings) for step in range(count + 1)]


def _bag_of(
    values: Sequence[Hashable], features: Callable[[Any], Iterable[Hashable]]
) -> tuple[sparse.csr_array, Columns]:
    """A row for each value. There are few distinct ones, and each is worked out once."""
    distinct: dict[Hashable, int] = {}
    rows = np.array([distinct.setdefault(value, len(distinct)) for value in values], np.int32)
    columns = Columns()
    return columns.bag(map(features, distinct))[rows], columns
