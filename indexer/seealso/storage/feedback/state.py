"""The counters and settings of ratings and of events, and the transaction that changes them."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Self, TypeVar

from seealso.settings import RatingModel
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import FILE_NAME, Store

DEFAULT_KEEP_DAYS = 730


@dataclass
class Counters:
    TABLE: ClassVar[str]
    MODEL_TABLE: ClassVar[str]

    fit: str = ""  # The name of the stored fit; empty when there is none.
    resets: int = 0  # Changes that a reader cannot follow step by step, such as erasures.

    @classmethod
    def read(cls, snapshot: Snapshot) -> Self:
        rows = snapshot._db.execute(f"SELECT name, value FROM {cls.TABLE}")
        return cls(**{name: value for name, value in rows if name in cls.__dataclass_fields__})

    def drop_fit(self, snapshot: Snapshot) -> None:
        snapshot._db.execute(f"DELETE FROM {self.MODEL_TABLE}")
        self.fit = ""


@dataclass
class EventState(Counters):
    TABLE, MODEL_TABLE = "event_state", "event_model"

    secret: bytes = b""  # The key of the visitors' hashes; the first write draws it.
    last: int = 0  # The number of the last event,
    last_at_fit: int = 0  # and of the last that a fit has seen.
    weights: str = ""  # What `together` has learned, as JSON by name, or empty.
    keep_days: int = DEFAULT_KEEP_DAYS
    limit_applied: bool = False  # Whether that limit was asked for, or has deleted anything.
    expired_on: int = 0  # The day on which old events were last deleted.
    box: bool = False  # Whether the box reports what it shows,
    compare: str = ""  # the two models between which it splits visitors,
    compared_from: int = 0  # and from which day.
    impressions: int = 0
    uncalibrated: int = 0  # Changes of the impressions since the last calibration.
    calibration: str = ""  # As JSON; empty while clicks tell no answer from another.

    @property
    def keeps_no_archive(self) -> bool:
        """Whether old events are always refused, so that what has expired cannot come back."""
        return bool(self.limit_applied) or self.keep_days != DEFAULT_KEEP_DAYS


@dataclass
class RatingState(Counters):
    TABLE, MODEL_TABLE = "rating_state", "rating_model"

    ratings: int = 0
    lowest: float | None = None  # The scale. A rating widens it; a fit measures it again.
    highest: float | None = None
    changes: int = 0  # Ratings ever added, changed or deleted,
    changes_at_fit: int | None = None  # and how many of those the last fit saw.
    item_changes: int = 0
    items_named: int = 0  # Items that came by being rated, which is not among those changes.
    clears: int = 0  # Replacements of all ratings.
    model: RatingModel = "blend"
    kind: str = ""  # The word that marks the pages of items, such as "film".
    text: float = 1.0  # The mix of `filled`,
    categories: float = 1.0
    links: float = 1.0
    threshold: float = 0.0  # and the similarity that a neighbour must pass.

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
        super().drop_fit(snapshot)
        self.resets += 1


_Counters = TypeVar("_Counters", bound=Counters)


@contextmanager
def changing(store: Store, kind: type[_Counters]) -> Iterator[tuple[Snapshot, _Counters]]:
    """A transaction, at whose end the state is stored as it then is."""
    with store.write() as db:
        snapshot = Snapshot(db, store.folder)
        with changing_in(snapshot, kind) as state:
            yield snapshot, state


@contextmanager
def changing_in(snapshot: Snapshot, kind: type[_Counters]) -> Iterator[_Counters]:
    """The same within a transaction that the caller holds."""
    state = kind.read(snapshot)
    yield state
    snapshot._db.executemany(f"REPLACE INTO {kind.TABLE} VALUES (?, ?)", asdict(state).items())


@contextmanager
def scratch_copy(snapshot: Snapshot) -> Iterator[Store]:
    """A copy of the store to try ratings in."""
    with tempfile.TemporaryDirectory() as scratch:
        with closing(sqlite3.connect(Path(scratch, FILE_NAME))) as db:
            snapshot._db.backup(db)
        with Store(Path(scratch), durable=False) as copy:
            yield copy
