"""Making a fit, and keeping it in the store."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from seealso.errors import NotReady
from seealso.feedback.catalogue.items import Catalogue, aligned
from seealso.feedback.learning.user_items import UserItems
from seealso.feedback.ratings.models.blend_fit import Learned, fit_blend
from seealso.feedback.ratings.models.item_knn import choose_enough, content_neighbours
from seealso.feedback.records import Mix
from seealso.progress import Progress
from seealso.query.reader import Reader
from seealso.storage.feedback import arrays, rating_rows
from seealso.storage.feedback.state import RatingState, changing
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store


@dataclass(frozen=True)
class Fit:
    name: str
    arrays: Learned  # With a row for each rated item, whose keys are under "keys".

    @property
    def log_position(self) -> int:
        return int(self.arrays["log_position"])

    def aligned(self, catalogue: Catalogue) -> Learned:
        """The arrays with a row for each item of the catalogue, and zeros for the unrated."""
        return aligned(self.arrays, catalogue.places(self.arrays["keys"]), len(catalogue))


@dataclass(frozen=True)
class Material:
    """What a fit is made from, read in one transaction."""

    state: RatingState
    epoch: str
    log_position: int
    catalogue: Catalogue
    table: UserItems
    neighbours: sparse.csr_array | None  # Only `filled` has them.

    @classmethod
    def read(cls, reader: Reader, catalogue: Catalogue) -> "Material":
        snapshot = reader.snapshot
        state = RatingState.read(snapshot)
        require_ratings(state)
        (table, _), neighbours = catalogue.read_table(snapshot), None
        if state.model == "filled":
            settings = Mix(*state.mix), state.threshold
            neighbours = content_neighbours(reader.generation, catalogue, table, *settings)
        return cls(
            state, snapshot.epoch, rating_rows.log_head(snapshot), catalogue, table, neighbours
        )


def require_ratings(state: RatingState) -> None:
    if not state.ratings:
        raise NotReady("the index has no ratings yet; give it some with `seealso ratings fit`")


def make_fit(material: Material, progress: Progress) -> Fit:
    state, table, catalogue = material.state, material.table, material.catalogue
    learned: Learned = {}
    if state.model == "blend":
        learned = fit_blend(table, catalogue.features, progress)
    elif state.model == "filled":
        progress("Fitting", 0, None)
        learned = {"enough": np.array(choose_enough(table, material.neighbours))}
    rated = np.flatnonzero(table.item_counts)
    kept = {name: a[rated] if name.startswith("item_") else a for name, a in learned.items()}
    kept |= {
        "keys": np.array([catalogue.rows[place].key for place in rated]),
        "log_position": np.array(material.log_position),
    }
    return Fit(arrays.new_name(), kept)


def publish(store: Store, fit: Fit, material: Material) -> bool:
    """Store the fit. False if it is out of date: above all, if a user was erased meanwhile."""
    then = material.state
    with changing(store, RatingState) as (snapshot, state):
        if state.resets != then.resets or snapshot.epoch != material.epoch:
            return False
        if state.fit != then.fit and (state.changes_at_fit or 0) > then.changes:
            return True  # Another process has stored a newer one.
        arrays.put_fit(snapshot, state, fit.name, fit.arrays)
        rating_rows.trim_log(snapshot, fit.log_position)
        state.changes_at_fit = then.changes
        if state.changes == then.changes:
            state.lowest = float(material.table.values.min())
            state.highest = float(material.table.values.max())
    return True


def load_fit(snapshot: Snapshot, state: RatingState) -> Fit | None:
    """The stored fit, or None if it is missing or damaged."""
    found = arrays.load_fit(snapshot, state)
    return None if found is None else Fit(state.fit, found)
