"""From texts to term ids and links, in bounded memory and before any write lock is taken.

No term is known until every form has been counted, so the split texts wait in a spool.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count, islice, pairwise, starmap
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec
import numpy as np

from seealso.pages import Link
from seealso.progress import Progress, silent
from seealso.storage import vocabulary
from seealso.text.bulk import split_texts
from seealso.text.folding import fold_accents, fold_case
from seealso.text.markup import parse_links

if TYPE_CHECKING:
    from seealso.workers import Workers

PLAIN, MARKUP, NAME = range(3)  # The first two are the values of `entries.markup`.

Text = tuple[str, int]  # With one of the kinds above.
LinkRow = tuple[str, str, str, str]  # Target, folded target, words, section.
# A name's folded and plain spellings, or a text's link rows; and its term ids as stored.
Analysed = tuple[Any, bytes]
_Piece = tuple[int, int]  # A start and a size in the spool.

_PART_CHARACTERS = 6_000_000
# Later parts of a large site are bigger, since each part pays once for every distinct form in it.
_PARTS_OF_A_SIZE, _LARGEST_PART_FACTOR = 6, 3
_TEXT_OVERHEAD = 50  # What a text costs however short, in characters.
_PARTS_WITHOUT_POOL = 2
_SPOOL_BYTES_IN_MEMORY = 2**24


class _Split(NamedTuple):
    forms: str  # A line each.
    codes: np.ndarray
    offsets: np.ndarray
    notes: bytes


def link_rows(links: Iterable[Link], language: str) -> list[LinkRow]:
    return [
        (link.target, fold_case(link.target, language), link.words, link.section) for link in links
    ]


def _split_packed(part: bytes) -> _Split:
    return _split(msgspec.msgpack.decode(part, type=tuple[list[Text], str]))


def _split(part: tuple[list[Text], str]) -> _Split:
    texts, language = part
    readable: list[str] = []
    notes: list[Any] = []
    for text, kind in texts:
        if kind == MARKUP:
            text, links = parse_links(text, language)
            notes.append(link_rows(links, language) if links else ())
        elif kind == NAME:
            notes.append((fold_case(text, language), fold_accents(text, language)))
        else:
            notes.append(())
        readable.append(text)
    tokens = split_texts(readable, language)
    lines = "\n".join([*tokens.forms, ""])
    return _Split(lines, tokens.codes, tokens.offsets, msgspec.msgpack.encode(notes))


def _parts(texts: Iterable[Text], language: str) -> Iterator[tuple[list[Text], str]]:
    part: list[Text] = []
    size = done = 0
    for text in texts:
        part.append(text)
        size += len(text[0]) + _TEXT_OVERHEAD
        if size >= _PART_CHARACTERS * min(1 + done // _PARTS_OF_A_SIZE, _LARGEST_PART_FACTOR):
            yield part, language
            part, size, done = [], 0, done + 1
    if part:
        yield part, language


class Analysis:
    """Call `split`, then `lemmatise`, and last, in a write transaction, `results`."""

    def __init__(self, language: str, folder: Path, workers: "Workers | None" = None) -> None:
        self.language = language
        self._workers = workers
        self._spool = SpooledTemporaryFile(_SPOOL_BYTES_IN_MEMORY, dir=str(folder))  # noqa: SIM115
        self._places: list[list[_Piece]] = []  # Of each part: its codes, offsets and notes.
        self._codes: defaultdict[str, int] = defaultdict(count().__next__)
        self._counts = np.zeros(0, np.int64)
        self._known: dict[str, int] = {}
        self._new: dict[str, str] = {}

    @property
    def forms(self) -> list[str]:
        return list(self._codes)

    def split(
        self,
        texts: Iterable[Text],
        progress: Progress = silent,
        total: int | None = None,
        in_front: bool = False,
    ) -> None:
        """The texts' results come after those of earlier calls, or before them with `in_front`."""
        done = 0
        places = []
        for split in self._splits(texts):
            codes = np.fromiter(
                map(self._codes.__getitem__, split.forms.split("\n")[:-1]), np.int32
            )
            counts = np.zeros(len(self._codes), np.int64)
            counts[: len(self._counts)] = self._counts
            counts[codes] += np.bincount(split.codes, minlength=len(codes))
            self._counts = counts
            offsets = split.offsets.astype(np.int64)
            pieces = (codes[split.codes].tobytes(), offsets.tobytes(), split.notes)
            places.append([(self._spool.tell(), self._spool.write(piece)) for piece in pieces])
            done += len(offsets) - 1
            progress("Splitting words", done, total)
        self._places = places + self._places if in_front else self._places + places

    def lemmatise(self, db: sqlite3.Connection, hints: Mapping[str, str] | None = None) -> None:
        """Find every form's term. `hints` are terms of forms that an earlier store knew."""
        self._known = vocabulary.ids_of_forms(db, self._codes)
        counts = zip(self._codes, self._counts.tolist(), strict=True)
        unknown = {form: times for form, times in counts if form not in self._known}
        self._new = {form: hints[form] for form in unknown if form in hints} if hints else {}
        for form in self._new:
            del unknown[form]
        if unknown:
            self._new |= vocabulary.lemmatise(db, unknown, self.language, self._workers)

    def lemmatise_first(self) -> None:
        """In place of `lemmatise`, for a store without terms. It may run in another thread."""
        from seealso.text.terms import terms_of

        counts = dict(zip(self._codes, self._counts.tolist(), strict=True))
        self._new = terms_of(counts, self.language, self._workers) if counts else {}

    def results(self, db: sqlite3.Connection) -> Iterator[Analysed]:
        """Store the new lemmas, and give a result for each text, in the texts' order."""
        return zip(self.notes(), self.terms(db), strict=True)

    def notes(self) -> Iterator[Any]:
        """The first half of each result, which needs no lemmas."""
        return chain.from_iterable(
            msgspec.msgpack.decode(self._read(notes)) for _, _, notes in self._places
        )

    def terms(self, db: sqlite3.Connection) -> Iterator[bytes]:
        """Store the new lemmas, and give the second half of each result."""
        ids = self._known
        if self._new:
            ids |= vocabulary.store_lemmas(db, self._new, self.language)
        term_ids = np.fromiter(map(ids.__getitem__, self._codes), "<i4")

        def of_part(codes: _Piece, offsets: _Piece, _: _Piece) -> list[bytes]:
            terms = term_ids[np.frombuffer(self._read(codes), np.int32)].tobytes()
            bounds = np.frombuffer(self._read(offsets), np.int64) * term_ids.itemsize
            return [terms[start:end] for start, end in pairwise(bounds.tolist())]

        return chain.from_iterable(starmap(of_part, self._places))

    def _read(self, piece: _Piece) -> bytes:
        self._spool.seek(piece[0])
        return self._spool.read(piece[1])

    def _splits(self, texts: Iterable[Text]) -> Iterator[_Split]:
        parts = _parts(texts, self.language)
        first = list(islice(parts, _PARTS_WITHOUT_POOL + 1))
        workers = self._workers
        if workers and (workers.remote or (workers.count > 1 and len(first) > _PARTS_WITHOUT_POOL)):
            packed = map(msgspec.msgpack.encode, chain(first, parts))  # Far quicker than a pickle.
            return workers.map(workers.processes, _split_packed, packed)
        return map(_split, chain(first, parts))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._spool.close()
