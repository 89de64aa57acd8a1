"""From texts to term ids and links, in bounded memory and before any write lock is taken.

No term is known until every form has been counted, so the split texts wait in a temporary file.
"""

import sqlite3
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, count, repeat
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, Self

import numpy as np

from seealso.progress import Progress, silent
from seealso.sources.io.parser_pool import Spool
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.storage import vocabulary
from seealso.storage.writes.steps import MARKUP, NAME, Analysed, Text
from seealso.text.bulk import Splitter
from seealso.text.markup import marked_links
from seealso.text.normal_forms import fold_accents
from seealso.workers import Lane, Workers

PART_CHARACTERS = 2_000_000
TEXT_OVERHEAD = 100  # What a text costs however short, in characters.
_SPOOL_BYTES_IN_MEMORY = 2**24
_CODES_A_READ = 2**20


def parts_of(texts: Iterable[tuple[Any, ...]]) -> Iterator[list[Any]]:
    """Cut rows that start with a text into runs for `Analysis.add`, each given as columns."""
    part, room = [], PART_CHARACTERS
    for text in texts:
        part.append(text)
        room -= len(text[0]) + TEXT_OVERHEAD
        if room <= 0:
            yield list(zip(*part, strict=True))
            part, room = [], PART_CHARACTERS
    if part:
        yield list(zip(*part, strict=True))


class _Forms:
    """The distinct forms of one language: their codes, their counts, and then their terms."""

    def __init__(
        self, language: str, next_code: Callable[[], int], workers: Workers | None
    ) -> None:
        self.splitter = Splitter(language, next_code, workers)
        self.codes = self.splitter.codes
        self.counts: dict[str, int] = {}
        self.known: dict[str, int] = {}
        self.new: dict[str, str] = {}


class Analysis:
    """Call `split`, then `lemmatise`, and last, in a write transaction, `results`.

    An import calls `add`, `lemmatise`, `store_lemmas` and `terms`. It says `first`, and its
    texts are then split while it reads on.
    """

    def __init__(self, folder: Path, workers: Workers | None = None, first: bool = False) -> None:
        self.sizes = array("i")  # Each text's number of words.
        self._workers = workers
        self._stack = stack = ExitStack()
        self._notes: Spool[Iterable[tuple[Any, str]]] = stack.enter_context(Spool(folder))
        self._codes = SpooledTemporaryFile(_SPOOL_BYTES_IN_MEMORY, dir=str(folder))  # noqa: SIM115
        stack.callback(self._codes.close)
        self._lane = stack.enter_context(Lane()) if first else None
        self._next_code = count().__next__  # Languages share no code.
        self._forms: dict[str, _Forms] = {}
        self._term_ids = np.zeros(0, "<i4")  # By code.

    def split(self, texts: Iterable[Text], progress: Progress = silent) -> None:
        for own, kinds, languages in parts_of(texts):
            self._notes.append(list(zip(self.add(own, kinds, languages), languages, strict=True)))
            progress("Splitting words", len(self.sizes), None)

    def add(
        self, texts: Sequence[str], kinds: Iterable[int], languages: Sequence[str]
    ) -> list[Any]:
        """Split the texts. Returns each name's plain spelling, and each other text's links."""
        read = [
            marked_links(text, language)
            if kind == MARKUP
            else (text, fold_accents(text, language) if kind == NAME else ())
            for text, kind, language in zip(texts, kinds, languages, strict=False)
        ]
        readable = [text for text, _ in read]
        if self._lane:
            self._lane.put(self._split, readable, languages)
        else:
            self._split(readable, languages)
        return [note for _, note in read]

    def borrow_lemmas(self, db: sqlite3.Connection) -> None:
        """Take the terms of the forms that this store knows, before its vocabulary is replaced."""
        for language, forms in self._forms.items():
            forms.new = vocabulary.terms_of_forms(db, forms.codes, language)

    def lemmatise(self, db: sqlite3.Connection | None) -> None:
        """Find every form's term. For a store without terms, give no `db`."""
        if self._lane:
            self._lane.wait()
        self._term_ids = np.zeros(self._next_code(), "<i4")
        counts = np.zeros(len(self._term_ids), np.int64)
        self._codes.seek(0)
        while len(codes := self._read_codes(len(counts))):
            counts += np.bincount(codes, minlength=len(counts))
        for language, forms in self._forms.items():
            del forms.splitter
            own = counts[list(forms.codes.values())].tolist()
            forms.counts = dict(zip(forms.codes, own, strict=True))
            forms.known = vocabulary.ids_of_forms(db, forms.codes, language) if db else {}
            forms.new = {form: term for form, term in forms.new.items() if form not in forms.known}
            unknown = forms.counts.copy()
            for form in chain(forms.known, forms.new):
                del unknown[form]
            forms.new |= vocabulary.lemmatise(db, unknown, language)

    def store_lemmas(self, db: sqlite3.Connection) -> None:
        for language, forms in sorted(self._forms.items()):
            ids = forms.known
            if forms.new:
                ids |= vocabulary.store_lemmas(db, forms.new, forms.counts, language)
            self._term_ids[list(forms.codes.values())] = list(map(ids.__getitem__, forms.codes))

    def terms(self, sizes: Iterable[int]) -> Iterator[bytes]:
        """The terms of all texts end to end, cut into runs of the given sizes."""
        self._codes.seek(0)
        terms, at = b"", 0
        for size in sizes:
            if at + 4 * size > len(terms):
                terms, at = terms[at:] + self._term_ids.take(self._read_codes(size)).tobytes(), 0
            yield terms[at : (at := at + 4 * size)]

    def results(self, db: sqlite3.Connection) -> Iterator[Analysed]:
        """Store the new lemmas, and give a result for each text, in the texts' order."""
        self.store_lemmas(db)
        found = zip(chain.from_iterable(self._notes), self.terms(self.sizes), strict=True)
        return (Analysed(note, terms, language) for (note, language), terms in found)

    def _split(self, texts: list[str], languages: Sequence[str]) -> None:
        distinct = set(languages)
        sizes, found = np.zeros(len(texts), np.int32), []
        for language in distinct:
            own = np.flatnonzero(list(map(str.__eq__, languages, repeat(language))))
            if language not in self._forms:
                self._forms[language] = _Forms(language, self._next_code, self._workers)
            forms = self._forms[language]
            codes, sizes[own] = forms.splitter.split([texts[at] for at in own.tolist()])
            found.append((own, codes))
        if len(distinct) > 1:
            starts, codes = np.cumsum(sizes) - sizes, np.empty(sizes.sum(), np.int32)
            for own, own_codes in found:
                codes[rows.positions(starts[own], sizes[own])] = own_codes
        self._codes.write(codes.data)
        self.sizes.frombytes(sizes.tobytes())

    def _read_codes(self, least: int) -> Array:
        return np.frombuffer(self._codes.read(4 * max(least, _CODES_A_READ)), np.int32)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._stack.close()
