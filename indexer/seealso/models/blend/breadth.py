"""How many candidates the blend looks at. More find more of the exact lists, and build slower."""

from typing import NamedTuple

from seealso.generation.parts import Generation


class Breadth(NamedTuple):
    proposed: int  # By each signal, roughly.
    pooled: int  # The likeliest of those, which the ranker scores.
    admirers: int  # Pages that have the asking one among their nearest.
    onward: int  # Neighbours' neighbours, and as many pages that share neighbours.


_USUAL, _LARGE_SITE = Breadth(12, 64, 32, 48), Breadth(6, 24, 16, 20)


def breadth_of(generation: Generation) -> Breadth:
    return _LARGE_SITE if generation.facts.large else _USUAL
