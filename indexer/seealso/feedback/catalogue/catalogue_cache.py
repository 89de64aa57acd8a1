"""Keeps a catalogue between calls, and decides how many of a large site's pages it holds.

A partial catalogue takes a tenth of a second, for each call that needs other pages. A whole one
takes seconds, and then serves every call until a page changes.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from seealso.feedback.catalogue.content import PageBags
from seealso.feedback.catalogue.items import Catalogue, PagesNeeded
from seealso.feedback.learning.user_items import Array
from seealso.query.reader import Reader
from seealso.storage.feedback.state import RatingState

Result = TypeVar("Result")

_NO_PAGES = np.zeros(0, int)
_WIDENINGS = 3  # A process that has needed more pages so often will go on asking, and reads all.
_MOST_PAGES_KEPT = 5_000  # Of those that earlier calls needed.


class CatalogueCache:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._pages: PageBags | None = None
        self._catalogue: Catalogue | None = None
        self._item_changes = self._items_named = -1
        self._only: Array | None = _NO_PAGES
        self._widenings, self._has_seen_changes = 0, False

    def with_needed_pages(self, answer: Callable[[], Result]) -> Result:
        """Try an answer that takes a partial catalogue, until that holds what it needs."""
        is_first_try = True
        while True:
            try:
                return answer()
            except PagesNeeded as needed:
                if is_first_try and self._only is not None and len(self._only) > _MOST_PAGES_KEPT:
                    self._only = _NO_PAGES
                is_first_try = False
                self.widen(needed.keys)

    def widen(self, page_keys: Array | None = None) -> None:
        """Hold these pages too, or without keys all."""
        if self._only is not None:
            self._widenings += 1
            if page_keys is None or self._widenings > self._most_widenings():
                self._only = None
            else:
                self._only = np.union1d(self._only, page_keys)
            if self._catalogue is not None and self._catalogue.large:
                self._catalogue = None

    def _most_widenings(self) -> int:
        """Where pages change, a whole catalogue waits until partial ones have cost as much."""
        if not (self._has_seen_changes and self._catalogue):
            return _WIDENINGS
        return max(self._catalogue.site_pages // len(self._catalogue), _WIDENINGS)

    def at(self, reader: Reader, whole: bool = True) -> Catalogue:
        """Unless it is to be `whole`, call this within `with_needed_pages`."""
        snapshot = reader.snapshot
        state, origin = RatingState.read(snapshot), (snapshot.epoch, snapshot.state().generation)
        is_rebuilt = not self._pages or self._pages.origin != origin
        if not self._pages or is_rebuilt:
            self._pages = PageBags(snapshot)
        known, self._catalogue = self._catalogue, None
        changed = self._pages.follow(snapshot)
        if known is not None and (
            is_rebuilt
            or self._item_changes != state.item_changes
            or (changed and known.concerns(snapshot, changed))
            or (self._items_named != state.items_named and not known.take_in_named(snapshot))
        ):
            known, self._only, self._widenings, self._has_seen_changes = None, _NO_PAGES, 0, True
        self._catalogue = known
        if whole:
            self.widen()
        if self._catalogue is None:
            self._catalogue = Catalogue(reader, self._pages, self._only)
        self._item_changes, self._items_named = state.item_changes, state.items_named
        return self._catalogue
