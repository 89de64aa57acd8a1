"""Zemberek's analysis of a word, searched so that words share the work.

Zemberek walks its grammar anew for every word. But which suffixes may follow depends only on the
state, the last sounds and a short history, so the grammar is a finite automaton. Its nodes are
made when a word first reaches them, and after that a suffix costs one look-up.
"""

from functools import lru_cache
from typing import NamedTuple

from seealso.text.turkish.history import Historian, PathHistory
from seealso.text.turkish.zemberek_adapter import (
    SearchPath,
    Sounds,
    Start,
    State,
    Suffix,
    Zemberek,
    end_of,
    to_ascii,
)

_NO_PARSE = 1000
_NAME_COST = 14  # With longer chains, almost any letters could be the suffixes of a name.

# A suffix of cost n makes a form about 2**n times rarer than the bare word. The figures are rough
# classes, not fitted to any treebank.
_SILENT_COSTS = {"Imp": 4, "Zero": 4}  # A bare verb is a command; an adjective stands for a noun.
_USUAL_COST = 5
_COSTS = {
    morpheme: cost
    for cost, morphemes in {
        2: "P3sg A3pl Past Prog1",
        3: "Acc Dat Loc Abl Gen Aor Narr Neg Pass PastPart PresPart Inf1 Inf2",
        # These make a new word, which the lexicon usually has itself: gözlük is no form of göz.
        11: "Acquire Agt Become Dim Inf3 JustLike Ly Ness Related With Without",
    }.items()
    for morpheme in morphemes.split()
}


class Reading(NamedTuple):
    """The cheapest analysis of a word from one stem."""

    lemma: str
    proper: bool
    cost: int  # Of its suffixes; see `_COSTS`.


class _Choices:
    """What can follow a state after given sounds, whatever the path to it."""

    __slots__ = ("by_ascii_start", "by_start", "by_surface", "reachable", "silent")

    def __init__(self, suffixes: list[Suffix]) -> None:
        self.by_surface: dict[str, list[Suffix]] = {}
        for suffix in suffixes:
            self.by_surface.setdefault(suffix.surface, []).append(suffix)
        self.silent = self.by_surface.get("", [])
        self.reachable = self.by_surface.keys() - {""}  # Also those behind silent suffixes.
        self.by_start: dict[str, list[tuple[str, str]]] = {}  # Spellings, with their surfaces.
        self.by_ascii_start: dict[str, list[tuple[str, str]]] = {}

    def index(self) -> None:
        self.by_start = _by_start([(surface, surface) for surface in self.reachable])
        self.by_ascii_start = _by_start([(to_ascii(s), s) for s in self.reachable])


def _by_start(spellings: list[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
    """The spellings that a tail may begin with, by its first two letters or else its first."""
    index: dict[str, list[tuple[str, str]]] = {}
    for pair in spellings:
        index.setdefault(pair[0][:2], []).append(pair)
    for start, pairs in index.items():
        if len(start) == 2:
            pairs += index.get(start[0], [])
    return index


class _Node:
    __slots__ = ("after", "choices", "history", "path", "to_end")

    def __init__(self, path: SearchPath, history: PathHistory, choices: _Choices) -> None:
        self.path = path  # The first one that came here; it stands for all.
        self.history = history
        self.choices = choices
        self.after: dict[str, tuple[tuple[_Node, int], ...]] = {}
        self.to_end: int | None = None


class Analyser:
    """Not thread-safe."""

    def __init__(self) -> None:
        self._zemberek = Zemberek()
        self._historian = Historian(self._zemberek)
        self._choices: dict[tuple[int, Sounds], _Choices] = {}
        self._nodes: dict[tuple[_Choices, PathHistory], _Node] = {}
        self._roots: dict[Start, _Node] = {}
        sounds = (f"t{vowel}{end}" for vowel in "aeou" for end in ("", "n", "s"))
        self._names = [self._root(self._zemberek.start_of_name(sound)) for sound in sounds]
        self.ends_a_name = lru_cache(50_000)(self._ends_a_name)

    @property
    def size(self) -> int:
        """The number of nodes made so far."""
        return len(self._nodes)

    def readings(self, word: str, *, ignore_accents: bool = False) -> list[Reading]:
        """The readings of a lower-case word that has no circumflex or apostrophe."""
        plain = to_ascii(word)
        if ignore_accents:
            word = plain
        found = []
        for surface, lemma, proper, start in self._zemberek.stems_of(plain):
            if ignore_accents or word.startswith(surface):
                root = self._roots.get(start) or self._root(start)
                cost = self._cheapest(root, word[len(surface) :], ignore_accents)
                if cost < _NO_PARSE:
                    found.append(Reading(lemma, proper, cost))
        return found

    def _ends_a_name(self, suffixes: str) -> bool:
        """Whether a proper noun of any sound takes these suffixes, written without accents."""
        return any(self._cheapest(name, suffixes, True) <= _NAME_COST for name in self._names)

    def _cheapest(self, node: _Node, tail: str, plain: bool) -> int:
        """The least cost of suffixes that spell `tail` and end the word."""
        if not tail:
            if node.to_end is None:
                node.to_end = self._to_end(node.path, node.choices)
            return node.to_end
        least = _NO_PARSE
        by_start = node.choices.by_ascii_start if plain else node.choices.by_start
        for spelling, surface in by_start.get(tail[:2]) or by_start.get(tail[0]) or ():
            if tail.startswith(spelling):
                children = node.after.get(surface)
                for child, cost in self._after(node, surface) if children is None else children:
                    cost += self._cheapest(child, tail[len(spelling) :], plain)
                    if cost < least:
                        least = cost
        return least

    def _after(self, node: _Node, surface: str) -> tuple[tuple[_Node, int], ...]:
        """Where a surface leads, and at what cost. "" takes one silent suffix."""
        if surface not in node.after:
            children = []
            for suffix in node.choices.by_surface.get(surface, ()):
                if path := self._zemberek.extend(node.path, suffix, letters_left=True):
                    history = self._historian.after(node.history, suffix.state, bool(surface))
                    children.append((self._node(path, history), _cost(suffix)))
            if surface and node.choices.silent:
                for between, silent in self._after(node, ""):
                    if surface in between.choices.reachable:
                        children += [(c, silent + n) for c, n in self._after(between, surface)]
            node.after[surface] = tuple(children)
        return node.after[surface]

    def _to_end(self, path: SearchPath, choices: _Choices) -> int:
        """The least cost of silent suffixes that complete the word."""
        if self._zemberek.is_word(path):
            return 0
        least = _NO_PARSE
        for suffix in choices.silent:
            if suffix.closes and (on := self._zemberek.extend(path, suffix, letters_left=False)):
                rest = self._to_end(on, self._choices_at(suffix.state, suffix.sounds))
                least = min(least, _cost(suffix) + rest)
        return least

    def _root(self, start: Start) -> _Node:
        history = self._historian.start(start.root, end_of(start.path)[0])
        self._roots[start] = self._node(start.path, history)
        return self._roots[start]

    def _node(self, path: SearchPath, history: PathHistory) -> _Node:
        choices = self._choices_at(*end_of(path))
        node = self._nodes.get(key := (choices, history))
        if node is None:
            node = self._nodes[key] = _Node(path, history, choices)
        return node

    def _choices_at(self, state: State, sounds: Sounds) -> _Choices:
        choices = self._choices.get(key := (id(state), sounds))
        if choices is None:
            choices = self._choices[key] = _Choices(list(self._zemberek.suffixes(state, sounds)))
            for suffix in choices.silent:
                choices.reachable |= self._choices_at(suffix.state, suffix.sounds).reachable
            choices.index()
        return choices


def _cost(suffix: Suffix) -> int:
    if not suffix.surface:
        return _SILENT_COSTS.get(suffix.morpheme, 0)
    return 8 if suffix.morpheme.endswith("Informal") else _COSTS.get(suffix.morpheme, _USUAL_COST)
