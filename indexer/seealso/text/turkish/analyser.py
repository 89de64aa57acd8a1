"""Zemberek's analyses of many words at once: the stems that they start with, then the suffixes."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seealso.sparse.kernels import Array
from seealso.sparse.rows import positions
from seealso.text.turkish.grammar import NO_PARSE, Grammar
from seealso.text.turkish.spelling import Letters, SpellingTable
from seealso.text.turkish.zemberek_adapter import Start, Zemberek, to_ascii

_NAME_COST = 14  # With longer chains, almost any letters could be the suffixes of a name.
_LAST_CHARACTER = "\U0010ffff"


class Readings(NamedTuple):
    """Columns with a row for the cheapest analysis of a word from each of its stems."""

    words: Array  # Places in the list that was analysed.
    lemmas: Array  # Strings.
    proper: Array
    costs: Array  # Of the suffixes; see `grammar`.


class Analyser:
    """Words are in lower case, without a circumflex or an apostrophe. Not thread-safe."""

    def __init__(self) -> None:
        self._zemberek = Zemberek()
        self._grammar = grammar = Grammar(self._zemberek)
        self._tables = {plain: SpellingTable(grammar, plain) for plain in (False, True)}
        self._states: dict[tuple[Start, bool], int] = {}
        sounds = (f"t{vowel}{end}" for vowel in "aeou" for end in ("", "n", "s"))
        names = map(grammar.root, map(self._zemberek.start_of_name, sounds))
        self._any_name = self._tables[True].state_of(names)

    @property
    def size(self) -> int:
        """The number of nodes and states made so far."""
        return self._grammar.size + sum(table.size for table in self._tables.values())

    def readings(self, words: Sequence[str], *, ignore_accents: bool = False) -> Readings:
        plain = to_ascii("\n".join(words)).split("\n")
        words = plain if words and ignore_accents else words
        order = sorted(range(len(words)), key=words.__getitem__)
        words, stems = [words[at] for at in order], self._zemberek.stems_of(plain)
        surfaces = [to_ascii(stem.surface) if ignore_accents else stem.surface for stem in stems]
        # The words that start with a stem follow one another.
        firsts, ends = (
            np.array([bisect_left(words, surface + more) for surface in surfaces], int)
            for more in ("", _LAST_CHARACTER)
        )
        word, stem = positions(firsts, ends - firsts), np.arange(len(stems)).repeat(ends - firsts)
        states = np.array([self._state(one.start, ignore_accents) for one in stems], int)
        letters, lengths = Letters(words), np.array(list(map(len, surfaces)), int)
        costs = self._tables[ignore_accents].costs(
            letters, states[stem], letters.starts[word] + lengths[stem]
        )
        parsed = costs < NO_PARSE
        return Readings(
            np.array(order, int)[word[parsed]],
            np.array([one.lemma for one in stems], object)[stem[parsed]],
            np.array([one.proper for one in stems], bool)[stem[parsed]],
            costs[parsed],
        )

    def names_in(self, words: Sequence[str]) -> list[tuple[int, int]]:
        """Each word and length after which a proper noun of any sound could take the rest."""
        letters = Letters(list(map(to_ascii, words)))
        word, at = (
            np.arange(len(words)).repeat(letters.sizes),
            positions(letters.starts, letters.sizes),
        )
        found = (
            self._tables[True].costs(letters, np.full(len(at), self._any_name), at) <= _NAME_COST
        )
        lengths = at - letters.starts[word]
        return list(zip(word[found].tolist(), lengths[found].tolist(), strict=True))

    def _state(self, start: Start, ignore_accents: bool) -> int:
        if (key := (start, ignore_accents)) not in self._states:
            self._states[key] = self._tables[ignore_accents].state_of([self._grammar.root(start)])
        return self._states[key]
