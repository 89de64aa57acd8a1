"""Making a fit, and keeping it in the store."""

import io
import secrets
import sqlite3
import zlib
from dataclasses import dataclass

import numpy as np

from seealso.errors import NotReady
from seealso.progress import Progress
from seealso.ratings.blend_fit import Learned, fit_blend
from seealso.ratings.catalogue import Catalogue
from seealso.ratings.neighbourhood import choose_enough, content_neighbours
from seealso.ratings.rating_writes import changing
from seealso.ratings.state import State
from seealso.ratings.table import Table
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store

LAYOUT = 2  # Of the arrays. A fit of another layout is made again.


@dataclass(frozen=True)
class Fit:
    name: str
    arrays: Learned  # With a row for each rated item, whose keys are under "keys".

    @property
    def log_position(self) -> int:
        return int(self.arrays["log_position"])

    def aligned(self, catalogue: Catalogue) -> Learned:
        """With a row for each of the catalogue's items; zeros for those that were not rated."""
        places = catalogue.places(self.arrays["keys"])
        arrays = dict(self.arrays)
        for name, rows in self.arrays.items():
            if name.startswith("item_"):
                arrays[name] = np.zeros((len(catalogue), *rows.shape[1:]), rows.dtype)
                arrays[name][places[places >= 0]] = rows[places >= 0]
        return arrays


@dataclass(frozen=True)
class Material:
    """What a fit is made from, read in one transaction."""

    state: State
    epoch: str
    log_position: int
    catalogue: Catalogue
    table: Table

    @classmethod
    def read(cls, snapshot: Snapshot, catalogue: Catalogue) -> "Material":
        state = State.read(snapshot.db)
        require_ratings(state)
        query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'rating_log'"
        (position,) = snapshot.db.execute(query).fetchone()
        return cls(state, snapshot.epoch, position, catalogue, catalogue.read_table(snapshot)[0])


def require_ratings(state: State) -> None:
    if not state.ratings:
        raise NotReady("the index has no ratings yet; give it some with `seealso ratings fit`")


def make_fit(material: Material, progress: Progress) -> Fit:
    state, table, catalogue = material.state, material.table, material.catalogue
    learned: Learned = {}
    if state.model == "blend":
        learned = fit_blend(table, catalogue.features, progress)
    elif state.model == "filled":
        progress("Fitting", 0, None)
        neighbours = content_neighbours(table, catalogue.similarities, state.mix, state.threshold)
        learned = {"enough": np.array(choose_enough(table, neighbours))}
    rated = np.flatnonzero(table.item_counts)
    arrays = {name: a[rated] if name.startswith("item_") else a for name, a in learned.items()}
    arrays |= {
        "keys": np.array([catalogue.rows[place].key for place in rated]),
        "log_position": np.array(material.log_position),
    }
    return Fit(secrets.token_hex(8), arrays)


def publish(store: Store, fit: Fit, material: Material) -> bool:
    """Store the fit. False if it is out of date: above all, if a user was erased meanwhile."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **fit.arrays)
    blob, then = buffer.getbuffer(), material.state
    with changing(store) as (db, state):
        if state.resets != then.resets or Snapshot(db, store.folder).epoch != material.epoch:
            return False
        if state.fit != then.fit and (state.changes_at_fit or 0) > then.changes:
            return True  # Another process has stored a newer one.
        db.execute("DELETE FROM rating_model")
        db.execute("INSERT INTO rating_model VALUES (?, ?)", (zlib.crc32(blob, LAYOUT), blob))
        db.execute("DELETE FROM rating_log WHERE position <= ?", (fit.log_position,))
        state.fit, state.changes_at_fit = fit.name, then.changes
        if state.changes == then.changes:
            state.lowest = float(material.table.values.min())
            state.highest = float(material.table.values.max())
    return True


def load_fit(db: sqlite3.Connection, name: str) -> Fit | None:
    """None if it is missing or damaged."""
    query = "SELECT checksum, CAST(arrays AS BLOB) FROM rating_model"
    checksum, blob = db.execute(query).fetchone() or (None, b"")
    if checksum != zlib.crc32(blob, LAYOUT):
        return None
    with np.load(io.BytesIO(blob), allow_pickle=False) as arrays:
        return Fit(name, dict(arrays))
