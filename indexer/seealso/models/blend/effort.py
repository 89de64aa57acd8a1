"""How many candidates the blend looks at. More find more of the exact lists, and build slower."""

from typing import NamedTuple

from seealso.generation.parts import Generation


class Effort(NamedTuple):
    proposed: int  # By each signal, roughly.
    pooled: int  # The likeliest of those, which the ranker scores.
    admirers: int  # Pages that have the asking one among their nearest.
    onward: int  # Neighbours' neighbours, and as many pages that share neighbours.


_USUAL, _LARGE_SITE = Effort(12, 64, 32, 48), Effort(6, 24, 16, 20)


def effort_of(generation: Generation) -> Effort:
    return _LARGE_SITE if generation.facts.large else _USUAL
