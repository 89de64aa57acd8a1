"""Zemberek's suffix grammar as a graph, so that words share the work of searching it.

Zemberek walks its grammar anew for every word. But which suffixes may follow depends only on the
state, the last sounds and a short history, so the grammar is a finite automaton. Its nodes are
made when a word first reaches them.
"""

from functools import cache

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

NO_PARSE = 1000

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


class _Choices:
    """What can follow a state after given sounds, whatever the path to it."""

    __slots__ = ("by_surface", "reachable", "silent", "spelt")

    def __init__(self, suffixes: list[Suffix]) -> None:
        self.by_surface: dict[str, list[Suffix]] = {}
        for suffix in suffixes:
            self.by_surface.setdefault(suffix.surface, []).append(suffix)
        self.silent = self.by_surface.get("", [])
        self.reachable = self.by_surface.keys() - {""}  # Also those behind silent suffixes.
        # With accents and without: the surfaces that some letters spell, and "" if they begin one.
        self.spelt: list[dict[str, list[str]]] = []

    def index(self) -> None:
        self.spelt = [_by_letters(frozenset(self.reachable), plain) for plain in (False, True)]


@cache
def _by_letters(surfaces: frozenset[str], ignore_accents: bool) -> dict[str, list[str]]:
    spellings = {surface: to_ascii(surface) if ignore_accents else surface for surface in surfaces}
    index = {one[:end]: [""] for one in spellings.values() for end in range(1, len(one))}
    for surface, letters in spellings.items():
        index.setdefault(letters, []).append(surface)
    return index


class Node:
    __slots__ = ("after", "choices", "history", "path", "to_end")

    def __init__(self, path: SearchPath, history: PathHistory, choices: _Choices) -> None:
        self.path = path  # The first one that came here; it stands for all.
        self.history = history
        self.choices = choices
        self.after: dict[str, tuple[tuple[Node, int], ...]] = {}
        self.to_end: int | None = None


class Grammar:
    """Not thread-safe."""

    def __init__(self, zemberek: Zemberek) -> None:
        self._zemberek, self._historian = zemberek, Historian(zemberek)
        self._choices: dict[tuple[int, Sounds], _Choices] = {}
        self._nodes: dict[tuple[_Choices, PathHistory], Node] = {}

    @property
    def size(self) -> int:
        """The number of nodes made so far."""
        return len(self._nodes)

    def root(self, start: Start) -> Node:
        return self._node(start.path, self._historian.start(start.root, end_of(start.path)[0]))

    def to_end(self, node: Node) -> int:
        if node.to_end is None:
            node.to_end = self._to_end(node.path, node.choices)
        return node.to_end

    def after(self, node: Node, surface: str) -> tuple[tuple[Node, int], ...]:
        """Where a surface leads, and at what cost. "" takes one silent suffix."""
        if surface not in node.after:
            children = []
            for suffix in node.choices.by_surface.get(surface, ()):
                if path := self._zemberek.extend(node.path, suffix, letters_left=True):
                    history = self._historian.after(node.history, suffix.state, bool(surface))
                    children.append((self._node(path, history), _cost(suffix)))
            if surface and node.choices.silent:
                for between, silent in self.after(node, ""):
                    if surface in between.choices.reachable:
                        children += [(c, silent + n) for c, n in self.after(between, surface)]
            node.after[surface] = tuple(children)
        return node.after[surface]

    def _to_end(self, path: SearchPath, choices: _Choices) -> int:
        """The least cost of silent suffixes that complete the word."""
        if self._zemberek.is_word(path):
            return 0
        least = NO_PARSE
        for suffix in choices.silent:
            if suffix.closes and (on := self._zemberek.extend(path, suffix, letters_left=False)):
                rest = self._to_end(on, self._choices_at(suffix.state, suffix.sounds))
                least = min(least, _cost(suffix) + rest)
        return least

    def _node(self, path: SearchPath, history: PathHistory) -> Node:
        choices = self._choices_at(*end_of(path))
        node = self._nodes.get(key := (choices, history))
        if node is None:
            node = self._nodes[key] = Node(path, history, choices)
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
