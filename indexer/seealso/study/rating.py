"""What a reader sees and answers. Nothing here tells which model made a pair."""

import hashlib
import sqlite3
import time
from dataclasses import dataclass
from typing import NamedTuple

from seealso.errors import BadInput, NotReady
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store
from seealso.study.invitations import Reader, reader_of
from seealso.study.studies import COMMON_SUBTEST, HIGHEST_RATING, LOWEST_RATING
from seealso.text.markup import parse_links

_PASSAGE_CHARACTERS = 2_000
_PASSAGE_ENTRIES = 5
_MARKUP_ALLOWANCE = 5  # Stored text may be this many times longer than what a reader sees of it.
_QUEUE = """
    SELECT pair.key, target_id, target.key, other.key, answer.pair IS NOT NULL, answer.rating
    FROM study_pairs AS pair
    CROSS JOIN visible_pages AS target ON target.id = target_id
    CROSS JOIN visible_pages AS other ON other.id = other_id
    LEFT JOIN study_answers AS answer ON answer.reader = ? AND answer.pair = pair.key
    WHERE study = ? AND subtest IN (?, ?)
"""


@dataclass(frozen=True, slots=True)
class Passage:
    title: str
    paragraphs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Question:
    pair: int
    number: int  # Its place among the reader's pairs, from 1.
    target: Passage
    other: Passage
    answered: bool
    rating: int | None  # None in an answered question is a skip.


@dataclass(frozen=True, slots=True)
class Sheet:
    """Where a reader stands. There is no question once all are answered or the study is closed."""

    language: str
    closed: bool
    answered: int
    total: int
    question: Question | None


class _Queued(NamedTuple):
    pair: int
    target_id: str
    target: int
    other: int
    answered: bool
    rating: int | None


def sheet(store: Store, token: str, number: int | None = None) -> Sheet:
    """The reader's question of this number, or else the first that is not answered."""
    with store.read() as snapshot:
        reader = reader_of(snapshot.db, token)
        queue = _queue(snapshot.db, reader)
        if number is None or not 1 <= number <= len(queue):
            number = next((n for n, item in enumerate(queue, 1) if not item.answered), None)
        question = None
        if number is not None and not reader.closed:
            item = queue[number - 1]
            target, other = _passage(snapshot, item.target), _passage(snapshot, item.other)
            question = Question(item.pair, number, target, other, bool(item.answered), item.rating)
        answered = sum(item.answered for item in queue)
        return Sheet(snapshot.language, bool(reader.closed), answered, len(queue), question)


def answer(store: Store, token: str, pair: int, rating: int | None) -> None:
    """Store a rating, or a skip, in place of any earlier one. It is on disk when this returns."""
    if rating is not None and rating not in range(LOWEST_RATING, HIGHEST_RATING + 1):
        raise BadInput(f"a rating is a whole number from {LOWEST_RATING} to {HIGHEST_RATING}")
    with store.write() as db:
        reader = reader_of(db, token)
        if reader.closed:
            raise NotReady("this study is closed")
        if all(item.pair != pair for item in _queue(db, reader)):
            raise BadInput("that pair is not one of yours")
        db.execute(
            "INSERT OR REPLACE INTO study_answers (reader, pair, rating, time) VALUES (?, ?, ?, ?)",
            (reader.key, pair, rating, time.time()),
        )


def _queue(db: sqlite3.Connection, reader: Reader) -> list[_Queued]:
    """The pairs whose pages are both visible, in an order of the reader's own, so that tiredness
    falls on no pair more than another. A target's pairs stay together: it is read once.
    """

    def lot(name: object) -> bytes:
        return hashlib.sha256(f"{reader.key} {name}".encode()).digest()

    rows = db.execute(_QUEUE, (reader.key, reader.study, COMMON_SUBTEST, reader.subtest))
    return sorted(map(_Queued._make, rows), key=lambda item: (lot(item.target_id), lot(item.pair)))


def _passage(snapshot: Snapshot, page: int) -> Passage:
    """The start of an article, or of each of a title's first entries: one alone may mislead."""
    entries = snapshot.db.execute(
        "SELECT substr(text, 1, ?), markup FROM entries WHERE page = ? AND text != ''"
        " ORDER BY key LIMIT ?",
        (_MARKUP_ALLOWANCE * _PASSAGE_CHARACTERS, page, _PASSAGE_ENTRIES),
    ).fetchall()
    paragraphs: list[str] = []
    for stored, markup in entries:
        text = (parse_links(stored, snapshot.language)[0] if markup else stored).strip()
        if len(text) > (share := _PASSAGE_CHARACTERS // len(entries)):
            text = text[:share].rsplit(" ", 1)[0] + " …"
        paragraphs += (" ".join(part.split()) for part in text.split("\n\n"))
    return Passage(snapshot.titles([page])[page].title, tuple(filter(None, paragraphs)))
