"""The counters and settings of the stored ratings, and the transaction that changes them."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Literal, Self

from seealso.storage.snapshot import Snapshot
from seealso.storage.store import FILE_NAME, Store

RatingModel = Literal["blend", "filled", "item-knn"]


@dataclass
class RatingState:
    ratings: int = 0
    lowest: float | None = None  # The scale. A rating widens it; a fit measures it again.
    highest: float | None = None
    changes: int = 0  # Ratings ever added, changed or deleted,
    changes_at_fit: int | None = None  # and how many of those the last fit saw.
    item_changes: int = 0
    items_named: int = 0  # Items that came by being rated, which is not among those changes.
    resets: int = 0  # Imports and erasures: changes that the log does not tell.
    clears: int = 0  # Replacements of all ratings.
    fit: str = ""  # The name of the stored fit; empty when there is none.
    model: RatingModel = "blend"
    kind: str = ""  # The word that marks the pages of items, such as "film".
    text: float = 1.0  # The mix of `filled`,
    categories: float = 1.0
    links: float = 1.0
    threshold: float = 0.0  # and the similarity that a neighbour must pass.

    @classmethod
    def read(cls, snapshot: Snapshot) -> Self:
        rows = snapshot.db.execute("SELECT name, value FROM rating_state")
        return cls(**{name: value for name, value in rows if name in _NAMES})

    @property
    def mix(self) -> tuple[float, float, float]:
        return self.text, self.categories, self.links

    @property
    def scale(self) -> tuple[float, float] | None:
        if self.lowest is None or self.highest is None:
            return None
        return self.lowest, self.highest

    def widen(self, lowest: float, highest: float) -> None:
        low, high = self.scale or (lowest, highest)
        self.lowest, self.highest = min(low, lowest), max(high, highest)

    def drop_fit(self, snapshot: Snapshot) -> None:
        snapshot.db.execute("DELETE FROM rating_model")
        self.fit = ""
        self.resets += 1


_NAMES = frozenset(field.name for field in fields(RatingState))


@contextmanager
def changing(store: Store) -> Iterator[tuple[Snapshot, RatingState]]:
    """A transaction that leaves no copy of what it deletes in the file's free pages."""
    with store.write() as db:
        before = db.execute("PRAGMA secure_delete").fetchone()[0]
        db.execute("PRAGMA secure_delete = ON")
        try:
            snapshot = Snapshot(db, store.folder)
            state = RatingState.read(snapshot)
            yield snapshot, state
            db.executemany(
                "INSERT OR REPLACE INTO rating_state VALUES (?, ?)", asdict(state).items()
            )
        finally:
            db.execute(f"PRAGMA secure_delete = {('OFF', 'ON', 'FAST')[before]}")


@contextmanager
def scratch_copy(store: Store) -> Iterator[Store]:
    """A copy of the store to try ratings in."""
    with tempfile.TemporaryDirectory() as scratch:
        with store.read() as snapshot, closing(sqlite3.connect(Path(scratch, FILE_NAME))) as db:
            snapshot.db.backup(db)
        with Store(Path(scratch), durable=False) as copy:
            yield copy
