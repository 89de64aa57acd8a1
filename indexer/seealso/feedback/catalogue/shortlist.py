"""The items worth scoring for a personal list, where every page of a large site is an item.

Nobody has taken most of those pages, so only their likeness to the user's own speaks for them, and
the stored lists already name the pages that are most alike.
"""

from dataclasses import dataclass

import numpy as np

from seealso.feedback.catalogue.features import ItemFeatures
from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.learning import choice
from seealso.feedback.learning.item_factors import Spectrum
from seealso.feedback.learning.user_items import Array
from seealso.models.blend.stored_lists import StoredLists
from seealso.query.reader import Reader

LARGEST_SHARE = 0.2  # If a shortlist would hold more of the pages, all are scored in that time.
NEIGHBOURS = 1_500  # They are shared out among the user's items.
LEAST_NEIGHBOURS_EACH = 3
POPULAR = 5  # The neighbours of so many count too, for a user who has few items.
SAMPLE = 400  # Of all other items. They stand for the rest, and fill a list of up to half as many.


@dataclass(frozen=True)
class Shortlist:
    items: Array  # Ascending.
    stand_for: Array  # The number of the catalogue's items that each represents.
    unlisted: int

    def places(self, items: Array) -> Array:
        """Where these are in the shortlist, or -1."""
        at = self.items.searchsorted(items).clip(max=len(self.items) - 1)
        return np.where(self.items[at] == items, at, -1).astype(np.int32)

    def signals(
        self, features: ItemFeatures, spectrum: Spectrum, counts: Array
    ) -> choice.ChoiceSignals:
        """The features are those of the whole catalogue, and the others those of these items."""
        some = ItemFeatures({kind: rows[self.items] for kind, rows in features.blocks.items()})
        return choice.ChoiceSignals(some, spectrum, counts, unlisted=self.unlisted)

    def log_chances(self, logits: Array) -> Array:
        """The log of the softmax over the whole catalogue, as the sample estimates it."""
        weights = np.log(self.stand_for)
        return choice.log_chances(logits + weights) - weights


def suits(catalogue: Catalogue, exclude: list[str], genres: list[str], wanted: slice) -> bool:
    """A list of some genres, or a very long one, needs all items."""
    return catalogue.large and not genres and 2 * (wanted.stop + len(exclude)) <= SAMPLE


def shortlist(reader: Reader, catalogue: Catalogue, own: Array, taken: Array) -> Shortlist | None:
    """For a user with the items `own`. `taken` are all that anybody took, the most taken first."""
    table, lists = reader.table, reader.generation[StoredLists]
    pages = table.numbers_of(catalogue.page_keys[np.append(own, taken[:POPULAR])])
    pages = pages[pages >= 0]
    each = max(NEIGHBOURS // max(len(pages), 1), LEAST_NEIGHBOURS_EACH)
    near = [lists.pages[pages, :each].ravel() - 1, np.flatnonzero(table.changed)]
    near += [lists.ranked(reader.generation.query(int(n)))[0] for n in pages[table.changed[pages]]]
    found = np.concatenate(near)
    found = found[(found >= 0) & table.shown[found]]
    chosen = np.unique(np.concatenate([own, taken, catalogue.with_pages(table.keys[found])]))
    if len(chosen) > LARGEST_SHARE * catalogue.site_pages:
        return None
    sample = np.setdiff1d(catalogue.sample[:SAMPLE], chosen)
    items = np.union1d(chosen, sample)
    others = (catalogue.site_pages - len(chosen)) / max(len(sample), 1)
    return Shortlist(
        items, np.where(np.isin(items, sample), others, 1), catalogue.site_pages - len(items)
    )
