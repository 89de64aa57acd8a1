"""The tables of reader studies: the pairs to rate, who is invited, and what they answered."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from seealso.storage.identities import identify
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store


@dataclass(frozen=True, slots=True)
class Study:
    key: int
    name: str
    models: tuple[str, ...]
    targets: int
    subtests: int
    closed: bool
    pairs: int
    readers: int
    answers: int


class StudyPair(NamedTuple):
    """A recommendation. When several models make it, it is rated once and counts for each."""

    target: str
    other: str
    models: tuple[str, ...]


class StoredPair(NamedTuple):
    key: int
    subtest: int
    pair: StudyPair
    pages: tuple[int, int] | None  # The keys of its pages; None once one is hidden or deleted.


class Participant(NamedTuple):
    key: int
    study: int
    name: str
    subtest: int
    closed: bool  # Whether the study is.


class Answer(NamedTuple):
    reader: str
    pair: int
    subtest: int
    target: str
    other: str
    models: tuple[str, ...]
    rating: int | None  # None is a skip.
    time: float  # Seconds since 1970.


_READERS = """SELECT study_readers.key, study, study_readers.name, subtest, closed
              FROM study_readers JOIN studies ON studies.key = study"""
# A deleted page has no id once another page has taken it.
_PAIRS = """(SELECT pair.key, study, subtest, models,
                 coalesce(a.page_id, 'deleted page ' || a.key) AS target_id,
                 coalesce(b.page_id, 'deleted page ' || b.key) AS other_id
             FROM study_pairs pair
             JOIN identities a ON a.key = target JOIN identities b ON b.key = other)"""


class StudyTables:
    """Reads and writes inside the snapshot's transaction. A `study` is a study's key."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._db = snapshot._db

    def studies(self) -> list[Study]:
        """All studies, the oldest first."""
        rows = self._db.execute(
            """SELECT key, name, models, targets, subtests, closed,
                (SELECT count(*) FROM study_pairs WHERE study = studies.key),
                (SELECT count(*) FROM study_readers WHERE study = studies.key),
                (SELECT count(*) FROM study_readers JOIN study_answers ON reader = study_readers.key
                 WHERE study = studies.key)
            FROM studies ORDER BY key"""
        )
        return [
            Study(key, name, tuple(json.loads(models)), targets, subtests, bool(closed), *counts)
            for key, name, models, targets, subtests, closed, *counts in rows
        ]

    def add_study(
        self, name: str, models: Sequence[str], targets: int, dealt: Sequence[tuple[StudyPair, int]]
    ) -> None:
        """`dealt` has each pair with its subtest."""
        key = self._db.execute(
            "INSERT INTO studies (name, models, targets, subtests) VALUES (?, ?, ?, ?)",
            (name, json.dumps(models), targets, 1 + max(subtest for _, subtest in dealt)),
        ).lastrowid
        for pair, subtest in dealt:
            pages = identify(self._db, pair.target), identify(self._db, pair.other)
            self._db.execute(
                "INSERT INTO study_pairs (study, subtest, target, other, models)"
                " VALUES (?, ?, ?, ?, ?)",
                (key, subtest, *pages, json.dumps(pair.models)),
            )

    def set_closed(self, study: int, closed: bool) -> None:
        self._db.execute("UPDATE studies SET closed = ? WHERE key = ?", (closed, study))

    def delete_study(self, study: int) -> None:
        for reader in self.readers(study):
            self.erase_reader(reader.key)
        self._db.execute("DELETE FROM study_pairs WHERE study = ?", (study,))
        self._db.execute("DELETE FROM studies WHERE key = ?", (study,))

    def pairs(self, study: int, subtests: Iterable[int]) -> list[StoredPair]:
        rows = self._db.execute(
            f"""SELECT key, subtest, target_id, other_id, models,
                (SELECT key FROM visible_pages WHERE id = target_id),
                (SELECT key FROM visible_pages WHERE id = other_id)
            FROM {_PAIRS} WHERE study = ? AND subtest IN (SELECT value FROM json_each(?))
            ORDER BY key""",
            (study, json.dumps(list(subtests))),
        )
        return [
            StoredPair(
                key,
                subtest,
                StudyPair(target, other, tuple(json.loads(models))),
                a and b and (a, b),
            )
            for key, subtest, target, other, models, a, b in rows
        ]

    def readers(self, study: int) -> list[Participant]:
        rows = self._db.execute(f"{_READERS} WHERE study = ? ORDER BY 1", (study,))
        return list(map(Participant._make, rows))

    def reader_with(self, digest: bytes) -> Participant | None:
        row = self._db.execute(f"{_READERS} WHERE digest = ?", (digest,)).fetchone()
        return row and Participant(*row)

    def put_reader(self, study: int, name: str, subtest: int, digest: bytes | None) -> None:
        """Add a reader, or replace a known one's digest. With None, no token works."""
        self._db.execute(
            """INSERT INTO study_readers (study, name, subtest, digest) VALUES (?, ?, ?, ?)
               ON CONFLICT (study, name) DO UPDATE SET digest = excluded.digest""",
            (study, name, subtest, digest),
        )

    def erase_reader(self, reader: int) -> None:
        self._db.execute("DELETE FROM study_answers WHERE reader = ?", (reader,))
        self._db.execute("DELETE FROM study_readers WHERE key = ?", (reader,))

    def answers(self, study: int) -> list[Answer]:
        rows = self._db.execute(
            f"""SELECT reader.name, pair.key, pair.subtest, target_id, other_id, models, rating,
                time
            FROM study_readers AS reader
            JOIN study_answers AS answer ON answer.reader = reader.key
            JOIN {_PAIRS} AS pair ON pair.key = answer.pair
            WHERE reader.study = ? ORDER BY reader.key, pair.key""",
            (study,),
        )
        return [
            Answer(reader, pair, subtest, target, other, tuple(json.loads(models)), *given)
            for reader, pair, subtest, target, other, models, *given in rows
        ]

    def ratings_by(self, reader: int) -> dict[int, int | None]:
        """The reader's ratings, by the key of each pair that they have answered."""
        query = "SELECT pair, rating FROM study_answers WHERE reader = ?"
        return dict(self._db.execute(query, (reader,)))

    def put_answer(self, reader: int, pair: int, rating: int | None) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO study_answers (reader, pair, rating, time) VALUES (?, ?, ?, ?)",
            (reader, pair, rating, time.time()),
        )


@contextmanager
def changing_studies(store: Store) -> Iterator[StudyTables]:
    """One write transaction."""
    with store.write() as db:
        yield StudyTables(Snapshot(db, store.folder))
