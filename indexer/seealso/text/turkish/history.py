"""How much of a path through Zemberek's grammar its conditions can see.

Two paths in one state with equal histories accept the same suffixes, so one can stand for both.
"""

from collections import Counter
from typing import NamedTuple

from seealso.text.turkish.zemberek_adapter import State, Zemberek, is_derivation, morpheme_of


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

    def __init__(self, zemberek: Zemberek) -> None:
        self._bits = dict.fromkeys(map(id, zemberek.states), 0)
        self._sequences: dict[tuple[str, ...], int] = {(): 0}
        masks: Counter[str] = Counter()
        for place, watch in enumerate(zemberek.watches()):
            bit = 1 << place
            for stretch in watch.stretches:
                masks[stretch] |= bit
            for state in watch.states:
                self._bits[id(state)] |= bit
            for end in range(len(watch.sequence)):
                self._sequences.setdefault(watch.sequence[:end], 0)
            if watch.sequence:
                self._sequences[watch.sequence] = bit
        self._word, self._previous, self._group = masks["word"], masks["previous"], masks["group"]
        self._previous_group, self._derivation = masks["previous_group"], masks["derivation"]

    def start(self, root: object, state: State) -> PathHistory:
        bits = self._bits[id(state)]
        recent = self._recent((morpheme_of(state),))
        return PathHistory(root, bits & self._word, bits & self._previous, recent=recent)

    def after(self, before: PathHistory, state: State, spoken: bool) -> PathHistory:
        bits = self._bits[id(state)]
        recent = self._recent((*before.recent, morpheme_of(state)))
        derives = is_derivation(state)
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
