"""From texts to term ids and links, in bounded memory and before any write lock is taken.

No term is known until every form has been counted, so the split texts wait in a temporary file.
"""

import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from seealso.progress import Progress, silent
from seealso.storage import vocabulary
from seealso.storage.page_rows import link_rows
from seealso.storage.writes.steps import MARKUP, NAME, Analysed, Text
from seealso.text.bulk import Tokens, split_texts
from seealso.text.markup import parse_links
from seealso.text.normal_forms import fold_accents

if TYPE_CHECKING:
    from seealso.workers import Workers

_PART_CHARACTERS = 6_000_000
# Later parts of a large site are bigger, since each part pays once for every distinct form in it.
_PARTS_OF_A_SIZE, _LARGEST_PART_FACTOR = 3, 6
_TEXT_OVERHEAD = 50  # What a text costs however short, in characters.
_PARTS_WITHOUT_POOL = 2
_SPOOL_BYTES_IN_MEMORY = 2**24

# A part's notes; and of each language, the places of its texts in the part and their tokens.
_Split = tuple[bytes, dict[str, tuple[list[int], Tokens]]]


def _split(packed: bytes) -> _Split:
    """Parts travel as MessagePack, which is far quicker than a pickle."""
    readable: defaultdict[str, dict[int, str]] = defaultdict(dict)
    notes: list[Any] = []
    for text, kind, language in msgspec.msgpack.decode(packed):
        note: Any = ()
        if kind == MARKUP:
            text, links = parse_links(text, language)
            note = links and link_rows(links, listed=False)
        elif kind == NAME:
            note = fold_accents(text, language)
        readable[language][len(notes)] = text
        notes.append(note)
    return msgspec.msgpack.encode(notes), {
        language: (list(texts), split_texts(texts.values(), language))
        for language, texts in readable.items()
    }


def _parts(texts: Iterable[Text]) -> Iterator[bytes]:
    part: list[Text] = []
    room, done = _PART_CHARACTERS, 0
    for text in texts:
        part.append(text)
        room -= len(text[0]) + _TEXT_OVERHEAD
        if room <= 0:
            yield msgspec.msgpack.encode(part)
            part, done = [], done + 1
            room = _PART_CHARACTERS * min(1 + done // _PARTS_OF_A_SIZE, _LARGEST_PART_FACTOR)
    if part:
        yield msgspec.msgpack.encode(part)


class _Forms:
    """The distinct forms of one language: their counts, and then their terms."""

    def __init__(self) -> None:
        self.codes: defaultdict[str, int] = defaultdict(count().__next__)
        self.counts = np.zeros(0, np.int64)
        self.known: dict[str, int] = {}
        self.new: dict[str, str] = {}

    def encode(self, tokens: Tokens) -> np.ndarray:
        codes = np.fromiter(map(self.codes.__getitem__, tokens.forms), np.int32)[tokens.codes]
        counts = np.bincount(codes, minlength=len(self.codes))
        counts[: len(self.counts)] += self.counts
        self.counts = counts
        return codes

    def counted(self) -> dict[str, int]:
        return dict(zip(self.codes, self.counts.tolist(), strict=True))


class Analysis:
    """Call `split`, then `lemmatise`, and last, in a write transaction, `results`."""

    def __init__(self, folder: Path, workers: "Workers | None" = None) -> None:
        self._workers = workers
        self._spool = SpooledTemporaryFile(_SPOOL_BYTES_IN_MEMORY, dir=str(folder))  # noqa: SIM115
        self._places: list[tuple[int, int]] = []  # Of each part's notes and tokens in the spool.
        self._forms: defaultdict[str, _Forms] = defaultdict(_Forms)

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
        for notes, by_language in self._splits(texts):
            encoded = [
                (language, order, self._forms[language].encode(tokens), tokens.offsets)
                for language, (order, tokens) in by_language.items()
            ]
            places.append((self._save(notes), self._save(encoded)))
            done += sum(len(order) for order, _ in by_language.values())
            progress("Splitting words", done, total)
        self._places = places + self._places if in_front else self._places + places

    def borrow_lemmas(self, db: sqlite3.Connection) -> None:
        """Take the terms of the forms that this store knows, before its vocabulary is replaced."""
        for language, forms in self._forms.items():
            forms.new = vocabulary.terms_of_forms(db, forms.codes, language)

    def lemmatise(self, db: sqlite3.Connection | None) -> None:
        """Find every form's term. For a store without terms, give no `db`; any thread will do."""
        for language, forms in self._forms.items():
            forms.known = vocabulary.ids_of_forms(db, forms.codes, language) if db else {}
            forms.new = {form: term for form, term in forms.new.items() if form not in forms.known}
            unknown = forms.counted()
            for form in chain(forms.known, forms.new):
                del unknown[form]
            forms.new |= vocabulary.lemmatise(db, unknown, language, self._workers)

    def results(self, db: sqlite3.Connection) -> Iterator[Analysed]:
        """Store the new lemmas, and give a result for each text, in the texts' order."""
        analysed = zip(self.notes(), self.terms(db), strict=True)
        return (Analysed(note, *terms) for note, terms in analysed)

    def notes(self) -> Iterator[Any]:
        """The part of each result that needs no lemmas."""
        parts = (msgspec.msgpack.decode(self._load(notes)) for notes, _ in self._places)
        return chain.from_iterable(parts)

    def terms(self, db: sqlite3.Connection) -> Iterator[tuple[bytes, str]]:
        """Store the new lemmas, and give each text's terms with its language."""
        term_ids = {}
        for language, forms in sorted(self._forms.items()):
            ids = forms.known
            if forms.new:
                ids |= vocabulary.store_lemmas(db, forms.new, forms.counted(), language)
            term_ids[language] = np.fromiter(map(ids.__getitem__, forms.codes), "<i4")

        def of_part(place: int) -> Iterator[tuple[bytes, str]]:
            found: dict[int, tuple[bytes, str]] = {}
            for language, order, codes, offsets in self._load(place):
                terms = term_ids[language][codes].tobytes()
                bounds = zip(order, pairwise((4 * offsets).tolist()), strict=True)
                found |= {at: (terms[start:end], language) for at, (start, end) in bounds}
            return map(found.__getitem__, range(len(found)))

        return chain.from_iterable(of_part(place) for _, place in self._places)

    def _save(self, value: object) -> int:
        place = self._spool.tell()
        pickle.dump(value, self._spool, pickle.HIGHEST_PROTOCOL)
        return place

    def _load(self, place: int) -> Any:
        self._spool.seek(place)
        return pickle.load(self._spool)

    def _splits(self, texts: Iterable[Text]) -> Iterator[_Split]:
        parts = _parts(texts)
        first = list(islice(parts, _PARTS_WITHOUT_POOL + 1))
        workers = self._workers
        if workers and (workers.remote or (len(first) > _PARTS_WITHOUT_POOL and workers.count > 1)):
            return workers.map(workers.processes, _split, chain(first, parts))
        return map(_split, chain(first, parts))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._spool.close()
