"""The suffix grammar as a table of letters, so that many words can walk it at once.

A state of the table is a set of places in the grammar, each with what it costs more than the
cheapest. A cell is filled when a word first needs it.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from seealso.sparse.in_place import grown
from seealso.sparse.kernels import Array
from seealso.text.turkish.grammar import NO_PARSE, Grammar, Node

_END, _OTHER = "\n", "?"
_LETTERS = _END + _OTHER + "abcçdefgğhıijklmnoöprsştuüvyz"
_COLUMNS = np.array([_LETTERS.find(c if c in _LETTERS else _OTHER) for c in map(chr, range(400))])
_UNFILLED, _REFUSED, _ACCEPTED = range(3)  # The first rows, which are no states.

_Place = tuple[Node, str]  # With the letters that have been read of the next suffix.


class Letters:
    """Words end to end, as columns of the table."""

    def __init__(self, words: Sequence[str]) -> None:
        points = np.frombuffer(_END.join([*words, ""]).encode("utf-32-le", "replace"), "<u4")
        self.columns = _COLUMNS.take(points, mode="clip")
        self.sizes = np.fromiter(map(len, words), int, len(words))
        self.starts = (self.sizes + 1).cumsum() - self.sizes - 1


class SpellingTable:
    def __init__(self, grammar: Grammar, ignore_accents: bool) -> None:
        self._grammar, self._ignore_accents = grammar, ignore_accents
        self._states: list[frozenset[tuple[_Place, int]]] = [frozenset()] * (_ACCEPTED + 1)
        self._numbers: dict[frozenset[tuple[_Place, int]], int] = {frozenset(): _REFUSED}
        self._cells = np.zeros((0, 2), np.int32)  # The next state, and the cost of the step.

    @property
    def size(self) -> int:
        return len(self._states)

    def state_of(self, nodes: Iterable[Node]) -> int:
        """The state from which the suffixes of any of these nodes are read."""
        return self._number(frozenset(((node, ""), 0) for node in nodes))

    def costs(self, letters: Letters, states: Array, starts: Array) -> Array:
        """From each state, the least cost of suffixes that spell a word's rest from `starts` on."""
        costs, at = np.full(len(states), NO_PARSE), starts
        walking, spent = np.arange(len(states)), np.zeros(len(states), int)
        while len(walking):
            states, steps = self._steps(states * len(_LETTERS) + letters.columns[at]).T
            spent += steps
            ended, on = states == _ACCEPTED, states > _ACCEPTED
            costs[walking[ended]] = spent[ended]
            walking, states, spent, at = walking[on], states[on], spent[on], at[on] + 1
        return costs

    def _steps(self, cells: Array) -> Array:
        self._cells = grown(self._cells, len(self._states) * len(_LETTERS))
        if new := list(set(cells[self._cells[cells, 0] == _UNFILLED].tolist())):
            self._cells[new] = [self._step(*divmod(cell, len(_LETTERS))) for cell in new]
        return self._cells.take(cells, axis=0)

    def _step(self, state: int, column: int) -> tuple[int, int]:
        grammar, letter, places = self._grammar, _LETTERS[column], self._states[state]
        if letter == _END:
            ends = [cost + grammar.to_end(node) for (node, read), cost in places if not read]
            return (_ACCEPTED, min(ends)) if ends else (_REFUSED, 0)
        reached: dict[_Place, int] = {}
        for (node, read), cost in places:
            for surface in node.choices.spelt[self._ignore_accents].get(read + letter, ()):
                if not surface:
                    reached[node, read + letter] = cost
                    continue
                for child, more in grammar.after(node, surface):
                    if cost + more < reached.get((child, ""), NO_PARSE):
                        reached[child, ""] = cost + more
        if not reached:
            return _REFUSED, 0
        least = min(reached.values())
        return self._number(frozenset([(p, cost - least) for p, cost in reached.items()])), least

    def _number(self, state: frozenset[tuple[_Place, int]]) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            self._states.append(state)
        return number
