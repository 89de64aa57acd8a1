"""Deals pairs into subtests that each give every model the same share."""

from collections import Counter
from collections.abc import Sequence

from seealso.storage.study import StudyPair


def deal(pairs: Sequence[StudyPair], subtests: int) -> list[int]:
    """Each pair's subtest. Like pairs go out in the order given, so shuffle them first."""
    shares: list[Counter[str]] = [Counter() for _ in range(subtests)]
    targets: list[Counter[str]] = [Counter() for _ in range(subtests)]
    sizes = [0] * subtests
    dealt = [0] * len(pairs)

    def emptiest(pair: StudyPair) -> int:
        return min(
            range(subtests),
            key=lambda at: (
                sum(shares[at][model] for model in pair.models),
                sizes[at],
                targets[at][pair.target],
            ),
        )

    # Shared pairs go first: the pairs of a single model then even out what they leave uneven.
    for at, pair in sorted(enumerate(pairs), key=lambda p: (-len(p[1].models), p[1].models)):
        dealt[at] = subtest = emptiest(pair)
        shares[subtest].update(pair.models)
        targets[subtest][pair.target] += 1
        sizes[subtest] += 1
    return dealt
