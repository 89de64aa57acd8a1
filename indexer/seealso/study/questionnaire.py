"""What a reader sees and answers. Nothing here tells which model made a pair."""

import hashlib
from dataclasses import dataclass

from seealso.errors import BadInput, NotReady
from seealso.storage.reads.page_facts import first_entries
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store
from seealso.storage.study import Participant, StudyTables, changing_studies
from seealso.study.invitations import reader_of
from seealso.study.studies import COMMON_SUBTEST, HIGHEST_RATING, LOWEST_RATING
from seealso.text.markup import parse_links

_PASSAGE_CHARACTERS = 2_000
_PASSAGE_ENTRIES = 5
_MARKUP_ALLOWANCE = 5  # Stored text may be this many times longer than what a reader sees of it.


@dataclass(frozen=True, slots=True)
class Passage:
    title: str
    paragraphs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PairToRate:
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
    question: PairToRate | None


def sheet(store: Store, token: str, number: int | None = None) -> Sheet:
    """The reader's question of this number, or else the first that is not answered."""
    with store.read() as snapshot:
        tables = StudyTables(snapshot)
        reader = reader_of(tables, token)
        queue, given = _queue(tables, reader), tables.ratings_by(reader.key)
        if number is None or not 1 <= number <= len(queue):
            number = next((n for n, pair in enumerate(queue, 1) if pair not in given), None)
        question = None
        if number is not None and not reader.closed:
            pair = list(queue)[number - 1]
            target, other = (_passage(snapshot, page) for page in queue[pair])
            question = PairToRate(pair, number, target, other, pair in given, given.get(pair))
        answered = len(queue.keys() & given.keys())
        return Sheet(snapshot.language, bool(reader.closed), answered, len(queue), question)


def answer(store: Store, token: str, pair: int, rating: int | None) -> None:
    """Store a rating, or a skip, in place of any earlier one. It is on disk when this returns."""
    if rating is not None and rating not in range(LOWEST_RATING, HIGHEST_RATING + 1):
        raise BadInput(f"a rating is a whole number from {LOWEST_RATING} to {HIGHEST_RATING}")
    with changing_studies(store) as tables:
        reader = reader_of(tables, token)
        if reader.closed:
            raise NotReady("this study is closed")
        if pair not in _queue(tables, reader):
            raise BadInput("that pair is not one of yours")
        tables.put_answer(reader.key, pair, rating)


def _queue(tables: StudyTables, reader: Participant) -> dict[int, tuple[int, int]]:
    """The reader's pairs whose pages are both visible, with those pages.

    Each reader has another order, so that tiredness falls on all pairs alike. A target's pairs stay
    together, so that it is read only once.
    """

    def lot(name: object) -> bytes:
        return hashlib.sha256(f"{reader.key} {name}".encode()).digest()

    pairs = tables.pairs(reader.study, (COMMON_SUBTEST, reader.subtest))
    pairs.sort(key=lambda stored: (lot(stored.pair.target), lot(stored.key)))
    return {stored.key: stored.pages for stored in pairs if stored.pages}


def _passage(snapshot: Snapshot, page: int) -> Passage:
    """The start of an article, or of each of a title's first entries: one alone may mislead."""
    entries = first_entries(snapshot, page, _PASSAGE_ENTRIES)
    paragraphs: list[str] = []
    for entry in entries:
        stored = entry.text[: _MARKUP_ALLOWANCE * _PASSAGE_CHARACTERS]
        text = (
            parse_links(stored, snapshot.language_of(page))[0] if entry.markup else stored
        ).strip()
        if len(text) > (share := _PASSAGE_CHARACTERS // len(entries)):
            text = text[:share].rsplit(" ", 1)[0] + " …"
        paragraphs += (" ".join(part.split()) for part in text.split("\n\n"))
    return Passage(snapshot.titles([page])[page].title, tuple(filter(None, paragraphs)))
