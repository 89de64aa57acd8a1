"""How much of a path through Zemberek's grammar its conditions can see.

Two paths in one state with equal histories accept the same suffixes, so one can stand for both.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class PathHistory(NamedTuple):
    """Each number has a bit for every condition that a state in that stretch satisfies."""

    root: object  # What conditions can ask of the stem.
    word: int
    current: int
    previous: int = 0
    group: int = 0  # A group starts at a derivation.
    previous_group: int = 0
    derivation: int = 0
    word_spoken: bool = False  # Whether any suffix has letters.
    group_spoken: bool = False
    recent: tuple[str, ...] = ()  # The last morphemes, as far as they begin a watched sequence.


class Historian:
    """Reads from the grammar which states, morphemes and sequences its conditions watch."""

    def __init__(self, states: Iterable[Any]) -> None:
        states = list(states)
        self._bits = dict.fromkeys(map(id, states), 0)
        self._word = self._previous = self._group = self._previous_group = self._derivation = 0
        self._sequences: dict[tuple[str, ...], int] = {(): 0}
        tests = {id(t): t for s in states for out in s.outgoing for t in _tests(out.condition)}
        for place, test in enumerate(tests.values()):
            self._watch(test, 1 << place, states)

    def start(self, root: object, state: Any) -> PathHistory:
        bits = self._bits[id(state)]
        recent = self._recent((state.morpheme.id_,))
        return PathHistory(root, bits & self._word, bits & self._previous, recent=recent)

    def after(self, before: PathHistory, state: Any, spoken: bool) -> PathHistory:
        bits = self._bits[id(state)]
        recent = self._recent((*before.recent, state.morpheme.id_))
        derives = state.derivative
        return PathHistory(
            before.root,
            before.word | bits & self._word | self._sequences[recent],
            bits & self._previous,
            before.current,
            (0 if derives else before.group) | bits & self._group,
            before.group & self._previous_group if derives else before.previous_group,
            bits & self._derivation if derives else before.derivation,
            before.word_spoken or spoken,
            not derives and (before.group_spoken or spoken),
            recent,
        )

    def _recent(self, morphemes: tuple[str, ...]) -> tuple[str, ...]:
        while morphemes not in self._sequences:
            morphemes = morphemes[1:]
        return morphemes

    def _watch(self, test: Any, bit: int, states: list[Any]) -> None:
        kind = type(test).__name__
        if kind.endswith("Sequence"):
            sequence = tuple(morpheme.id_ for morpheme in test.morphemes)
            for end in range(len(sequence)):
                self._sequences.setdefault(sequence[:end], 0)
            self._sequences[sequence] = bit
            return
        if kind == "ContainsMorpheme":
            self._word |= bit
        elif kind.startswith("LastDerivation"):
            self._derivation |= bit
        elif "Group" in kind:
            self._group |= bit
            self._previous_group |= bit * kind.startswith("Previous")
        elif kind.startswith("Previous"):
            self._previous |= bit
        else:
            return
        ((field, value),) = vars(test).items()
        watched = {each.id_ for each in (value if field.endswith("s") else [value])}
        for state in states:
            if (state if field.startswith("state") else state.morpheme).id_ in watched:
                self._bits[id(state)] |= bit


def _tests(condition: Any) -> Iterator[Any]:
    """The simple conditions under any and, or and not."""
    if hasattr(condition, "conditions"):
        for part in condition.conditions:
            yield from _tests(part)
    elif hasattr(condition, "condition"):
        yield from _tests(condition.condition)
    elif condition is not None:
        yield condition
