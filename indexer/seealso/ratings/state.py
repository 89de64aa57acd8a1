"""The counters and settings of the stored ratings."""

import sqlite3
from dataclasses import asdict, dataclass, fields
from typing import Self

from seealso.ratings.shapes import Mix, RatingModel


@dataclass
class State:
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
    def read(cls, db: sqlite3.Connection) -> Self:
        rows = db.execute("SELECT name, value FROM rating_state")
        return cls(**{name: value for name, value in rows if name in _NAMES})

    def write(self, db: sqlite3.Connection) -> None:
        db.executemany("INSERT OR REPLACE INTO rating_state VALUES (?, ?)", asdict(self).items())

    @property
    def mix(self) -> Mix:
        return Mix(self.text, self.categories, self.links)

    @property
    def scale(self) -> tuple[float, float] | None:
        if self.lowest is None or self.highest is None:
            return None
        return self.lowest, self.highest

    def widen(self, lowest: float, highest: float) -> None:
        low, high = self.scale or (lowest, highest)
        self.lowest, self.highest = min(low, lowest), max(high, highest)

    def drop_fit(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM rating_model")
        self.fit = ""
        self.resets += 1


_NAMES = frozenset(field.name for field in fields(State))
