"""Splitting many texts into words at once.

The texts are cut at spaces into chunks, such as "(Otter's". Polars numbers the distinct chunks, and
each is split into its forms only once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from seealso.text.words import forms, odd_forms, simple_forms

if TYPE_CHECKING:
    import polars as pl

    from seealso.workers import Workers

_FEW_CHARACTERS = 200_000  # So few are split sooner than Polars is imported.
_MOST_CHUNKS = 2**21  # Past this many they are forgotten, which bounds the memory.
_ODD_CHARACTERS_A_JOB = 200_000

Numbers = NDArray[np.int32]


class Splitter:
    """Gives what `words.forms` does, as numbers. It remembers chunks from one batch to the next."""

    def __init__(
        self, language: str, next_code: Callable[[], int], workers: "Workers | None" = None
    ) -> None:
        self.codes: defaultdict[str, int] = defaultdict(next_code)  # Of the forms so far.
        self._language, self._workers = language, workers
        self._forget_chunks()

    def split(self, texts: Sequence[str]) -> tuple[Numbers, Numbers]:
        """The codes of all the texts' forms, end to end, and how many each text has."""
        if sum(map(len, texts)) < _FEW_CHARACTERS:
            found = [forms(text, self._language) for text in texts]
            return self._coded(chain.from_iterable(found)), np.fromiter(map(len, found), np.int32)
        chunks, counts = self._chunks_of(texts)
        repeats = self._sizes.take(chunks)
        before = np.zeros(len(chunks) + 1, np.int32)
        np.cumsum(repeats, out=before[1:])
        places = np.repeat(self._starts.take(chunks) - before[:-1], repeats)
        places += np.arange(len(places), dtype=np.int32)
        return self._forms.take(places), np.diff(before[counts.cumsum()], prepend=np.int32(0))

    def _forget_chunks(self) -> None:
        # Polars keeps the chunks' numbers only while a series of that type exists.
        self._numbered: pl.Series | None = None
        # Chunk c has the codes forms[starts[c] : starts[c] + sizes[c]].
        self._forms = self._starts = self._sizes = np.zeros(0, np.int32)

    def _chunks_of(self, texts: Sequence[str]) -> tuple[Numbers, Numbers]:
        """The numbers of the texts' chunks, end to end, and how many each text has."""
        import polars as pl

        if len(self._sizes) > _MOST_CHUNKS:
            self._forget_chunks()
        if self._numbered is None:
            self._numbered = pl.Series([""], dtype=pl.Categorical(pl.Categories.random()))
            self._learn([""])
        encoded = [text.encode(errors="replace").replace(b"\n", b" ") for text in texts]
        lists = pl.Series(encoded).cast(pl.String).str.split(" ")
        chunks = lists.explode().cast(self._numbered.dtype)
        numbers = chunks.to_physical().to_numpy().astype(np.int32)
        if (highest := int(numbers.max())) >= (known := len(self._sizes)):
            new = np.flatnonzero(numbers >= known)
            by_number = pl.repeat("", highest + 1 - known, eager=True)
            by_number.scatter(numbers[new] - known, chunks.gather(new).cast(pl.String))
            self._learn(by_number.to_list())
        return numbers, lists.list.len().to_numpy().astype(np.int32)

    def _learn(self, chunks: list[str]) -> None:
        """Find the forms of the chunks that have the next numbers."""
        words = simple_forms(chunks, self._language)
        odd = [at for at, word in enumerate(words) if not word]
        of_odd = self._odd_forms([chunks[at] for at in odd])
        sizes = np.ones(len(words), np.int32)
        sizes[odd] = list(map(len, of_odd))
        order = np.concatenate([np.delete(np.arange(len(words)), odd), odd]).astype(np.int64)
        starts = np.empty_like(sizes)
        starts[order] = len(self._forms) + sizes[order].cumsum() - sizes[order]
        found = self._coded(chain(filter(None, words), *of_odd))
        self._forms = np.concatenate([self._forms, found])
        self._starts = np.concatenate([self._starts, starts])
        self._sizes = np.concatenate([self._sizes, sizes])

    def _coded(self, found: Iterable[str]) -> Numbers:
        return np.fromiter(map(self.codes.__getitem__, found), np.int32)

    def _odd_forms(self, chunks: list[str]) -> list[list[str]]:
        """The forms of chunks that are no simple words, as all are in a script without spaces."""
        step, workers = partial(_forms_of_each, self._language), self._workers
        jobs = sum(map(len, chunks)) // _ODD_CHARACTERS_A_JOB
        if jobs < 2 or not workers or workers.count < 2:
            return step(chunks)
        size = -(-len(chunks) // jobs)
        shares = (chunks[start : start + size] for start in range(0, len(chunks), size))
        return list(chain.from_iterable(workers.map(workers.processes, step, shares)))


def _forms_of_each(language: str, chunks: list[str]) -> list[list[str]]:
    return [odd_forms(chunk, language) for chunk in chunks]
